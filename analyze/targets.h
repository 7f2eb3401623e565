/* What the workflow sets out to reach, scored where there is data. */
#ifndef ANALYZE_TARGETS_H
#define ANALYZE_TARGETS_H

#include "analyze/stats/stats.h"

struct analysis;

struct target {
    const char *key; /* under metrics.targets */
    const char *title;
    const char *goal;     /* "at most 10 min" */
    const char *measured; /* with its counts: "a median of 14 min in 3 loops" */
    bool is_met;
};

/* The targets that are held against the median of many cases, from all projects. */
enum pooled_target {
    TARGET_TEST_TIME,     /* milliseconds of a targeted run */
    TARGET_TEST_TOKENS,   /* of a test command's output */
    TARGET_CONTEXT_SAVED, /* percent of what a subagent took in */
    POOLED_TARGET_COUNT
};

struct targets {
    ARRAY(struct target) scored;
    struct sample cases[POOLED_TARGET_COUNT];
};

/* Passes over UNKNOWN. */
void targets_observe(struct analysis *analysis, enum pooled_target target, int64_t amount);

void targets_score(struct analysis *analysis, struct target target);

/* Adds the scorecard's section and metrics, if anything was scored. */
void targets_publish(struct analysis *analysis);

#endif
