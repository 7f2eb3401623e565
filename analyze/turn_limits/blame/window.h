/* Which commits can have lowered a limit. */
#ifndef ANALYZE_TURN_LIMITS_BLAME_WINDOW_H
#define ANALYZE_TURN_LIMITS_BLAME_WINDOW_H

#include "analyze/turn_limits/blame/blame.h"
#include "base/repo_log.h"

struct blame_window {
    struct repo_log log; /* newest first, with a margin on either side */
    const char *end;     /* the revision that a range ends at, or NULL */
    bool is_range;       /* of revisions; otherwise it goes by these times */
    int64_t good_ms;     /* either may be UNKNOWN */
    int64_t bad_ms;
};

/* Fails for a range that cannot be resolved, too. */
int blame_window_find(const struct repo *repo, struct arena *arena,
                      const struct limit_settings *settings, const struct blame_question *question,
                      struct blame_window *window, struct error *err);

/* Whether the window has two ends, and the commit lies between them and not in a margin. */
bool blame_window_encloses(const struct blame_window *window, const struct repo_commit *commit);

/* What came after a commit. */
struct blame_sequel {
    struct repo_log log; /* newest first, without the commit itself */
    git_oid tip_tree;
    bool is_checked_out;
};

/* On the current branch if that has the commit, else on the first ref that does. */
int blame_window_sequel(const struct repo *repo, struct arena *arena,
                        const struct blame_window *window, const struct repo_commit *commit,
                        struct blame_sequel *sequel, struct error *err);

#endif
