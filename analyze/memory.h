/* How findings stand over time: accepted by the team, first and last seen, new since the last gate.
 */
#ifndef ANALYZE_MEMORY_H
#define ANALYZE_MEMORY_H

#include <sqlite3.h>

#include "base/error.h"
#include "model/results.h"
#include "model/settings.h"

/* Marks the findings that the config accepts, and notes on others that their time is up. */
void memory_apply_acceptances(struct results *results, const struct settings *settings);

/* What a finding is new against. */
enum baseline {
    BASELINE_GATE,
    BASELINE_NIGHTLY
};

/* Fills in when each finding was seen, and whether it is new. With `is_seen` that includes now. */
int memory_recall(sqlite3 *db, struct results *results, enum baseline baseline, bool is_seen,
                  struct error *err);

struct memory_update {
    const struct strings *analyzers; /* those that ran; empty for all */
    const char *project;             /* the only one that was looked at, or NULL */
    enum baseline baseline;
    bool moves_baseline;
    enum severity fail_level; /* what is less severe was not judged, and stays new */
};

/* Stores that the findings were seen now. */
int memory_record(sqlite3 *db, const struct results *results, const struct memory_update *update,
                  struct error *err);

#endif
