#include "base/document.h"

#include "base/json_mend.h"
#include "base/json_shape.h"
#include "base/text.h"

/* Walks the text in step with the values, whose objects jansson keeps in the order written. */
struct locator {
    struct document *document;
    const char *at;
    int64_t line;
};

static const char *closing_quote(const char *opening)
{
    const char *at = opening + 1;

    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return *at ? at : at - 1;
}

static void pass_next_brace(struct locator *locator)
{
    for (; *locator->at && *locator->at != '{'; locator->at++) {
        if (*locator->at == '"')
            locator->at = closing_quote(locator->at);
        else if (*locator->at == '\n')
            locator->line++;
    }
    locator->at += *locator->at != '\0';
}

static void locate(struct locator *locator, json_t *value)
{
    const char *key = NULL;
    json_t *child = NULL;

    if (json_is_object(value)) {
        pass_next_brace(locator);
        document_note_place(locator->document, value, locator->line);
        json_object_foreach(value, key, child)
            locate(locator, child);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        locate(locator, json_array_get(value, i));
}

static int64_t count_lines(const char *text, size_t length)
{
    int64_t lines = 0;

    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    return lines;
}

static int explain(const json_error_t *problem, int64_t lines_before, struct error *err)
{
    const int64_t line = lines_before + (problem->line > 0 ? problem->line : 1);
    /* What follows " near" is a piece of the user's text, which must not reach a report. */
    const char *quotation = strstr(problem->text, " near ");
    const size_t length = quotation ? (size_t)(quotation - problem->text) : strlen(problem->text);

    if (json_error_code(problem) == json_error_premature_end_of_input)
        return error_at(err, line, "the JSON ends early: it is truncated");
    return error_at(err, line, "not valid JSON: %.*s", (int)length, problem->text);
}

/* All the values of the text, in an array; NULL on failure. */
static json_t *parse_sequence(const char *text, size_t length, struct error *err)
{
    json_t *values = json_array();
    size_t offset = 0;

    do {
        json_error_t problem;
        json_t *value = json_loadb(text + offset, length - offset,
                                   JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &problem);

        if (!value) {
            explain(&problem, count_lines(text, offset), err);
            json_decref(values);
            return NULL;
        }
        json_array_append_new(values, value);
        offset = (size_t)(text_skip_space(text + offset + problem.position) - text);
    } while (offset < length);
    return values;
}

static json_t *join_sequence(const json_t *values)
{
    if (json_array_size(values) == 1)
        return json_incref(json_array_get(values, 0));
    json_t *joined = json_array();

    for (size_t i = 0; i < json_array_size(values); i++) {
        json_t *value = json_array_get(values, i);

        if (json_is_array(value))
            json_array_extend(joined, value);
        else
            json_array_append(joined, value);
    }
    return joined;
}

static int parse(struct document *document, const char *text, size_t length, struct error *err)
{
    json_t *values = parse_sequence(text, length, err);

    if (!values)
        return -1;
    document->root = join_sequence(values);
    json_decref(values);
    locate(&(struct locator){ document, text, 1 }, document->root);
    document_index_places(document);
    return 0;
}

int document_from_json(struct document *document, const char *text, size_t length,
                       struct error *err)
{
    if (json_check_bounds(text, length, err) < 0)
        return -1;
    if (parse(document, text, length, err) == 0)
        return 0;
    struct buf mended = { 0 };

    json_mend(&mended, text, length);
    const int result = parse(document, buf_text(&mended), mended.length, err);

    buf_free(&mended);
    return result;
}
