#include "base/bounds.h"
#include "base/document.h"
#include "base/text.h"

enum {
    SKETCH_DEPTH = 12,
    SKETCH_ITEMS = 20,
    SKETCH_MEMBERS = 200,
    SKETCH_STRING_BYTES = 1024,
    SKETCH_BYTES = MEBIBYTE /* from here on, only the members at the top are added */
};

/* Past the closing quote. A quote that its line does not close, as in a comment, ends there. */
static const char *after_string(const char *opening, const char *end)
{
    const char *at = opening + 1;

    while (at < end && *at != '"' && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end && *at == '"' ? at + 1 : at;
}

static const char *after_token(const char *at, const char *end)
{
    return *at == '"' ? after_string(at, end) : at + 1;
}

static bool opens(char c)
{
    return c == '{' || c == '[';
}

static bool closes(char c)
{
    return c == '}' || c == ']';
}

static int check_bounds(const char *text, size_t length, struct error *err)
{
    const char *end = text + length;
    int64_t line = 1;
    int64_t depth = 0;
    int64_t values = 0;

    for (const char *at = text; at < end; at = after_token(at, end)) {
        line += *at == '\n';
        depth += opens(*at) - closes(*at);
        values += opens(*at) || *at == ',';
        if (depth > BOUND_JSON_DEPTH)
            return error_at(err, line, "the JSON is nested more than %d levels deep",
                            BOUND_JSON_DEPTH);
        if (values > BOUND_JSON_VALUES)
            return error_at(err, line, "more than %d values in one JSON document",
                            BOUND_JSON_VALUES);
    }
    return 0;
}

/* Walks the text in step with the values, whose objects jansson keeps in the order written. */
struct locator {
    struct document *document;
    const char *at;
    const char *end;
    int64_t line;
};

static void locate(struct locator *locator, json_t *value)
{
    const char *key = NULL;
    json_t *child = NULL;

    if (json_is_object(value)) {
        while (locator->at < locator->end && *locator->at != '{') {
            locator->line += *locator->at == '\n';
            locator->at = after_token(locator->at, locator->end);
        }
        locator->at += locator->at < locator->end;
        document_note_place(locator->document, value, locator->line);
        json_object_foreach(value, key, child)
            locate(locator, child);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        locate(locator, json_array_get(value, i));
}

static int explain(const json_error_t *problem, const char *text, size_t offset, struct error *err)
{
    int64_t line = larger(problem->line, 1);
    /* What follows " near" is a piece of the user's text, which must not reach a report. */
    const char *quotation = strstr(problem->text, " near ");
    const size_t length = quotation ? (size_t)(quotation - problem->text) : strlen(problem->text);

    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    if (json_error_code(problem) == json_error_premature_end_of_input)
        return error_at(err, line, "the JSON ends early: it is truncated");
    return error_at(err, line, "not valid JSON: %.*s", (int)length, problem->text);
}

static int parse(struct document *document, const char *text, size_t length, struct error *err)
{
    json_t *root = NULL;
    size_t offset = 0;

    do {
        json_error_t problem;
        json_t *value = json_loadb(text + offset, length - offset,
                                   JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &problem);

        if (!value) {
            json_decref(root);
            return explain(&problem, text, offset, err);
        }
        offset = (size_t)(text_skip_space(text + offset + problem.position) - text);
        if (!root)
            root = offset < length ? json_array() : json_incref(value);
        if (root != value)
            (json_is_array(value) ? json_array_extend : json_array_append)(root, value);
        json_decref(value);
    } while (offset < length);
    document->root = root;
    locate(&(struct locator){ document, text, text + length, 1 }, root);
    document_index_places(document);
    return 0;
}

int document_from_json(struct document *document, const char *text, size_t length,
                       struct error *err)
{
    if (check_bounds(text, length, err) < 0)
        return -1;
    if (parse(document, text, length, err) == 0)
        return 0;
    struct buf mended = { 0 };

    json_mend(&mended, text, length);
    const int result = parse(document, buf_text(&mended), mended.length, err);

    buf_free(&mended);
    return result;
}

struct sketcher {
    struct buf *out;
    const char *at;
    const char *end;
};

/* The next character that is not white space; 0 at the end. */
static char peek(struct sketcher *sketcher)
{
    while (sketcher->at < sketcher->end && is_space(*sketcher->at))
        sketcher->at++;
    if (sketcher->at == sketcher->end)
        return '\0';
    return *sketcher->at;
}

/* Moves past the bracket that closes the present object or array. */
static void leave(struct sketcher *sketcher)
{
    for (int64_t depth = 1; depth > 0 && sketcher->at < sketcher->end;) {
        depth += opens(*sketcher->at) - closes(*sketcher->at);
        sketcher->at = after_token(sketcher->at, sketcher->end);
    }
}

static void sketch_string(struct sketcher *sketcher)
{
    const char *start = sketcher->at;

    sketcher->at = after_string(start, sketcher->end);
    const size_t length = (size_t)(sketcher->at - start);

    if (length <= SKETCH_STRING_BYTES && sketcher->at < sketcher->end) {
        buf_add(sketcher->out, start, length);
        return;
    }
    /* A cut must not fall inside an escape or a character. */
    size_t kept = 1;

    while (kept + 1 < length && kept < SKETCH_STRING_BYTES && start[kept] != '\\' &&
           (unsigned char)start[kept] < 0x80)
        kept++;
    buf_add(sketcher->out, start, kept);
    buf_putc(sketcher->out, '"');
}

static void sketch_word(struct sketcher *sketcher)
{
    const char *start = sketcher->at;

    while (sketcher->at < sketcher->end && *sketcher->at != ',' && !closes(*sketcher->at))
        sketcher->at++;
    if (sketcher->at == sketcher->end || sketcher->at - start > SKETCH_STRING_BYTES)
        buf_puts(sketcher->out, "null");
    else
        buf_add(sketcher->out, start, (size_t)(sketcher->at - start));
}

static bool has_room(const struct sketcher *sketcher, bool is_object, int count, int depth)
{
    if (depth > SKETCH_DEPTH || (depth > 0 && sketcher->out->length > SKETCH_BYTES))
        return false;
    return count < (is_object ? SKETCH_MEMBERS : SKETCH_ITEMS);
}

static void sketch_value(struct sketcher *sketcher, int depth)
{
    const char first = peek(sketcher);
    const bool is_object = first == '{';

    if (!opens(first)) {
        (first == '"' ? sketch_string : sketch_word)(sketcher);
        return;
    }
    buf_putc(sketcher->out, *sketcher->at++);
    for (int count = 0; has_room(sketcher, is_object, count, depth); count++) {
        const char next = peek(sketcher);

        if (!next || closes(next) || (is_object && next != '"'))
            break;
        if (count > 0)
            buf_putc(sketcher->out, ',');
        if (is_object) {
            sketch_string(sketcher);
            sketcher->at += peek(sketcher) == ':';
            buf_putc(sketcher->out, ':');
        }
        sketch_value(sketcher, depth + 1);
        sketcher->at += peek(sketcher) == ',';
    }
    leave(sketcher);
    buf_putc(sketcher->out, is_object ? '}' : ']');
}

void json_sketch(struct buf *out, const char *text, size_t length)
{
    struct sketcher sketcher = { out, text, text + length };

    while (sketcher.at < sketcher.end && !opens(*sketcher.at))
        sketcher.at++;
    if (sketcher.at < sketcher.end)
        sketch_value(&sketcher, 0);
}
