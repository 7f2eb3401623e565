/* What every unit test includes. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"

/* Defines a test whose body has an arena, freed afterwards. List it with cmocka_unit_test. */
#define TEST(name)                                \
    static void name##_body(struct arena *arena); \
    static void name(void **state)                \
    {                                             \
        struct arena arena = { 0 };               \
                                                  \
        (void)state;                              \
        name##_body(&arena);                      \
        arena_free(&arena);                       \
    }                                             \
    static void name##_body(__attribute__((unused)) struct arena *arena)

static inline size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

#endif
