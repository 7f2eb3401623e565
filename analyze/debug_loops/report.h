/* The parts of the debug-loops report. */
#ifndef ANALYZE_DEBUG_LOOPS_REPORT_H
#define ANALYZE_DEBUG_LOOPS_REPORT_H

#include "analyze/debug_loops/ledger.h"

struct loss {
    int64_t time_ms; /* may be UNKNOWN */
    struct outlay spend;
};

struct loss loss_of(const struct streaks *loops);

/* "25 min and 1.2M tokens ($0.90)"; NULL if neither is recorded. */
const char *loss_phrase(struct arena *arena, struct loss loss);

/* For each project, one for the loops that are open and one for those that passed. */
void loops_add_findings(struct analysis *analysis, const struct streaks *longest_first);

/* What other numbers of failures would have saved, and interrupted needlessly. */
void loops_compare_thresholds(struct analysis *analysis, const struct debugging *debugging,
                              const struct ledger *ledger, struct section *section,
                              json_t *metrics);

#endif
