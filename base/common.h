/* What every file needs: fixed-width types, "not recorded", and allocation that cannot fail. */
#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* These overflow buffers or share hidden state. Some C libraries make macros of them. */
#undef strcpy
#undef strcat
#undef strncpy
#undef strncat
#undef sprintf
#pragma GCC poison strcpy strcat strncpy strncat sprintf strtok gmtime localtime

#define DEBRIEF_VERSION "0.1.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

/* "Not recorded", for counts, times and flags alike. Real numbers use NAN, text uses NULL. */
#define UNKNOWN INT64_MIN

static inline bool is_known(int64_t value)
{
    return value != UNKNOWN;
}

static inline int64_t known_or(int64_t value, int64_t fallback)
{
    return is_known(value) ? value : fallback;
}

/* UNKNOWN is the smallest integer, so the larger of two is known if either is. */
static inline int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The smaller of those that are known. */
static inline int64_t smaller_known(int64_t a, int64_t b)
{
    if (!is_known(a) || !is_known(b))
        return larger(a, b);
    return a < b ? a : b;
}

/* The sum of those that are known. */
static inline int64_t sum_known(int64_t a, int64_t b)
{
    if (!is_known(a) || !is_known(b))
        return larger(a, b);
    return a + b;
}

static inline int compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* These end the program when memory runs out. The open transaction is then rolled back. */
void *xcalloc(size_t count, size_t size);
void *xrealloc(void *memory, size_t size);

/* Reports a broken invariant of the program itself, never bad input. */
_Noreturn void bug(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
