/* The reviews analyzer's parts, which the retrospective uses too. */
#ifndef ANALYZE_REVIEWS_REVIEWS_H
#define ANALYZE_REVIEWS_REVIEWS_H

#include "analyze/reviews/subjects.h"

struct subject_list {
    const struct subject **items;
    size_t count;
    size_t capacity;
};

void reviews_find_problems(struct analysis *analysis, const struct subject *subject);

/* Adds the findings, the section and the metrics. Does nothing for an empty list. */
void reviews_report(struct analysis *analysis, struct subject_list subjects);

#endif
