/* `change` facts: what a later version of a file says otherwise about its epics and tasks. */
#ifndef INGEST_GIT_CHANGES_H
#define INGEST_GIT_CHANGES_H

#include "base/repo_log.h"
#include "ingest/git/version.h"
#include "ingest/writer.h"

/* When and where the later version was written. */
struct occasion {
    const char *path;
    const struct repo_commit *commit; /* NULL for the working copy */
    int64_t mtime_ms;                 /* of the working copy */
};

/* Stores the changes, and gives their ids, which live in the later version's arena. */
struct strings changes_put(struct writer *writer, const struct occasion *occasion,
                           const struct version *earlier, struct version *later);

#endif
