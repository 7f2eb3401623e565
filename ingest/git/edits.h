/* The wanted files that a commit wrote, and where each was before. */
#ifndef INGEST_GIT_EDITS_H
#define INGEST_GIT_EDITS_H

#include "base/repo.h"
#include "ingest/git/wanted.h"

struct edit {
    const char *path;
    const char *earlier_path; /* the same unless it was moved; NULL for a new file */
    git_oid blob;
    git_oid earlier_blob; /* at the same path in the first parent; else zero */
};

struct edits {
    git_oid parent;       /* the first; zero for a root */
    git_oid other_parent; /* zero unless it merges exactly two */
    ARRAY(struct edit) files;
};

/*
 * For a merge, the files that differ from any parent. A file that was moved is from then on also
 * wanted under its earlier path, so go through commits from new to old.
 */
int edits_find(const struct repo *repo, const struct repo_commit *commit, struct wanted *wanted,
               struct arena *arena, struct edits *edits, struct error *err);

#endif
