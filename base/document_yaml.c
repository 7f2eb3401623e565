/* A few lines with aliases can stand for billions of values, so the bounds count them expanded. */
#include <yaml.h>

#include "base/bounds.h"
#include "base/document.h"
#include "base/map.h"
#include "base/pasted.h"
#include "base/text.h"

enum {
    LINE_OF_KEY = 0 /* a key is read like a value, but has no place of its own */
};

struct extent {
    int64_t values;
    int64_t bytes;
    int64_t levels;
};

struct anchor {
    json_t *value;
    struct extent extent;
};

struct converter {
    struct document *document;
    const char *text;
    struct error *err;
    yaml_parser_t parser;
    yaml_event_t event;
    struct arena arena;
    struct map anchors;
    int64_t anchor_count;
    struct extent total; /* its levels are those of the deepest place */
    json_t *values;      /* owns them all, so that no address with a place is used twice */
};

static json_t *convert(struct converter *converter, int64_t depth, int64_t line);

static int64_t event_line(const struct converter *converter)
{
    return (int64_t)converter->event.start_mark.line + 1;
}

static int explain(const yaml_parser_t *parser, const char *text, struct error *err)
{
    const char *problem = text_or(parser->problem, "unknown cause");
    /* What was left open is noticed only further down, often past the last line. */
    const bool is_left_open = strstr(problem, "end of stream") || strstr(problem, "expected ':'");
    size_t line = is_left_open ? parser->context_mark.line : parser->problem_mark.line;

    /* A bad byte is found before lines are counted. */
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += text[i] == '\n';
    if (strstr(problem, "cannot start any token") && *parser->buffer.pointer == '\t')
        problem = "it is indented with a tab, where only spaces will do";
    if (strstr(problem, "escape character") || strstr(problem, "hexdecimal"))
        problem = "a backslash between double quotes; use single quotes or forward slashes";
    return error_at(err, (int64_t)line + 1, "not valid YAML: %s", problem);
}

static int advance(struct converter *converter)
{
    yaml_event_delete(&converter->event);
    if (yaml_parser_parse(&converter->parser, &converter->event))
        return 0;
    return explain(&converter->parser, converter->text, converter->err);
}

static int count(struct converter *converter, int64_t depth, struct extent more)
{
    const int64_t line = event_line(converter);
    struct extent *total = &converter->total;
    struct error *err = converter->err;

    total->values += more.values;
    total->bytes += more.bytes;
    total->levels = larger(total->levels, depth + more.levels);
    if (total->levels > BOUND_YAML_DEPTH)
        return error_at(err, line, "more than %d levels of YAML, with aliases expanded",
                        BOUND_YAML_DEPTH);
    if (total->values > BOUND_YAML_VALUES)
        return error_at(err, line, "more than %d values of YAML, with aliases expanded",
                        BOUND_YAML_VALUES);
    if (total->bytes > (int64_t)BOUND_YAML_MB * MEBIBYTE)
        return error_at(err, line, "more than %d MB of YAML, with aliases expanded", BOUND_YAML_MB);
    if (converter->anchor_count > BOUND_YAML_ANCHORS)
        return error_at(err, line, "more than %d YAML anchors", BOUND_YAML_ANCHORS);
    return 0;
}

static int fill_array(struct converter *converter, int64_t depth, json_t *array)
{
    while (advance(converter) == 0) {
        if (converter->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        if (json_array_append(array, convert(converter, depth, event_line(converter))) < 0)
            break;
    }
    return -1;
}

static int add_member(struct converter *converter, int64_t depth, json_t *object)
{
    struct document *document = converter->document;
    const int64_t line = event_line(converter);
    const json_t *key = convert(converter, depth, LINE_OF_KEY);
    const char *name = json_string_value(key);

    if (!name)
        return key ? error_at(converter->err, line, "a key must be plain text") : -1;
    if (json_object_del(object, name) == 0) {
        if (!document->allows_repeated_keys)
            return error_at(converter->err, line, "'%s' is given twice", name);
        if (document->repeated_key_line == 0)
            document->repeated_key_line = line;
    }
    if (advance(converter) < 0)
        return -1;
    return json_object_set(object, name, convert(converter, depth, line));
}

static int fill_object(struct converter *converter, int64_t depth, json_t *object)
{
    int result = advance(converter);

    while (result == 0 && converter->event.type != YAML_MAPPING_END_EVENT)
        result = add_member(converter, depth, object) < 0 ? -1 : advance(converter);
    /* "<<: *defaults" supplies the keys that the mapping lacks. */
    json_t *defaults = json_object_get(object, "<<");

    json_object_del(object, "<<");
    json_object_update_missing(object, defaults);
    for (size_t i = 0; i < json_array_size(defaults); i++)
        json_object_update_missing(object, json_array_get(defaults, i));
    return result;
}

/* Sets *value, also on failure. */
static int build(struct converter *converter, int64_t depth, bool is_key, json_t **value)
{
    static const char *const nulls[] = { "~", "null", NULL };
    const yaml_event_t *event = &converter->event;

    if (event->type == YAML_SCALAR_EVENT) {
        const char *text = (const char *)event->data.scalar.value;
        const bool is_null = !is_key && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                             text_is_one_of(text, nulls);

        /* jansson has one null for all, which could not have a line of its own. */
        *value = json_string_nocheck(is_null ? "" : text);
        return count(converter, depth, (struct extent){ 1, (int64_t)event->data.scalar.length });
    }
    if (event->type == YAML_ALIAS_EVENT) {
        const struct anchor *anchor =
            map_get(&converter->anchors, (const char *)event->data.alias.anchor);

        if (!anchor)
            return error_at(converter->err, event_line(converter),
                            "not valid YAML: found undefined alias");
        *value = json_copy(anchor->value);
        return count(converter, depth, anchor->extent);
    }
    *value = event->type == YAML_SEQUENCE_START_EVENT ? json_array() : json_object();
    if (count(converter, depth, (struct extent){ .values = 1, .levels = 1 }) < 0)
        return -1;
    return (json_is_array(*value) ? fill_array : fill_object)(converter, depth + 1, *value);
}

/* The value that begins with the present event; NULL on failure. */
static json_t *convert(struct converter *converter, int64_t depth, int64_t line)
{
    /* Each kind of value has its anchor first. */
    const char *name = (const char *)converter->event.data.scalar.anchor;
    const struct extent before = converter->total;
    struct extent *total = &converter->total;
    struct anchor *anchor = NULL;
    json_t *value = NULL;

    if (name && converter->event.type != YAML_ALIAS_EVENT) {
        anchor = arena_alloc(&converter->arena, sizeof *anchor);
        /* Until its value ends it is endlessly deep: an alias to it would hold itself. */
        anchor->extent.levels = BOUND_YAML_DEPTH + 1;
        map_put(&converter->arena, &converter->anchors, arena_strdup(&converter->arena, name),
                anchor);
        converter->anchor_count++;
    }
    total->levels = depth;
    const int result = build(converter, depth, line == LINE_OF_KEY, &value);

    if (anchor)
        *anchor = (struct anchor){ value,
                                   { total->values - before.values, total->bytes - before.bytes,
                                     total->levels - depth } };
    total->levels = larger(total->levels, before.levels);
    json_array_append_new(converter->values, value);
    if (line != LINE_OF_KEY)
        document_note_place(converter->document, value, line);
    return result == 0 ? value : NULL;
}

/* Sets *root, unless there is no document. */
static int convert_stream(struct converter *converter, json_t **root)
{
    const yaml_event_t *event = &converter->event;

    while (advance(converter) == 0) {
        const int64_t line = event_line(converter);

        if (event->type == YAML_STREAM_END_EVENT)
            return 0;
        if (event->type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (advance(converter) < 0)
            break;
        /* What follows a "---" would be lost in silence. */
        if (*root && (event->type != YAML_SCALAR_EVENT || event->data.scalar.length > 0))
            return error_at(converter->err, line,
                            "a second YAML document begins: give each its own file");
        *root = *root ? *root : convert(converter, 0, 1);
        if (!*root)
            break;
    }
    return -1;
}

int document_from_yaml(struct document *document, const char *text, size_t length,
                       struct error *err)
{
    struct buf plain = { 0 };
    json_t *root = NULL;

    pasted_add_unfenced(&plain, text, length);
    struct converter converter = { document, buf_text(&plain), err, .values = json_array() };

    if (plain.length > (size_t)BOUND_YAML_MB * MEBIBYTE) {
        error_set(err, "more than %d MB of YAML", BOUND_YAML_MB);
    } else if (!yaml_parser_initialize(&converter.parser)) {
        error_set(err, "cannot start the YAML parser");
    } else {
        yaml_parser_set_input_string(&converter.parser, (const unsigned char *)converter.text,
                                     plain.length);
        if (convert_stream(&converter, &root) == 0)
            document->root = root ? json_incref(root) : json_object();
        document_index_places(document);
    }
    yaml_event_delete(&converter.event);
    yaml_parser_delete(&converter.parser);
    json_decref(converter.values);
    arena_free(&converter.arena);
    buf_free(&plain);
    return document->root ? 0 : -1;
}
