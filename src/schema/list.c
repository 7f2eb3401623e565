#include "schema/list.h"

#include "base/member.h"
#include "base/text.h"

struct item {
    json_t *value;
    const char *id;
    const char *text;
};

struct items {
    struct item *items;
    size_t count;
};

static int compare_identity(const struct item *a, const struct item *b)
{
    return a->id || b->id ? text_compare_naturally(a->id, b->id) : strcmp(a->text, b->text);
}

static int compare_items(const void *a, const void *b)
{
    const int order = compare_identity(a, b);

    return order ? order : strcmp(((const struct item *)a)->text, ((const struct item *)b)->text);
}

static void drop_null_members(json_t *object)
{
    for (void *entry = json_object_iter(object); entry;) {
        void *next = json_object_iter_next(object, entry);

        if (json_is_null(json_object_iter_value(entry)))
            json_object_del(object, json_object_iter_key(entry));
        entry = next;
    }
}

static struct items sorted_items(struct arena *arena, const json_t *list)
{
    const size_t count = json_array_size(list);
    const struct items sorted = { arena_array(arena, count, sizeof *sorted.items), count };

    for (size_t i = 0; i < count; i++) {
        json_t *value = json_array_get(list, i);

        drop_null_members(value);
        sorted.items[i] =
            (struct item){ value, member_text(value, "id"), value_canonical(arena, value) };
    }
    ARRAY_SORT(&sorted, compare_items);
    return sorted;
}

const char *list_canonical(struct arena *arena, const json_t *list)
{
    struct arena scratch = { 0 };
    const struct items sorted = sorted_items(&scratch, list);
    struct buf text = { 0 };

    buf_putc(&text, '[');
    for (size_t i = 0; i < sorted.count; i++) {
        if (i > 0)
            buf_putc(&text, ',');
        buf_puts(&text, sorted.items[i].text);
    }
    buf_putc(&text, ']');
    arena_free(&scratch);
    return buf_finish(&text, arena);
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
static void absorb_members(struct arena *arena, json_t *into, json_t *from)
{
    const char *key = NULL;
    json_t *value = NULL;

    json_object_foreach(from, key, value) {
        if (!member_exists(into, key) || outranks(arena, value, json_object_get(into, key)))
            json_object_set(into, key, value);
    }
}

static void unite(struct arena *arena, struct items a, struct items b, json_t *united)
{
    size_t i = 0;
    size_t j = 0;

    while (i < a.count || j < b.count) {
        const int order = i < a.count && j < b.count ? compare_identity(&a.items[i], &b.items[j])
                                                     : (i == a.count) - (j == b.count);

        if (order == 0)
            absorb_members(arena, a.items[i].value, b.items[j].value);
        json_array_append(united, order <= 0 ? a.items[i].value : b.items[j].value);
        i += order <= 0;
        j += order >= 0;
    }
}

const char *list_union(struct arena *arena, const char *a, const char *b)
{
    if (strcmp(a, b) == 0)
        return a;
    struct arena scratch = { 0 };
    json_t *left = json_loads(a, JSON_ALLOW_NUL, NULL);
    json_t *right = json_loads(b, JSON_ALLOW_NUL, NULL);
    json_t *united = json_array();

    unite(&scratch, sorted_items(&scratch, left), sorted_items(&scratch, right), united);
    const char *text = list_canonical(arena, united);

    json_decref(united);
    json_decref(right);
    json_decref(left);
    arena_free(&scratch);
    return text;
}
