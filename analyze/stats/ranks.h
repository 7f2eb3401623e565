/* Comparing amounts by their ranks, so that one huge run proves nothing. No value may be NAN. */
#ifndef ANALYZE_STATS_RANKS_H
#define ANALYZE_STATS_RANKS_H

#include "base/arena.h"

/* For each value, the standard normal quantile of rank / (count + 1). */
double *ranks_normal_scores(struct arena *arena, const double *values, size_t count);

/*
 * The rank-sum test, one-sided: the chance that the values from `split` on would rank so high if
 * nothing had changed. By the normal approximation, without a continuity correction.
 * It is 1 if a side is empty or all values are equal.
 */
double ranks_rise_p(struct arena *arena, const double *values, size_t count, size_t split);

#endif
