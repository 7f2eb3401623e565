/* How a selection fares on full runs: what it catches, and what it runs for that. */
#ifndef ANALYZE_TEST_SELECTION_SCORE_H
#define ANALYZE_TEST_SELECTION_SCORE_H

#include "analyze/stats/stats.h"
#include "analyze/test_selection/suite.h"

struct score {
    int64_t runs;
    struct rate failing_runs; /* those in which it caught a failure */
    struct rate failures;
    struct rate first_failures; /* runs whose failing tests had never failed before */
    struct rate selected;       /* tests that ran */
    struct rate time_ms;        /* of those that record it */
    int64_t set_aside[FAILURE_CLASS_COUNT];
    int64_t unmapped; /* failures of tests without a file, which no rule for paths can judge */
};

/* A selection for one full run. */
struct pick {
    const struct suite_run *run;
    bool *takes;      /* by test */
    bool is_by_paths; /* and so blind to tests without a file */
};

struct pick pick_nothing(struct arena *arena, const struct suite *suite,
                         const struct suite_run *run);

/* What the configured rule takes. The run must know its changes. */
struct pick pick_by_rule(struct arena *arena, const struct suite *suite,
                         const struct suite_run *run);

/* For the rule's score, to which running everything for want of a rule is no credit. */
struct pick pick_by_rule_alone(struct arena *arena, const struct suite *suite,
                               const struct suite_run *run);

bool pick_judges(const struct pick *pick, const struct failure *failure);
bool pick_catches_any(const struct pick *pick);
void score_add(struct score *score, const struct pick *pick);

/* "37 of 47 (65% to 88%)", or "nothing to measure". */
const char *recall_phrase(struct arena *arena, struct rate rate);

#endif
