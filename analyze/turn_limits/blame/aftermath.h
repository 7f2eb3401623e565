/* What became of a commit's change: the commit that undid it, and where it still applies. */
#ifndef ANALYZE_TURN_LIMITS_BLAME_AFTERMATH_H
#define ANALYZE_TURN_LIMITS_BLAME_AFTERMATH_H

#include "analyze/turn_limits/blame/verdict.h"
#include "analyze/turn_limits/blame/window.h"

/* A commit under suspicion. */
struct accused {
    const struct repo_commit *commit;
    ARRAY(struct verdict) charges; /* its edits that may have lowered a limit */
    struct verdict main_charge;
    int score;
    bool is_strong;
    struct blame_sequel sequel;
    const struct repo_commit *fix; /* may be NULL */
};

/* Sets `fix` to the first commit of the sequel that undoes the main charge. */
int blame_find_fix(struct blame_history *history, const struct blame_question *question,
                   struct accused *accused, struct error *err);

/* Fills in the leftovers. Their texts are put in the arena. */
int blame_find_leftovers(struct blame_history *history, const struct accused *accused,
                         struct arena *arena, struct blame *blame, struct error *err);

#endif
