/* The edits of commits, and what a name stands for across the files of one of them. */
#ifndef ANALYZE_TURN_LIMITS_BLAME_HISTORY_H
#define ANALYZE_TURN_LIMITS_BLAME_HISTORY_H

#include "analyze/turn_limits/source/edits.h"
#include "base/repo_log.h"

/* Set the scanner and leave the rest zeroed. */
struct blame_history {
    struct scanner scanner;
    struct map edits;       /* by commit */
    struct map files;       /* by folded name: those that were seen to set it */
    struct strings sources; /* names without a key that limits were seen to be set from */
};

/* Reads the commits, and the tree of the newest. Call it before the others. */
int blame_history_read(struct blame_history *history, const struct repo_log *log,
                       struct error *err);

/* None for a merge, and for a commit without a parent, which seems to add everything. */
int blame_history_edits(struct blame_history *history, const struct repo_commit *commit,
                        struct edits *edits, struct error *err);

/* The mentions that set a name in a tree, other than by passing on the same name. */
struct mentions blame_history_settings(struct blame_history *history, const git_oid *tree,
                                       const char *name);

/* The mention's number, following names into other files where all agree; else UNKNOWN. */
int64_t blame_history_number(struct blame_history *history, const git_oid *tree,
                             const struct mention *mention);

#endif
