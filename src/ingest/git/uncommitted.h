/* The changes from a file's last committed version to its working copy. */
#ifndef INGEST_GIT_UNCOMMITTED_H
#define INGEST_GIT_UNCOMMITTED_H

#include "ingest/git/stretch.h"

/*
 * Brings the uncommitted changes of these files, given from the top, up to date. Those that were
 * since committed or undone are dropped, so that none counts twice.
 */
int uncommitted_import(const struct branch *head, const struct strings *paths, struct arena *arena,
                       struct error *err);

#endif
