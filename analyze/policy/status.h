/* What the words of many workflows mean. Facts keep each workflow's own. */
#ifndef ANALYZE_POLICY_STATUS_H
#define ANALYZE_POLICY_STATUS_H

#include "base/common.h"

enum progress {
    PROGRESS_UNKNOWN,
    PROGRESS_OPEN, /* not started, or under way */
    PROGRESS_DONE,
    PROGRESS_FAILED,
    PROGRESS_SKIPPED,
    PROGRESS_STOPPED /* by a person, or by something else's failure */
};

enum verdict {
    VERDICT_NONE, /* not recorded, or a mere comment */
    VERDICT_PENDING,
    VERDICT_APPROVED,
    VERDICT_REJECTED
};

/* For the status of an epic, a task or an attempt. The word may be NULL. */
enum progress progress_of(const char *status);
enum verdict verdict_of(const char *verdict);

/* In a task document it is the plan that is approved, not the work: that reads as "planned". */
const char *status_of_work(const char *status, bool is_from_document);

/* Whether an attempt with this status left its task unfinished. */
bool status_is_unsuccessful(const char *status);

/* Whether an attempt with this status used up its outer rounds. */
bool status_is_out_of_rounds(const char *status);

/* Whether it ended with its review not passed, and not in a crash or a timeout. */
bool status_is_failed_review(const char *status);

/* Stages of open work. What is under way is being written, or else reviewed or tested. */
bool status_is_only_planned(const char *status);
bool status_is_being_written(const char *status);
bool status_is_under_way(const char *status);

#endif
