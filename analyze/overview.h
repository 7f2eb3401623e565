/* What stands around the analyzers' results: the verdict, the scope, and what was read. */
#ifndef ANALYZE_OVERVIEW_H
#define ANALYZE_OVERVIEW_H

#include "analyze/analysis.h"

/* The findings must be ranked. */
void overview_add_verdict(struct results *results);

/* Names the projects and the window. */
const char *overview_scope(const struct analysis *analysis);

int overview_add_sources(struct analysis *analysis, struct error *err);

#endif
