/* What each reviewer finds that the others do not. */
#ifndef ANALYZE_REVIEWS_REVIEWERS_H
#define ANALYZE_REVIEWS_REVIEWERS_H

#include "analyze/reviews/reviews.h"

/* Compares them on the subjects that several reviewed. */
void reviewers_report(struct analysis *analysis, const struct subject_list *subjects,
                      struct section *section, json_t *metrics);

#endif
