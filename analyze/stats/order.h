/* Sorting numbers, and searching what is sorted by time. */
#ifndef ANALYZE_STATS_ORDER_H
#define ANALYZE_STATS_ORDER_H

#include "base/common.h"

static inline int smallest_first(const void *a, const void *b)
{
    return compare_integers(*(const int64_t *)a, *(const int64_t *)b);
}

static inline int compare_reals(double a, double b)
{
    return (a > b) - (a < b);
}

static inline int smallest_real_first(const void *a, const void *b)
{
    return compare_reals(*(const double *)a, *(const double *)b);
}

/*
 * How many of the items come no later than the time. Each begins with its own, as an int64_t, and
 * they are sorted by it.
 */
size_t count_up_to(const void *items, size_t count, size_t size, int64_t time_ms);

#define ARRAY_COUNT_UP_TO(array, time_ms) \
    count_up_to((array)->items, (array)->count, sizeof *(array)->items, time_ms)

#endif
