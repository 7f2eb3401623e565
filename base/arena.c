#include "base/arena.h"

#include <stdalign.h>

#include "base/buf.h"

/* To ASan a block is one allocation, so it is told which bytes have been handed out. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HAS_ASAN
#endif
#endif
#if defined HAS_ASAN || defined __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define GAP_BYTES 16
#else
#define GAP_BYTES 0
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum {
    BLOCK_BYTES = 64 * 1024,
    FIRST_CAPACITY = 8
};

struct arena_block {
    struct arena_block *previous;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void *take(struct arena *arena, size_t size, size_t alignment)
{
    size_t start = (arena->used + alignment - 1) & ~(alignment - 1);

    if (!arena->block || start + size > arena->block->size) {
        const size_t block_size = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        struct arena_block *block = xrealloc(NULL, sizeof *block + block_size);

        block->previous = arena->block;
        block->size = block_size;
        arena->block = block;
        ASAN_POISON_MEMORY_REGION(block->bytes, block_size);
        start = 0;
    }
    arena->used = start + size + GAP_BYTES;
    ASAN_UNPOISON_MEMORY_REGION(arena->block->bytes + start, size);
    return arena->block->bytes + start;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(take(arena, size, alignof(max_align_t)), 0, size);
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        bug("an array of %zu items is too large", count);
    return arena_alloc(arena, count * size);
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);

    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list args)
{
    struct buf text = { 0 };

    buf_vprintf(&text, format, args);
    return buf_finish(&text, arena);
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void arena_adopt(struct arena *arena, struct arena *other)
{
    struct arena_block *oldest = other->block;

    if (!oldest)
        return;
    while (oldest->previous)
        oldest = oldest->previous;
    oldest->previous = arena->block;
    *arena = *other;
    *other = (struct arena){ 0 };
}

void arena_reset(struct arena *arena)
{
    while (arena->block && arena->block->previous) {
        struct arena_block *previous = arena->block->previous;

        free(arena->block);
        arena->block = previous;
    }
    if (arena->block)
        ASAN_POISON_MEMORY_REGION(arena->block->bytes, arena->block->size);
    arena->used = 0;
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->block);
    arena->block = NULL;
}

void *arena_make_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity) {
        memset((char *)items + count * size, 0, size);
        return items;
    }
    *capacity = count ? 2 * count : FIRST_CAPACITY;
    void *grown = arena_array(arena, *capacity, size);

    return count ? memcpy(grown, items, count * size) : grown;
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

void strings_add(struct arena *arena, struct strings *list, const char *text)
{
    *ARRAY_PUSH(arena, list) = text;
}

void strings_add_once(struct arena *arena, struct strings *list, const char *text)
{
    if (!strings_contain(list, text))
        strings_add(arena, list, text);
}

bool strings_contain(const struct strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    return false;
}

const char *strings_join(struct arena *arena, const struct strings *list, const char *separator)
{
    struct buf joined = { 0 };

    for (size_t i = 0; i < list->count; i++)
        buf_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return buf_finish(&joined, arena);
}
