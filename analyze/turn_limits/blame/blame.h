/* Naming the commit that lowered a limit. */
#ifndef ANALYZE_TURN_LIMITS_BLAME_BLAME_H
#define ANALYZE_TURN_LIMITS_BLAME_BLAME_H

#include "analyze/turn_limits/runs.h"

/* What the runs show. */
struct blame_question {
    const char *project;
    const char *role; /* may be NULL, like the path */
    const char *path;
    int64_t old_limit; /* UNKNOWN if the earlier runs did not record it */
    int64_t new_limit;
    const struct run *last_good;
    const struct run *first_bad;
    const struct run *first_recovered; /* NULL if the limit is still low */
};

/* A place where the limit is set. */
struct limit_site {
    const char *file;
    int64_t line;
    const char *key;
    const char *value;    /* a number, or a short expression */
    bool follows_suspect; /* it is the first suspect's line, or takes its value from that */
};

struct suspect {
    const char *commit; /* the full hash */
    const char *subject;
    int64_t time_ms;
    const char *file;
    int64_t line; /* in that commit's version */
    const char *key;
    const char *old_value; /* NULL for a cap or a setting that was added */
    const char *new_value; /* NULL for a setting that was removed */
    const char *reason;    /* as a clause: "it replaces the old limit, 50, with …" */
    bool is_strong;        /* its diff accounts for the old or the new limit */
};

struct blame {
    ARRAY(struct suspect) suspects; /* best first; empty is a right answer */
    const char *note;               /* a sentence on why there is none and what to try, or NULL */
    const char *fix_commit;         /* the one that put the limit back, or NULL */
    /* Where the limit is still set from the value that the first suspect brought in. */
    ARRAY(struct limit_site) leftovers;
    int64_t old_limit; /* the question's */
};

/* Trouble with the repository ends up in the note. */
struct blame blame_find(struct analysis *analysis, const struct blame_question *question);

/*
 * Adds `suspects`, `fix_commit` and `blame_note` to the finding's data, and names the commit in
 * its cause, evidence and fix. The cause and the fix must be set already.
 */
void blame_explain(struct analysis *analysis, struct finding *finding, const struct blame *blame);

#endif
