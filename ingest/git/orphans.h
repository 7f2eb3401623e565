/* Stored commits that were amended or rebased away, so that no branch, tag or worktree has them. */
#ifndef INGEST_GIT_ORPHANS_H
#define INGEST_GIT_ORPHANS_H

#include "ingest/git/stretch.h"

#define ORPHANS_SQL                                                                     \
    "SELECT orphan.value FROM commit_facts AS heir, json_each(heir.replaces) AS orphan" \
    " WHERE heir.replaces IS NOT NULL"                                                  \
    " AND heir.project = (SELECT key FROM names WHERE name = :project)"

/*
 * Lists them under `replaces` of HEAD's commit, which drops them here and wherever an export goes.
 * 1 if there were any, 0 if not, -1 on failure. It is quick while branches only move forward.
 */
int orphans_drop(const struct branch *head, struct arena *arena, struct error *err);

/* Lets those of the commits be stored again that were dropped, as before a reset to them. */
int orphans_revive(const struct branch *branch, const struct repo_log *log, struct arena *arena,
                   struct error *err);

#endif
