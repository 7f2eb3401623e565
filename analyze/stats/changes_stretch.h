/* The part of a stretch of runs that differs most from the rest. For changes.c and its tests. */
#ifndef ANALYZE_STATS_CHANGES_STRETCH_H
#define ANALYZE_STATS_CHANGES_STRETCH_H

#include "analyze/stats/stats.h"

/* All but `scores` and `sums` holds for any order, so the scores may be shuffled in place. */
struct stretch {
    enum series_kind kind;
    size_t count;
    double *scores; /* 0 or 1 for rates, normal scores for amounts */
    double *sums;   /* scratch: sums[i] adds up the first i scores */
    double total;
    double mean;
    double lowest;
    double highest;
    const double *table; /* rates: x ln x; amounts: 1 / the variance of a sum of x scores */
    double pooled_fit;   /* rates: the log-likelihood of one rate for the whole stretch */
};

/* The runs in [start, end): a step if they reach the end of the stretch, else an episode. */
struct part {
    size_t start;
    size_t end;
    double strength;
    bool is_rise;
};

/* False if the values are too few or all equal, so that they can hold no change. */
bool stretch_prepare(struct stretch *stretch, struct arena *arena, const double *values,
                     size_t count, enum series_kind kind);

/* The strongest part, with its strength then discounted for drift. */
struct part stretch_strongest(struct stretch *stretch);

/* Whether stretch_strongest would give at least this strength, up to rounding. Much faster. */
bool stretch_reaches(struct stretch *stretch, double strength);

#endif
