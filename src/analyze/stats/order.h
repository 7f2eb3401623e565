/* For sorting an array of int64_t. */
#ifndef ANALYZE_STATS_ORDER_H
#define ANALYZE_STATS_ORDER_H

#include "base/common.h"

static inline int smallest_first(const void *a, const void *b)
{
    return compare_integers(*(const int64_t *)a, *(const int64_t *)b);
}

#endif
