#include "base/document.h"

#include <yaml.h>

#include "base/map.h"
#include "base/pasted.h"
#include "base/text.h"
#include "base/yaml_shape.h"

struct converter {
    struct document *document;
    yaml_document_t *yaml;
    struct arena arena;
    struct error *err;
};

static json_t *convert(struct converter *converter, int index, int64_t line);

static int64_t line_of(const yaml_node_t *node)
{
    return (int64_t)node->start_mark.line + 1;
}

static json_t *convert_scalar(const yaml_node_t *node)
{
    static const char *const nulls[] = { "", "~", "null", NULL };
    const char *text = (const char *)node->data.scalar.value;

    if (node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && text_is_one_of(text, nulls))
        text = ""; /* jansson has one null for all, which could not have a line of its own */
    return json_string_nocheck(text);
}

static int fill_array(struct converter *converter, const yaml_node_t *node, json_t *array)
{
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        const int64_t line = line_of(yaml_document_get_node(converter->yaml, *item));

        if (json_array_append_new(array, convert(converter, *item, line)) < 0)
            return -1;
    }
    return 0;
}

/* Maps each name to the last pair that has it. */
static int index_pairs(struct converter *converter, const yaml_node_t *node, struct map *pairs)
{
    struct document *document = converter->document;

    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(converter->yaml, pair->key);

        if (key->type != YAML_SCALAR_NODE)
            return error_at(converter->err, line_of(key), "a key must be plain text");
        const char *name = (const char *)key->data.scalar.value;

        if (map_get(pairs, name) && !document->allows_repeated_keys)
            return error_at(converter->err, line_of(key), "'%s' is given twice", name);
        if (map_get(pairs, name) && document->repeated_key_line == 0)
            document->repeated_key_line = line_of(key);
        map_put(&converter->arena, pairs, name, pair);
    }
    return 0;
}

/* "<<: *defaults" supplies the keys that the mapping lacks. */
static void apply_merge_key(json_t *object)
{
    json_t *defaults = json_incref(json_object_get(object, "<<"));

    json_object_del(object, "<<");
    json_object_update_missing(object, defaults);
    for (size_t i = 0; i < json_array_size(defaults); i++)
        json_object_update_missing(object, json_array_get(defaults, i));
    json_decref(defaults);
}

static int fill_object(struct converter *converter, const yaml_node_t *node, json_t *object)
{
    struct map pairs = { 0 };

    if (index_pairs(converter, node, &pairs) < 0)
        return -1;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(converter->yaml, pair->key);
        const char *name = (const char *)key->data.scalar.value;

        if (map_get(&pairs, name) == pair &&
            json_object_set_new(object, name, convert(converter, pair->value, line_of(key))) < 0)
            return -1;
    }
    apply_merge_key(object);
    return 0;
}

static json_t *convert_container(struct converter *converter, const yaml_node_t *node)
{
    const bool is_array = node->type == YAML_SEQUENCE_NODE;
    json_t *container = is_array ? json_array() : json_object();

    const int result =
        is_array ? fill_array(converter, node, container) : fill_object(converter, node, container);

    if (result == 0)
        return container;
    json_decref(container);
    return NULL;
}

static json_t *convert(struct converter *converter, int index, int64_t line)
{
    const yaml_node_t *node = yaml_document_get_node(converter->yaml, index);

    json_t *value =
        node->type == YAML_SCALAR_NODE ? convert_scalar(node) : convert_container(converter, node);

    if (value)
        document_note_place(converter->document, value, line);
    return value;
}

static void explain(const yaml_parser_t *parser, const char *text, struct error *err)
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
    error_at(err, (int64_t)line + 1, "not valid YAML: %s", problem);
}

/* What follows a "---" would be lost in silence. */
static int expect_end(yaml_parser_t *parser, const char *text, struct error *err)
{
    yaml_document_t yaml;

    if (!yaml_parser_load(parser, &yaml)) {
        explain(parser, text, err);
        return -1;
    }
    const yaml_node_t *root = yaml_document_get_root_node(&yaml);
    const bool is_empty = !root || (root->type == YAML_SCALAR_NODE && !root->data.scalar.length);
    const int64_t line = (int64_t)yaml.start_mark.line + 1;

    yaml_document_delete(&yaml);
    return is_empty ? 0
                    : error_at(err, line, "a second YAML document begins: give each its own file");
}

static int parse(struct document *document, const char *text, size_t length, struct error *err)
{
    enum {
        ROOT_NODE = 1
    };
    yaml_parser_t parser;
    yaml_document_t yaml;

    if (yaml_check_bounds(text, length, err) < 0)
        return -1;
    if (!yaml_parser_initialize(&parser))
        return error_set(err, "cannot start the YAML parser");
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    if (yaml_parser_load(&parser, &yaml)) {
        struct converter converter = { .document = document, .yaml = &yaml, .err = err };

        document->root =
            yaml_document_get_root_node(&yaml) ? convert(&converter, ROOT_NODE, 1) : json_object();
        document_index_places(document);
        arena_free(&converter.arena);
        yaml_document_delete(&yaml);
    } else {
        explain(&parser, text, err);
    }
    if (document->root && expect_end(&parser, text, err) < 0) {
        json_decref(document->root);
        document->root = NULL;
    }
    yaml_parser_delete(&parser);
    return document->root ? 0 : -1;
}

int document_from_yaml(struct document *document, const char *text, size_t length,
                       struct error *err)
{
    struct buf plain = { 0 };

    pasted_add_unfenced(&plain, text, length);
    const int result = parse(document, buf_text(&plain), plain.length, err);

    buf_free(&plain);
    return result;
}
