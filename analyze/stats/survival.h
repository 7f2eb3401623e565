/*
 * The Kaplan-Meier estimate of how many turns runs need. A run that was cut off is not dropped
 * and not taken for finished: it counts as having needed more than it got.
 */
#ifndef ANALYZE_STATS_SURVIVAL_H
#define ANALYZE_STATS_SURVIVAL_H

#include "analyze/stats/rates.h"
#include "base/arena.h"

struct lifetime {
    int64_t length;
    bool is_cut_off;
};

struct survival_step {
    int64_t length;
    int64_t at_risk;
    double surviving;     /* the share that needs more than `length` */
    struct interval band; /* 95%, log-log; NAN where the share is 0 or 1 */
};

struct survival {
    ARRAY(struct survival_step) steps; /* one for each length at which something finished */
    int64_t count;
    int64_t cut_off;
    int64_t longest; /* nothing is known beyond it, unless the share has reached 0 */
};

/* UNKNOWN where the data does not reach that far. */
struct quantile {
    int64_t estimate;
    int64_t low;
    int64_t high;
};

/* Sorts the lifetimes. */
struct survival survival_estimate(struct arena *arena, struct lifetime *lifetimes, size_t count);
struct quantile survival_quantile(const struct survival *survival, double probability);

/* The step in force at a length; before the first step, everything survives. */
struct survival_step survival_at(const struct survival *survival, int64_t length);

/* One-sided: the chance of so high an estimate at this length, if only `share` needed more. */
double survival_above_p(const struct survival *survival, int64_t length, double share);

#endif
