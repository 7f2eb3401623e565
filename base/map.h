/* A hash table from text to pointers that lives in an arena. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/arena.h"

/* A zeroed map is empty and ready. */
struct map {
    struct map_slot *slots;
    size_t count;
    size_t capacity;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);

/* The key is not copied: it must live as long as the map. */
void map_put(struct arena *arena, struct map *map, const char *key, void *value);

/* For a map used as a set. Copies the key, and tells whether it was new. */
bool map_add(struct arena *arena, struct map *map, const char *key);

/* For a map of structs: the key's, which starts zeroed. The key is not copied. */
void *map_record(struct arena *arena, struct map *map, const char *key, size_t size);

/* For a map of int64_t: the key's counter, which starts at 0. The key is not copied. */
int64_t *map_counter(struct arena *arena, struct map *map, const char *key);

/* Counts the key once more, and gives its count. */
int64_t map_count(struct arena *arena, struct map *map, const char *key);

#endif
