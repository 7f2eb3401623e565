/* What the workflow sets out to reach, scored where there is data. */
#ifndef ANALYZE_TARGETS_H
#define ANALYZE_TARGETS_H

#include "base/common.h"

struct analysis;

struct target {
    const char *key; /* under metrics.targets */
    const char *title;
    const char *goal;     /* "at most 10 min" */
    const char *measured; /* with its counts: "a median of 14 min in 3 loops" */
    bool is_met;
};

void targets_score(struct analysis *analysis, struct target target);

/* Adds the scorecard's section and metrics, if anything was scored. */
void targets_publish(struct analysis *analysis);

#endif
