/* Which commits, overrides and attempts a report is about. */
#ifndef ANALYZE_REVIEWS_SCOPE_H
#define ANALYZE_REVIEWS_SCOPE_H

#include "analyze/analysis.h"

/* Whether the fact lies in the period, and it or its task, which may be NULL, in any focus. */
bool reviews_include(const struct analysis *analysis, const struct place *place, const char *task);

#endif
