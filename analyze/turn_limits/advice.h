/* Which limit to set, from how many turns runs need. */
#ifndef ANALYZE_TURN_LIMITS_ADVICE_H
#define ANALYZE_TURN_LIMITS_ADVICE_H

#include "analyze/turn_limits/runs.h"

enum advice_kind {
    ADVICE_TOO_FEW_RUNS,
    ADVICE_NOT_REACHED, /* too many runs were cut off to see how far they would have gone */
    ADVICE_PROVISIONAL, /* there is an estimate, but no upper end to its interval */
    ADVICE_FIRM
};

struct advice {
    enum advice_kind kind;
    struct survival needed;
    struct quantile p50;
    struct quantile p90;
    struct quantile p95;
    int64_t limit; /* enough for 95% of runs; UNKNOWN unless it is provisional or firm */
};

/* The share of runs that need more turns than some limit. */
struct shortfall {
    double share;
    struct interval interval;
};

struct advice advise(struct arena *arena, const struct runs *runs);
const char *advice_kind_name(enum advice_kind kind);

/* What to do, in a sentence or two. */
const char *advice_sentence(struct arena *arena, const struct advice *advice);

struct shortfall shortfall_at(const struct survival *needed, int64_t limit);

/* "an estimated 71% of 240 runs (65% to 76%)" */
const char *shortfall_phrase(struct arena *arena, const struct survival *needed, int64_t limit,
                             const char *noun);

#endif
