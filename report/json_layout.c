/* Indented JSON, with each row of a table on one line: a third smaller, and it diffs by row. */
#include "base/inert.h"
#include "report/format.h"

enum {
    INDENT = 2,
    REAL_DIGITS = 10 /* keeps the cents of any cost, and hides the noise of binary fractions */
};

static void add_value(struct buf *out, json_t *value, int depth);

static void add_on_one_line(struct buf *out, const json_t *value)
{
    inert_add_json(out, value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(REAL_DIGITS));
}

static void start_line(struct buf *out, const char *after, int depth)
{
    buf_printf(out, "%s\n%*s", after, depth * INDENT, "");
}

static bool holds_a_list(json_t *value)
{
    const char *key = NULL;
    json_t *member = NULL;

    json_object_foreach(value, key, member) {
        if (holds_a_list(member))
            return true;
    }
    return json_is_array(value);
}

static void add_list(struct buf *out, const json_t *list, int depth)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);

        start_line(out, i == 0 ? "[" : ",", depth + 1);
        if (holds_a_list(item))
            add_value(out, item, depth + 1);
        else
            add_on_one_line(out, item);
    }
    start_line(out, "", depth);
    buf_putc(out, ']');
}

static void add_object(struct buf *out, json_t *object, int depth)
{
    const char *separator = "{";
    const char *key = NULL;
    json_t *member = NULL;

    json_object_foreach(object, key, member) {
        json_t *name = json_string(key);

        start_line(out, separator, depth + 1);
        add_on_one_line(out, name);
        buf_puts(out, ": ");
        add_value(out, member, depth + 1);
        separator = ",";
        json_decref(name);
    }
    start_line(out, "", depth);
    buf_putc(out, '}');
}

static void add_value(struct buf *out, json_t *value, int depth)
{
    if (json_object_size(value) > 0)
        add_object(out, value, depth);
    else if (json_array_size(value) > 0)
        add_list(out, value, depth);
    else
        add_on_one_line(out, value);
}

void format_add_json(struct buf *out, json_t *root)
{
    add_value(out, root, 0);
    buf_putc(out, '\n');
    json_decref(root);
}
