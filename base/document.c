#include "base/document.h"

static int compare_addresses(const void *a, const void *b)
{
    const uintptr_t left = (uintptr_t)((const struct document_place *)a)->value;
    const uintptr_t right = (uintptr_t)((const struct document_place *)b)->value;

    return (left > right) - (left < right);
}

void document_note_place(struct document *document, const json_t *value, int64_t line)
{
    *ARRAY_PUSH(&document->arena, &document->places) = (struct document_place){ value, line };
}

void document_index_places(struct document *document)
{
    ARRAY_SORT(&document->places, compare_addresses);
}

int64_t document_line(const struct document *document, const json_t *value)
{
    if (document->places.count == 0)
        return 0;
    const struct document_place key = { .value = value };
    const struct document_place *place = bsearch(
        &key, document->places.items, document->places.count, sizeof key, compare_addresses);

    return place ? place->line : 0;
}

void document_free(struct document *document)
{
    json_decref(document->root);
    arena_free(&document->arena);
    *document = (struct document){ 0 };
}
