/* The three selections, each held against the full runs of every project. */
#ifndef ANALYZE_TEST_SELECTION_TALLY_H
#define ANALYZE_TEST_SELECTION_TALLY_H

#include "analyze/test_selection/misses.h"

enum {
    CURVE_STEPS = 100
};

struct tally {
    struct score recorded;
    struct score replay;
    struct score replay_later; /* on the runs that score the recommendation */
    struct score recommended;
    struct rate targeted_time_ms; /* against as many full runs */
    struct holes holes;

    /* By percent of the tests: the failing runs that the ranking catches, and that chance does. */
    int64_t caught_by_ranking[CURVE_STEPS + 1];
    double caught_by_chance[CURVE_STEPS + 1];

    int64_t full_runs;
    int64_t targeted_runs;
    int64_t unscoped_runs;
    int64_t runs_without_changes; /* full ones */
    struct rate unmapped;         /* results without a file */
    int64_t failed_results;
};

/* The suite must outlive the tally. */
void tally_add(struct tally *tally, const struct suite *suite);

/* The section's charts, tables and metrics, without the misses; gives its conclusion. */
const char *tally_report(struct analysis *analysis, const struct tally *tally,
                         struct section *section, json_t *metrics);

#endif
