/* A `commit` fact for each commit of a branch. */
#ifndef INGEST_GIT_COMMITS_H
#define INGEST_GIT_COMMITS_H

#include "ingest/git/stretch.h"

enum commits_reach {
    COMMITS_IF_REVIEWED, /* only if recent ones carry review markers, or some were read before */
    COMMITS_ALL
};

/* Whether the file was imported, and its format wants commits. */
bool commits_matter_to(const struct file_record *record);

/* 1 if the branch's commits are wanted and now stored, 0 if they are not wanted, -1 on failure. */
int commits_import(const struct branch *branch, enum commits_reach reach, struct arena *arena,
                   struct error *err);

#endif
