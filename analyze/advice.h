/*
 * Which limit to set, from how much runs need: turns, seconds or any other whole unit. A run that
 * was cut off needed more than it got, and the Kaplan-Meier estimate counts it so. That assumes
 * that the limit is unrelated to how hard a task is, and cannot tell a slow run from an endless
 * one.
 */
#ifndef ANALYZE_ADVICE_H
#define ANALYZE_ADVICE_H

#include "analyze/stats/stats.h"
#include "model/chart.h"

enum advice_kind {
    ADVICE_TOO_FEW_RUNS,
    ADVICE_NOT_REACHED, /* too many runs were cut off to see how far they would have gone */
    ADVICE_PROVISIONAL, /* there is an estimate, but no upper end to its interval */
    ADVICE_FIRM
};

struct advice {
    enum advice_kind kind;
    const char *unit;
    const char *symbol; /* follows a limit, as " s"; empty unless the caller sets it */
    struct survival needed;
    struct quantile p50;
    struct quantile p90;
    struct quantile p95;
    int64_t limit; /* enough for 95% of runs; UNKNOWN unless it is provisional or firm */
};

/* The share of runs that need more than some limit. */
struct shortfall {
    double share;
    struct interval interval;
};

/* The unit is a noun, as "turn" or "second". */
struct advice advice_from(struct survival needed, const char *unit);
const char *advice_kind_name(enum advice_kind kind);

/* What to do, in a sentence or two. */
const char *advice_sentence(struct arena *arena, const struct advice *advice);

struct shortfall shortfall_at(const struct survival *needed, int64_t limit);

/* "an estimated 71% of 240 runs (65% to 76%)" */
const char *shortfall_phrase(struct arena *arena, const struct survival *needed, int64_t limit);

/* The share of the named runs that each limit would cut off. The current limit may be UNKNOWN. */
struct chart *advice_chart(struct arena *arena, const struct advice *advice, const char *name,
                           const char *x_title, int64_t current_limit);

#endif
