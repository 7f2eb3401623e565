/* How many rounds changes take, and their issues by severity. */
#ifndef ANALYZE_REVIEWS_ROUNDS_H
#define ANALYZE_REVIEWS_ROUNDS_H

#include "analyze/reviews/reviews.h"

/* Gives the section its conclusion. Sorts the list. */
void rounds_report(struct analysis *analysis, struct subject_list subjects, struct section *section,
                   json_t *metrics);

#endif
