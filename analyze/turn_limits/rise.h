/* Hits or turns that rose while the limit stayed. */
#ifndef ANALYZE_TURN_LIMITS_RISE_H
#define ANALYZE_TURN_LIMITS_RISE_H

#include "analyze/stats/stats.h"
#include "analyze/turn_limits/runs.h"

struct rise {
    enum series_kind kind;
    struct runs before;
    struct runs during; /* empty if nothing rose */
    struct runs later;  /* at a lower level again */
    double p;
    const double *values; /* that were scanned */
    struct change change;
    double level_p; /* of its level against all that came before */
};

/* Runs under one limit. */
struct tenure {
    struct runs runs;
    size_t number; /* among those of its series */
    bool is_current;
};

/* The latest rise, of hits or else of turns. If there is none, `p` is that of the search. */
struct rise rise_choose(struct arena *arena, const struct tenure *tenure);

bool rise_is_harmful(struct arena *arena, const struct rise *rise);

/* Of what they needed; the most that one took, if over half were cut off. */
int64_t runs_median_turns(struct arena *arena, const struct runs *runs);

#endif
