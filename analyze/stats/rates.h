/* Comparing and bounding rates. */
#ifndef ANALYZE_STATS_RATES_H
#define ANALYZE_STATS_RATES_H

#include "base/common.h"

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

#endif
