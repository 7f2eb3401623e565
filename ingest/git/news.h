/*
 * Storing what a version of a file newly says of its epics and tasks. What it merely carries along
 * keeps its old date, so that an old branch or worktree cannot undo what was done elsewhere.
 */
#ifndef INGEST_GIT_NEWS_H
#define INGEST_GIT_NEWS_H

#include "ingest/git/renames.h"

struct news {
    const struct version *version;
    int64_t observed_ms;
    const struct version *parent;       /* without one, everything is new */
    const struct version *other_parent; /* of a merge, and else NULL like the next */
    const struct version *base;         /* where the two parted */
    bool is_last;                       /* also store which facts the file holds now, and where */
};

void news_store(const struct branch *branch, const struct renames *renames,
                const struct news *news);

#endif
