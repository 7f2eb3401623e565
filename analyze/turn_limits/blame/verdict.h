/* How well one edit explains the drop that the runs show. */
#ifndef ANALYZE_TURN_LIMITS_BLAME_VERDICT_H
#define ANALYZE_TURN_LIMITS_BLAME_VERDICT_H

#include "analyze/turn_limits/blame/blame.h"
#include "analyze/turn_limits/blame/history.h"

/* In rising order of weight. */
enum charge {
    CHARGE_NONE,
    CHARGE_LOWERED,   /* between other numbers than the runs show */
    CHARGE_PASSED_IN, /* from another setting */
    CHARGE_REMOVED,
    CHARGE_NEW_ADDED,
    /* From here on, the edit accounts for a limit wherever it lies in history. */
    CHARGE_OVERRIDDEN, /* the default was the old limit, and another setting is passed in */
    CHARGE_UNCOVERED,  /* the old limit is removed, and the default is the new one */
    CHARGE_OLD_LOWERED,
    CHARGE_NEW_SET,
    CHARGE_CAPPED,
    CHARGE_OLD_REPLACED, /* with something whose number the diff does not show */
    CHARGE_OLD_TO_NEW
};

struct verdict {
    const struct edit *edit;
    enum charge charge;
    int64_t before; /* the limits; either may be UNKNOWN */
    int64_t after;
    bool restores; /* it sets a limit that is as high as the old one, where it was not */
};

struct verdict blame_verdict(struct blame_history *history, const struct blame_question *question,
                             const struct repo_commit *commit, const struct edit *edit);

/* Why it is suspected, as a clause. */
const char *blame_verdict_reason(struct arena *arena, const struct verdict *verdict);

#endif
