/* What the words of many workflows mean. Facts keep each workflow's own. */
#ifndef ANALYZE_RULES_STATUS_H
#define ANALYZE_RULES_STATUS_H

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

/* Whether an attempt with this status used up its outer rounds. */
bool status_is_out_of_rounds(const char *status);

#endif
