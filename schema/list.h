/* List fields, kept as JSON text in one canonical order so that equal lists are equal text. */
#ifndef SCHEMA_LIST_H
#define SCHEMA_LIST_H

#include <jansson.h>

#include "base/buf.h"

struct list_item {
    const char *id;   /* NULL if it has none */
    const char *text; /* compact JSON, members in name order */
};

struct list_items {
    struct list_item *items;
    size_t count;
    size_t capacity;
};

/* For writing an item without building it first: text as a JSON string, and a member's key. */
void list_write_text(struct buf *item, const char *text);
void list_write_key(struct buf *item, const char *name);

/* Sorts the items and gives the canonical list of them. */
const char *list_join(struct arena *arena, struct list_items *items);

/* Sorted, and without the null members of its items. */
const char *list_canonical(struct arena *arena, const json_t *list);

/*
 * The union of two canonical lists. An item that one list has three times and the other twice
 * is kept three times. Objects with the same `id` are one item, with the members of both.
 */
const char *list_union(struct arena *arena, const char *first, const char *second);

#endif
