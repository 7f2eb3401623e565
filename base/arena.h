/* Memory that is handed out piece by piece and freed all at once. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>

#include "base/common.h"

/* A zeroed arena is empty and ready. */
struct arena {
    struct arena_block *block;
    size_t used;
};

/* Zeroed memory, aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_array(struct arena *arena, size_t count, size_t size);

/* A copy of text; NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Takes over all that another arena holds, leaving it empty. */
void arena_adopt(struct arena *arena, struct arena *other);

/* Forgets everything, but keeps one block for the next use. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

/* A growing array that lives in an arena. */
#define ARRAY(type)      \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Appends a zeroed item and gives its address, which holds until the next push. */
#define ARRAY_PUSH(arena, array)                                                                 \
    ((array)->items = arena_make_room(arena, (array)->items, (array)->count, &(array)->capacity, \
                                      sizeof *(array)->items),                                   \
     &(array)->items[(array)->count++])

#define ARRAY_SORT(array, compare) \
    sort_items((array)->items, (array)->count, sizeof *(array)->items, compare)

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity,
                      size_t size);

/* qsort that accepts an empty array. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

struct strings {
    const char **items;
    size_t count;
    size_t capacity;
};

void strings_add(struct arena *arena, struct strings *list, const char *text);
void strings_add_once(struct arena *arena, struct strings *list, const char *text);
bool strings_contain(const struct strings *list, const char *text);
const char *strings_join(struct arena *arena, const struct strings *list, const char *separator);

#endif
