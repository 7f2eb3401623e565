/* Reading a version of a file through its importer. */
#ifndef INGEST_GIT_SNAPSHOT_H
#define INGEST_GIT_SNAPSHOT_H

#include "ingest/git/stretch.h"

/* Fills the version from a file of the work tree, given from the top. */
void snapshot_read_file(const struct branch *branch, const char *path, struct version *version);

/* The same for a committed file. The record has its label, and gets text in the version's arena. */
int snapshot_read_blob(const struct branch *branch, const git_oid *id, int64_t time_ms,
                       struct file_record *record, struct version *version, struct error *err);

/* The file as of a commit, or where that is broken as of the last one before; only to compare. */
struct version snapshot_last_readable(const struct branch *branch, const git_oid *commit_id,
                                      const char *path);

#endif
