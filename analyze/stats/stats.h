/* Statistics. Nothing here knows of facts, or does input or output. */
#ifndef ANALYZE_STATS_STATS_H
#define ANALYZE_STATS_STATS_H

#include <math.h>

#include "base/arena.h"

/* Sorting numbers, and searching what is sorted by time. */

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

/* A list of amounts, for its quantiles. */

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

/* Seeded random choices, so that the same data gives the same findings on every machine. */

/* Any state is a good seed, zero too. Not for secrets. */
struct generator {
    uint64_t state;
};

uint64_t generator_next(struct generator *generator);

/* Each of 0 to limit - 1 is equally likely. The limit must not be 0. */
uint32_t generator_below(struct generator *generator, uint32_t limit);

/* Each order is equally likely. For at most UINT32_MAX values. */
void generator_shuffle(struct generator *generator, double *values, size_t count);

/* Comparing and bounding rates. */

/* A statistical finding is made below this p. */
#define FINDING_ALPHA 0.01

/* The normal quantile of a two-sided 95% interval. */
#define Z_95 1.959964

struct rate {
    int64_t hits;
    int64_t total;
};

struct interval {
    double low;
    double high;
};

static inline void rate_count(struct rate *rate, bool is_hit)
{
    rate->hits += is_hit;
    rate->total++;
}

/* Counts a flag that is 1 or 0, and passes over UNKNOWN. */
static inline void rate_count_known(struct rate *rate, int64_t flag)
{
    if (is_known(flag))
        rate_count(rate, flag == 1);
}

/* NAN without any trials. */
double rate_share(struct rate rate);

/* The 95% Wilson interval; NAN without any trials. */
struct interval rate_interval(struct rate rate);

/* Fisher's exact test, one-sided: the chance of so many later hits if nothing had changed. */
double rate_rise_p(struct rate before, struct rate after);

/* Fisher's test of a difference either way. */
double rates_differ_p(struct rate a, struct rate b);

/* The binomial test, one-sided: the chance of so many hits at a true share between 0 and 1. */
double rate_above_p(struct rate rate, double share);

/* The sign test, one-sided: the chance of so many hits if each trial were the toss of a coin. */
double rate_above_half_p(struct rate rate);

/* Comparing amounts by their ranks, so that one huge run proves nothing. No value may be NAN. */

/* For each value, the standard normal quantile of rank / (count + 1). */
double *ranks_normal_scores(struct arena *arena, const double *values, size_t count);

/*
 * The rank-sum test, one-sided: the chance that the values from `split` on would rank so high if
 * nothing had changed. By the normal approximation, without a continuity correction.
 * It is 1 if a side is empty or all values are equal.
 */
double ranks_rise_p(struct arena *arena, const double *values, size_t count, size_t split);

/* Allowing for the number of tests: among many series, some look changed by chance. */

/*
 * Replaces each p by its Benjamini-Hochberg adjustment, keeping their order. Pass every test that
 * was made, the quiet ones too. None may be NAN.
 */
void adjust_for_many(struct arena *arena, double *p, size_t count);

/*
 * The Kaplan-Meier estimate of how many turns runs need. A run that was cut off is not dropped
 * and not taken for finished: it counts as having needed more than it got.
 */

struct lifetime {
    int64_t length; /* first, for smallest_first */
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

/* Finding where a series changed its level, when nothing says when. */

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
