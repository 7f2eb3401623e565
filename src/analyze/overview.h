/* What stands around the analyzers' results: the verdict, the scope, and what was read. */
#ifndef ANALYZE_OVERVIEW_H
#define ANALYZE_OVERVIEW_H

#include "analyze/analysis.h"

/* Fails as wrong usage if the settings narrow it to a project that has no facts. */
int overview_begin(struct analysis *analysis, sqlite3 *db, const struct settings *settings,
                   struct results *results, struct error *err);

void overview_end(struct analysis *analysis);

/* The findings must be ranked. */
void overview_add_verdict(struct results *results);

/* Names the projects and the window. */
const char *overview_scope(const struct analysis *analysis);

int overview_add_sources(struct analysis *analysis, struct error *err);

#endif
