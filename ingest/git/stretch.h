/* The commits of a branch that have not been read yet, and the mark that remembers the rest. */
#ifndef INGEST_GIT_STRETCH_H
#define INGEST_GIT_STRETCH_H

#include "base/repo.h"
#include "ingest/reading.h"

/* A line of history: the one that is checked out, or an unmerged epic branch. */
struct branch {
    const struct reading *reading;
    const struct origin *origin;
    const char *ref;  /* "HEAD" or a full name */
    const char *name; /* such as "epic-4", also for a remote one; NULL for HEAD */
    const char *tip;
    struct strings hidden; /* tips whose history is read elsewhere */
};

/* With :project bound. */
struct query branch_query(const struct branch *branch, const char *sql);

/* Stores one fact in the branch's project. */
void branch_put(const struct branch *branch, struct fact *fact);

struct stretch {
    int64_t scope;
    const char *mark; /* the tip when it was last read, or NULL */
    int64_t shared_scope;
    const char *shared_mark; /* the same by any worktree, so that a new one reads little */
    struct repo_log log;     /* newest first */
};

/* Loads the mark. `purpose` is a hash of what is wanted from the commits. */
int stretch_open(struct stretch *stretch, const struct branch *branch, uint64_t purpose,
                 struct arena *arena, struct error *err);

/* Lists the commits after the mark. */
int stretch_list(struct stretch *stretch, const struct branch *branch, struct arena *arena,
                 struct error *err);

/* Moves the mark to the tip. */
int stretch_finish(const struct stretch *stretch, const struct branch *branch, struct error *err);

#endif
