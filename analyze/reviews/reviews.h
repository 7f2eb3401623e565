/* The reviews analyzer's parts, which the retrospective uses too. */
#ifndef ANALYZE_REVIEWS_REVIEWS_H
#define ANALYZE_REVIEWS_REVIEWS_H

#include "analyze/subjects/subjects.h"

struct subject_list {
    const struct subject **items;
    size_t count;
    size_t capacity;
};

/*
 * Adds the findings, the section and the metrics; nothing if there is nothing to tell. Commits,
 * overrides and reworks are read here, and keep to the analysis's focus if it has one.
 */
int reviews_report(struct analysis *analysis, struct subject_list subjects, struct error *err);

#endif
