#include "base/map.h"

#include "base/hash.h"

enum {
    FIRST_CAPACITY = 32
};

struct map_slot {
    uint64_t hash;
    const char *key;
    void *value;
};

/* The slot that holds the key, or the empty one where it belongs. */
static struct map_slot *find_slot(const struct map *map, const char *key, uint64_t hash)
{
    const size_t mask = map->capacity - 1;

    for (size_t i = (size_t)hash & mask;; i = (i + 1) & mask) {
        struct map_slot *slot = &map->slots[i];

        if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    const struct map old = *map;

    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = arena_array(arena, map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *find_slot(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? find_slot(map, key, hash_text(0, key))->value : NULL;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(arena, map);
    const uint64_t hash = hash_text(0, key);
    struct map_slot *slot = find_slot(map, key, hash);

    if (!slot->key)
        map->count++;
    *slot = (struct map_slot){ hash, key, value };
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
    if (map_get(map, key))
        return false;
    char *copy = arena_strdup(arena, key);

    map_put(arena, map, copy, copy);
    return true;
}

void *map_record(struct arena *arena, struct map *map, const char *key, size_t size)
{
    void *record = map_get(map, key);

    if (!record) {
        record = arena_alloc(arena, size);
        map_put(arena, map, key, record);
    }
    return record;
}

int64_t *map_counter(struct arena *arena, struct map *map, const char *key)
{
    return map_record(arena, map, key, sizeof(int64_t));
}

int64_t map_count(struct arena *arena, struct map *map, const char *key)
{
    return ++*map_counter(arena, map, key);
}
