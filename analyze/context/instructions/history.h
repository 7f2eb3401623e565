/* The instruction files of the repository, and the commits that changed their size. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_HISTORY_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_HISTORY_H

#include "analyze/analysis.h"
#include "analyze/context/instructions/snapshot.h"

struct instruction_version {
    const char *commit;
    const char *subject;
    int64_t time_ms;
    int64_t gauges[GAUGE_COUNT];
    int64_t growth[GAUGE_COUNT]; /* UNKNOWN where the period or the clone begins */
};

struct instructions {
    const char *project;
    struct snapshot latest; /* at the end of the period; without files if there are none */
    int64_t latest_ms;
    ARRAY(struct instruction_version) versions; /* the newest first */
};

/* Follows the first parents of HEAD, as far as they can be read. */
struct instructions instructions_load(const struct analysis *analysis);

#endif
