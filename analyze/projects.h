/* Several projects side by side. */
#ifndef ANALYZE_PROJECTS_H
#define ANALYZE_PROJECTS_H

#include "analyze/analysis.h"

/* Where the report has several, puts the project before each title that does not name it yet. */
void projects_name_in_titles(const struct analysis *analysis);

/* Puts a section first, and adds metrics, if the report has several. Findings must be ranked. */
int projects_publish(struct analysis *analysis, struct error *err);

#endif
