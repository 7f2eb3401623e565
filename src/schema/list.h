/* List fields, kept as JSON text in one canonical order so that equal lists are equal text. */
#ifndef SCHEMA_LIST_H
#define SCHEMA_LIST_H

#include <jansson.h>

#include "base/arena.h"

/* Sorted, and without the null members of its items. */
const char *list_canonical(struct arena *arena, const json_t *list);

/*
 * The union of two canonical lists. An item that one list has three times and the other twice
 * is kept three times. Objects with the same `id` are one item, with the members of both.
 */
const char *list_union(struct arena *arena, const char *a, const char *b);

#endif
