/* Whether a limit is that of the role in question, as far as the names around it tell. */
#ifndef ANALYZE_TURN_LIMITS_BLAME_ROLE_H
#define ANALYZE_TURN_LIMITS_BLAME_ROLE_H

#include "analyze/turn_limits/blame/blame.h"
#include "analyze/turn_limits/source/edits.h"

enum role_fit {
    ROLE_OTHER,
    ROLE_DOUBTFUL, /* it names a role, which may be ours by another word */
    ROLE_UNNAMED,
    ROLE_OWN
};

enum role_fit blame_role_fit(const struct blame_question *question, const struct edit *edit);

#endif
