/* The changes from a file's last committed version to its working copy. */
#ifndef INGEST_GIT_UNCOMMITTED_H
#define INGEST_GIT_UNCOMMITTED_H

#include "ingest/git/versions.h"

/*
 * Brings the uncommitted changes of the written files up to date. Those of this worktree that were
 * since committed or undone are dropped, so that none counts twice.
 */
int uncommitted_import(struct versions *versions, const struct branch *head, struct error *err);

#endif
