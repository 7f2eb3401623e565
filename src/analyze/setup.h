/* Running a piece of work with an analysis that is set up for it. */
#ifndef ANALYZE_SETUP_H
#define ANALYZE_SETUP_H

#include "analyze/analysis.h"

/* Findings, sections and metrics that the work adds go under the analyzer's name. */
int analysis_run(sqlite3 *db, const struct settings *settings, struct results *results,
                 const char *analyzer, int (*work)(struct analysis *, struct error *),
                 struct error *err);

#endif
