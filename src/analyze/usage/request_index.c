#include "analyze/usage/request_index.h"

#include "base/hash.h"
#include "base/text.h"

static uint32_t place_of_model(struct arena *arena, struct request_index *index, const char *model)
{
    uint32_t *place = map_get(&index->model_places, text_or(model, ""));

    if (!place) {
        place = arena_alloc(arena, sizeof *place);
        *place = (uint32_t)index->models.count;
        strings_add(arena, &index->models, model);
        map_put(arena, &index->model_places, text_or(model, ""), place);
    }
    return *place;
}

void request_index_add(struct arena *arena, struct request_index *index, const char *id,
                       const char *model, bool is_covered)
{
    const uint32_t place = place_of_model(arena, index, model);

    *ARRAY_PUSH(arena, &index->requests) =
        (struct indexed_request){ hash_text(0, id), place, is_covered };
}

/* The slot that holds the hash, or the empty one where it belongs. */
static uint32_t *find_slot(const struct request_index *index, uint64_t id_hash)
{
    size_t at = (size_t)(id_hash % index->slot_count);

    while (index->slots[at] && index->requests.items[index->slots[at] - 1].id_hash != id_hash)
        at = (at + 1) % index->slot_count;
    return &index->slots[at];
}

void request_index_finish(struct arena *arena, struct request_index *index)
{
    index->slot_count = 2 * index->requests.count + 1;
    index->slots = arena_array(arena, index->slot_count, sizeof *index->slots);
    for (size_t i = 0; i < index->requests.count; i++)
        *find_slot(index, index->requests.items[i].id_hash) = (uint32_t)i + 1;
}

const struct indexed_request *request_index_find(const struct request_index *index, const char *id)
{
    const uint32_t place = id ? *find_slot(index, hash_text(0, id)) : 0;

    return place ? &index->requests.items[place - 1] : NULL;
}
