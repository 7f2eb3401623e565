/* Which commits, overrides and attempts a report is about, and taking them project by project. */
#ifndef ANALYZE_REVIEWS_SCOPE_H
#define ANALYZE_REVIEWS_SCOPE_H

#include "analyze/analysis.h"

/* Whether the fact lies in the period, and it or its task, which may be NULL, in any focus. */
bool reviews_include(const struct analysis *analysis, const struct place *place, const char *task);

/* As places_sort, within each project. */
void places_sort_by_project(void *items, size_t count, size_t size);

/* Among items so sorted, the index after the last one of the project of the item at first. */
size_t places_of_project(const void *items, size_t first, size_t count, size_t size);

#endif
