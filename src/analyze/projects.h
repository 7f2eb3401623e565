/* Several projects side by side. */
#ifndef ANALYZE_PROJECTS_H
#define ANALYZE_PROJECTS_H

#include "analyze/analysis.h"

/* Puts a section first, and adds metrics, if the report has several. Findings must be ranked. */
int projects_publish(struct analysis *analysis, struct error *err);

#endif
