/* The workflow's rules for reviews, overrides and reworks. History and the check share them. */
#ifndef ANALYZE_POLICY_REVIEW_H
#define ANALYZE_POLICY_REVIEW_H

#include "model/settings.h"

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
int64_t grades_above_low(const struct grades *grades);
int64_t grades_total(const struct grades *grades);

/* A story passes its review with no critical and no high issue open. */
bool review_passes_story(const struct grades *open);

/* No change gets a further round without a person's decision. The number may be UNKNOWN. */
bool review_is_out_of_rounds(int64_t rounds, const struct workflow_settings *limits);

/* Where a round of review stands. */
struct review_round {
    int64_t number; /* may be UNKNOWN */
    bool is_pull_request;
    bool is_joint;      /* one record speaks for all its reviewers */
    bool is_refused;    /* a reviewer asks for changes */
    int64_t answers;    /* reviewers who gave a verdict or listed their issues */
    int64_t breakdowns; /* reviewers who failed to */
    struct grades open;
};

enum review_decision {
    REVIEW_PASSES,
    REVIEW_INCOMPLETE, /* nothing speaks against it, but a reviewer has yet to answer */
    REVIEW_NEEDS_FIXES,
    REVIEW_ESCALATES
};

int64_t review_answers_needed(const struct review_round *round,
                              const struct workflow_settings *limits);

/* A pull request passes when all its reviewers find nothing; anything else as a story does. */
enum review_decision review_decide(const struct review_round *round,
                                   const struct workflow_settings *limits);

enum override_decision {
    OVERRIDE_ALLOWED,
    OVERRIDE_BLOCKED, /* by an issue above low */
    OVERRIDE_UNJUSTIFIED,
    OVERRIDE_UNPROVEN /* the issues, or their grades, are not recorded */
};

bool override_is_justified(const char *justification);

/* Only low issues may be overridden, and only with a reason. Either may be NULL: not recorded. */
enum override_decision override_decide(const struct grades *open, const char *justification);

/* Each calls for a fresh context. */
bool rework_streak_is_too_long(int64_t failed_reviews, const struct workflow_settings *limits);
bool rework_context_is_full(int64_t tasks_done, const struct workflow_settings *limits);

#endif
