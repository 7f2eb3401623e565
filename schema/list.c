#include "schema/list.h"

#include "base/member.h"
#include "base/scan.h"

/* Whether JSON holds the text as it is. */
static bool is_plain(const char *text)
{
    for (size_t length = 0; *text; text += length) {
        const unsigned char byte = (unsigned char)*text;

        length = byte < 0x80 ? 1 : utf8_length(text);
        if (length == 0 || byte < ' ' || byte == '"' || byte == '\\')
            return false;
    }
    return true;
}

void list_write_text(struct buf *item, const char *text)
{
    if (is_plain(text)) {
        buf_putc(item, '"');
        buf_puts(item, text);
        buf_putc(item, '"');
        return;
    }
    struct arena scratch = { 0 };
    json_t *value = value_from_text(text);

    buf_puts(item, value_canonical(&scratch, value));
    json_decref(value);
    arena_free(&scratch);
}

void list_write_key(struct buf *item, const char *name)
{
    buf_puts(item, item->data[item->length - 1] == '{' ? "\"" : ",\"");
    buf_puts(item, name);
    buf_puts(item, "\":");
}

static int compare_identity(const struct list_item *a, const struct list_item *b)
{
    size_t shared = 0;

    if (!a->id || !b->id)
        return a->id || b->id ? text_compare(a->id, b->id) : strcmp(a->text, b->text);
    /* Ids share long beginnings, which are slow to compare naturally and decide nothing. */
    while (a->id[shared] && a->id[shared] == b->id[shared])
        shared++;
    while (shared > 0 && is_digit(a->id[shared - 1]))
        shared--;
    return text_compare_naturally(a->id + shared, b->id + shared);
}

static int compare_items(const void *a, const void *b)
{
    const struct list_item *left = a;
    const struct list_item *right = b;
    const int order = compare_identity(left, right);

    return order ? order : strcmp(left->text, right->text);
}

const char *list_join(struct arena *arena, struct list_items *items)
{
    struct buf text = { 0 };
    size_t sorted = 1;

    while (sorted < items->count &&
           compare_items(&items->items[sorted - 1], &items->items[sorted]) <= 0)
        sorted++;
    if (sorted < items->count)
        ARRAY_SORT(items, compare_items);
    buf_putc(&text, '[');
    for (size_t i = 0; i < items->count; i++) {
        if (i > 0)
            buf_putc(&text, ',');
        buf_puts(&text, items->items[i].text);
    }
    buf_putc(&text, ']');
    return buf_finish(&text, arena);
}

const char *list_canonical(struct arena *arena, const json_t *list)
{
    struct arena scratch = { 0 };
    struct list_items items = { 0 };

    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *value = json_array_get(list, i);
        const char *key = NULL;
        json_t *given = NULL;
        void *next = NULL;

        json_object_foreach_safe(value, next, key, given) {
            if (json_is_null(given))
                json_object_del(value, key);
        }
        *ARRAY_PUSH(&scratch, &items) =
            (struct list_item){ member_text(value, "id"), value_canonical(&scratch, value) };
    }
    const char *text = list_join(arena, &items);

    arena_free(&scratch);
    return text;
}

static struct list_items split(struct arena *arena, const char *list)
{
    struct scan scan = scan_of((struct span){ list, strlen(list) });
    struct list_items items = { 0 };

    scan_enter(&scan, '[');
    while (scan_item(&scan)) {
        const struct span value = scan_value(&scan);
        const char *id = span_text(arena, span_member(value, "id"));
        struct list_item *item = ARRAY_PUSH(arena, &items);

        item->id = id && *text_skip_space(id) ? id : NULL;
        item->text = arena_strndup(arena, value.start, value.length);
    }
    return items;
}

static bool outranks(struct arena *arena, const json_t *value, const json_t *other)
{
    if (text_equal(json_string_value(value), "unknown"))
        return false;
    if (text_equal(json_string_value(other), "unknown"))
        return true;
    return text_compare_naturally(value_canonical(arena, value), value_canonical(arena, other)) > 0;
}

/* Where the two disagree the greater value stays, so that order does not matter. */
static const char *unite_items(struct arena *arena, const char *a, const char *b)
{
    json_t *into = json_loads(a, JSON_ALLOW_NUL, NULL);
    json_t *from = json_loads(b, JSON_ALLOW_NUL, NULL);
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(from, key, value) {
        if (!member_exists(into, key) || outranks(arena, value, json_object_get(into, key)))
            json_object_set(into, key, value);
    }
    const char *text = value_canonical(arena, into);

    json_decref(from);
    json_decref(into);
    return text ? text : a;
}

const char *list_union(struct arena *arena, const char *first, const char *second)
{
    if (strcmp(first, second) == 0)
        return first;
    struct arena scratch = { 0 };
    const struct list_items a = split(&scratch, first);
    const struct list_items b = split(&scratch, second);
    struct list_items united = { 0 };

    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        const int order = i < a.count && j < b.count ? compare_identity(&a.items[i], &b.items[j])
                                                     : (i == a.count) - (j == b.count);
        struct list_item item = order <= 0 ? a.items[i] : b.items[j];

        if (order == 0 && strcmp(item.text, b.items[j].text) != 0)
            item.text = unite_items(&scratch, item.text, b.items[j].text);
        *ARRAY_PUSH(&scratch, &united) = item;
        i += order <= 0;
        j += order >= 0;
    }
    const char *text = list_join(arena, &united);

    arena_free(&scratch);
    return text;
}
