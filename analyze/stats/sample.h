/* A list of amounts, for its quantiles. */
#ifndef ANALYZE_STATS_SAMPLE_H
#define ANALYZE_STATS_SAMPLE_H

#include "base/arena.h"

/* Zeroed, it is empty and ready. */
struct sample {
    int64_t *items;
    size_t count;
    size_t capacity;
    int64_t sum;
    bool is_sorted;
};

/* Passes over UNKNOWN. */
void sample_add(struct arena *arena, struct sample *sample, int64_t amount);

/* The smallest amount that this share of all do not exceed; UNKNOWN if there are none. */
int64_t sample_quantile(struct sample *sample, double share);

#endif
