#include "ingest/source.h"

#include "base/bounds.h"
#include "base/document.h"
#include "base/pasted.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MOST_RECORDS = 20,
    PARSED_BYTES = BOUND_UNKNOWN_JSON_MB * MEBIBYTE,
    SKIMMED_BYTES = BOUND_SKIMMED_JSON_MB * MEBIBYTE,
    MOST_BAD_FIRST_LINES = 3 /* a cut or a title may come before the first record */
};

const char *source_head(const struct source *source)
{
    size_t length = 0;

    return input_head(source->input, &length);
}

const char *source_page(struct source *source)
{
    const char *text = source_head(source);
    size_t length = 0;
    struct error ignored; /* the importer meets it again */

    if (text_starts_with(text, "# ") || strstr(text, "\n# ") || strstr(text, "## "))
        input_ahead(source->input, SKIMMED_BYTES, &text, &length, &ignored);
    return source_head(source);
}

/* An indented object would be part of a larger document. */
static json_t *parse_record_line(const char *line, size_t length, bool may_be_indented)
{
    struct document document = { 0 };
    struct arena arena = { 0 };
    struct error ignored;
    const char *start = may_be_indented ? line + strspn(line, " \t") : line;

    if (*start == '{')
        document_from_json(&document, arena_strndup(&arena, line, length), length, &ignored);
    json_t *record = json_is_object(document.root) ? json_incref(document.root) : NULL;

    document_free(&document);
    arena_free(&arena);
    return record;
}

/* Such as {"stories": [ before a line for each story. */
static bool opens_document(const char *line, size_t length)
{
    while (length > 0 && is_space(line[length - 1]))
        length--;
    return length > 0 && (line[length - 1] == '[' || line[length - 1] == '{');
}

static void collect_lines(const char *head, json_t *records)
{
    const char *first = text_skip_space(head);
    size_t bad_lines = 0;

    if (*first == '[' && json_looks_likely(first))
        return;
    for (const char *line = first; *line && json_array_size(records) < MOST_RECORDS;) {
        line = pasted_after_stamp(line);
        const size_t length = strcspn(line, "\n");
        json_t *record = parse_record_line(line, length, json_array_size(records) > 0);
        const bool is_blank = text_skip_space(line) >= line + length;
        const bool precedes_records = !record && !is_blank && json_array_size(records) == 0;

        if (record)
            json_array_append_new(records, record);
        if (precedes_records &&
            (opens_document(line, length) || ++bad_lines > MOST_BAD_FIRST_LINES))
            return;
        line += length + (line[length] != '\0');
    }
}

static void collect_root(struct source *source, json_t *root)
{
    if (json_is_object(root))
        json_array_append(source->records, root);
    for (size_t i = 0; i < json_array_size(root) && i < MOST_RECORDS; i++)
        json_array_append(source->records, json_array_get(root, i));
}

/* Whether it was too large to parse on a guess, and was sketched instead. */
static bool skim(struct source *source)
{
    const char *text = NULL;
    size_t length = 0;
    struct buf sketch = { 0 };
    struct document document = { 0 };
    struct error ignored;

    if (input_ahead(source->input, SKIMMED_BYTES, &text, &length, &source->document_error) < 0)
        source->is_document_broken = true;
    if (length <= PARSED_BYTES)
        return false;
    json_sketch(&sketch, text, length);
    source->is_sketched =
        document_from_json(&document, buf_text(&sketch), sketch.length, &ignored) == 0;
    collect_root(source, document.root);
    document_free(&document);
    buf_free(&sketch);
    return source->is_sketched;
}

const json_t *source_records(struct source *source)
{
    struct error ignored;

    if (source->records)
        return source->records;
    source->records = json_array();
    const bool is_likely = json_looks_likely(source_head(source));
    const bool may_skim = is_likely && source->may_sketch;

    if (may_skim && strcspn(source_head(source), "\n") > PARSED_BYTES && skim(source))
        return source->records;
    collect_lines(source_head(source), source->records);
    source->is_json_lines = json_array_size(source->records) > 0;
    if (!source->is_json_lines && is_likely && !(may_skim && skim(source)))
        collect_root(source, source_json(source, &ignored));
    return source->records;
}

void source_drop_sketch(struct source *source)
{
    if (source->is_sketched) {
        json_decref(source->records);
        source->records = NULL;
    }
    source->may_sketch = source->is_sketched = false;
}

const json_t *source_first_record(struct source *source)
{
    return json_array_get(source_records(source), 0);
}

bool source_has_record(struct source *source, bool (*matches)(const json_t *record))
{
    const json_t *records = source_records(source);

    for (size_t i = 0; i < json_array_size(records); i++) {
        if (matches(json_array_get(records, i)))
            return true;
    }
    return false;
}

json_t *source_json(struct source *source, struct error *err)
{
    struct error *broken = &source->document_error;
    const char *text = NULL;
    size_t length = 0;

    if (!source->document.root && !source->is_document_broken)
        source->is_document_broken =
            input_rest(source->input, &text, &length, broken) < 0 ||
            (source->is_yaml ? document_from_yaml(&source->document, text, length, broken)
                             : document_from_json(&source->document, text, length, broken)) < 0;
    if (source->is_document_broken)
        *err = *broken;
    return source->document.root;
}

json_t *source_yaml(struct source *source, struct error *err)
{
    /* Another format's test may have tried it as JSON. */
    if (!source->is_yaml) {
        document_free(&source->document);
        source->document = (struct document){ .allows_repeated_keys = true };
        source->is_document_broken = false;
        source->is_yaml = true;
    }
    return source_json(source, err);
}

/* The length of the key that a line starts with, quotes included; 0 if it starts with none. */
static size_t yaml_key_length(const char *line)
{
    const size_t length = strcspn(line, ": \t\n{[`<");
    const char *colon = line + length + strspn(line + length, " ");

    return colon[0] == ':' && (!colon[1] || text_skip_blank(colon + 1) > colon + 1) ? length : 0;
}

bool source_has_yaml_key(const struct source *source, const char *key)
{
    const char *head = source_head(source);
    bool has_begun = false;

    for (const char *line = text_or(pasted_lone_block(head), head); *line;) {
        const size_t length = strcspn(line, "\n");
        const size_t indent = strspn(line, " \t\r\xC2\xA0");
        const size_t key_length = yaml_key_length(line);
        const size_t quote = *line == '"' || *line == '\'';
        const bool is_blank = indent == length || line[indent] == '#';
        const bool is_opening = !has_begun && (*line == '%' || text_starts_with(line, "---"));
        const bool is_nested = has_begun && (indent > 0 || (*line == '-' && is_space(line[1])));

        /* Prose, a fence or the end of front matter: any key after that is only quoted. */
        if (!is_blank && !is_opening && !is_nested && key_length == 0)
            return false;
        if (key_length == strlen(key) + 2 * quote && text_starts_with(line + quote, key))
            return true;
        has_begun = has_begun || (!is_blank && !is_opening);
        line += length + (line[length] != '\0');
    }
    return false;
}

json_t *source_read_neighbour(const struct source *source, const char *relative_path)
{
    if (!source->path)
        return NULL;
    struct arena arena = { 0 };
    struct source neighbour = { 0 };
    struct error ignored;
    const char *path = path_join(&arena, path_folder(&arena, source->path), relative_path);
    json_t *root = NULL;

    if (input_open_regular(&neighbour.input, path, &ignored) == 0)
        root = json_incref(source_json(&neighbour, &ignored));
    source_close(&neighbour);
    arena_free(&arena);
    return root;
}

void source_close(struct source *source)
{
    json_decref(source->records);
    document_free(&source->document);
    input_close(source->input);
}
