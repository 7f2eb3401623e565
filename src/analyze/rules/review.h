/* The workflow's rules for reviews. */
#ifndef ANALYZE_RULES_REVIEW_H
#define ANALYZE_RULES_REVIEW_H

#include "base/common.h"

/* From the worst down. */
enum grade {
    GRADE_CRITICAL,
    GRADE_HIGH,
    GRADE_MEDIUM,
    GRADE_LOW,
    GRADE_UNKNOWN,
    GRADE_COUNT
};

/* Issues, counted by grade. */
struct grades {
    int64_t of[GRADE_COUNT];
};

/* From and to the `severity` of a review's issue. A priority, "p0" to "p3", is read too. */
enum grade grade_of(const char *severity);
const char *grade_name(enum grade grade);

bool grade_is_severe(enum grade grade);
void grades_add(struct grades *sum, const struct grades *more);
int64_t grades_severe(const struct grades *grades);
int64_t grades_total(const struct grades *grades);

/* A story passes its review with no critical and no high issue open. */
bool review_passes_story(const struct grades *open);

#endif
