/* What stands around the analyzers' results: the verdict, the projects, and what was read. */
#ifndef ANALYZE_OVERVIEW_H
#define ANALYZE_OVERVIEW_H

#include "analyze/analysis.h"

/* The findings must be ranked. */
void overview_add_verdict(struct results *results);

/* Names the projects and the window. */
const char *overview_scope(const struct analysis *analysis);

int overview_add_sources(struct analysis *analysis, struct error *err);

/* Where the report has several, puts the project before each title that does not name it yet. */
void projects_name_in_titles(const struct analysis *analysis);

/* Puts a section first, and adds metrics, if the report has several. Findings must be ranked. */
int projects_publish(struct analysis *analysis, struct error *err);

#endif
