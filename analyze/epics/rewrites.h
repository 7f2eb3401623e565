/* Telling an edit of a finished epic's metrics from their progress and from a rerun. */
#ifndef ANALYZE_EPICS_REWRITES_H
#define ANALYZE_EPICS_REWRITES_H

#include "analyze/epics/stories.h"

struct rewrite {
    const struct revision *of_duration; /* the first that replaced it; may be NULL */
    int64_t measured_ms;                /* what that replaced */
    int64_t claimed_ms;                 /* what the last such put in its place */
    const struct revision *of_failures; /* the first that erased some; may be NULL */
    int64_t failures_erased;
    struct strings stories_erased; /* those of them that are known by id */
};

struct rewrite epic_find_rewrite(struct arena *arena, const struct epic *epic);

#endif
