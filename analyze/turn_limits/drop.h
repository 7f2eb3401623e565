/* A limit that fell while hits rose. */
#ifndef ANALYZE_TURN_LIMITS_DROP_H
#define ANALYZE_TURN_LIMITS_DROP_H

#include "analyze/turn_limits/blame/blame.h"

struct drop {
    struct run_group *group;
    const struct runs *series;
    int64_t old_limit; /* may be only a floor: see drop_old_limit */
    int64_t new_limit;
    struct runs before;
    struct runs during;
    struct runs recovery; /* the later runs, for as long as the limit stayed raised */
    double p;
    bool is_over;
    bool is_reported; /* as the part of another drop that its fix missed */
    struct blame blame;
};

struct drops {
    struct drop *items;
    size_t count;
    size_t capacity;
};

/* Adds those of one series, each with its blame, and marks their runs as explained. */
void drops_find(struct analysis *analysis, struct run_group *group, const struct runs *series,
                struct drops *drops);

/* UNKNOWN where the earlier runs show only that it was higher. */
int64_t drop_old_limit(const struct drop *drop);

/* Whether a commit is the likely cause. */
bool drop_is_blamed(const struct drop *drop);

/* Whether the limit is known to have fallen: it is on record, or a commit confirms it. */
bool drop_is_confirmed(const struct drop *drop);

/* For its finding: 0 if it is confirmed, since then it rests on no test. */
double drop_finding_p(const struct drop *drop);

/* Whether the inner limit was the outer one, wherever both are known. */
bool drop_is_conflated(const struct drop *drop);

#endif
