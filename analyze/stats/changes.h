/* Finding where a series changed its level, when nothing says when. */
#ifndef ANALYZE_STATS_CHANGES_H
#define ANALYZE_STATS_CHANGES_H

#include "base/arena.h"

enum series_kind {
    SERIES_AMOUNTS,
    SERIES_RATES /* of 0 and 1 */
};

/* Within the stretch [from, to), the values in [start, end) differ from the rest. */
struct change {
    size_t from;
    size_t to;
    size_t start;
    size_t end; /* equal to `to` for a step; less for an episode that ended */
    double strength;
    double p;
    bool is_rise;
};

struct changes {
    struct change *items;
    size_t count;
    size_t capacity;
    double first_p; /* of the test of the whole series, found or not; 1 if nothing stood out */
};

/*
 * A permutation scan from a fixed seed, repeated on each piece. In the order of their starts.
 * Leave missing values out: none may be NAN. Fewer than six values show no change.
 * Alpha lies between 0 and 1. A change takes 10 / alpha shuffles, so no p is below alpha / 10.
 */
struct changes changes_find(struct arena *arena, const double *values, size_t count,
                            enum series_kind kind, double alpha);

/*
 * The p of a change that was found in these values, from as many shuffles as a stricter alpha
 * takes. They begin with the same ones, and stop once the change cannot meet that alpha.
 */
double change_sharper_p(const struct change *change, const double *values, enum series_kind kind,
                        double alpha);

#endif
