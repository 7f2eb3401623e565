/* A map of structs that are made on first use. */
#ifndef BASE_MAP_RECORD_H
#define BASE_MAP_RECORD_H

#include "base/map.h"

/* The key's struct of that size, which starts zeroed. The key is not copied. */
static inline void *map_record(struct arena *arena, struct map *map, const char *key, size_t size)
{
    void *record = map_get(map, key);

    if (!record) {
        record = arena_alloc(arena, size);
        map_put(arena, map, key, record);
    }
    return record;
}

#endif
