/* Setting an analysis up, and taking it down. */
#ifndef ANALYZE_SETUP_H
#define ANALYZE_SETUP_H

#include "analyze/analysis.h"

/* Fails as wrong usage if the settings narrow it to a project that has no facts. */
int analysis_begin(struct analysis *analysis, sqlite3 *db, const struct settings *settings,
                   struct results *results, struct error *err);

void analysis_end(struct analysis *analysis);

/* Both, around one piece of work. What it adds goes under the analyzer's name. */
int analysis_run(sqlite3 *db, const struct settings *settings, struct results *results,
                 const char *analyzer, int (*work)(struct analysis *, struct error *),
                 struct error *err);

/* For a check that has no ground for a yes or a no. The text goes on from "cannot tell". */
void analysis_cannot_tell(const struct analysis *analysis, const char *what);

#endif
