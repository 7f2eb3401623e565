/* `change` facts: what a later version of a file says otherwise about its epics and tasks. */
#ifndef INGEST_GIT_CHANGES_H
#define INGEST_GIT_CHANGES_H

#include "base/repo.h"
#include "ingest/git/version.h"
#include "ingest/writer.h"

/* When and where the later version was written. */
struct occasion {
    const char *path;
    const struct repo_commit *commit; /* NULL for the working copy */
    int64_t mtime_ms;                 /* of the working copy, like the next two */
    int64_t observed_ms;
    const char *id_prefix; /* tells its changes from those of other worktrees */
};

/* The changes that one import has stored. */
struct told {
    struct arena *arena;
    struct map commits; /* by the change's id: the hash of its commit, or "" */
};

void changes_put(struct writer *writer, const struct occasion *occasion,
                 const struct version *earlier, const struct version *later, struct told *told);

int changes_delete(struct writer *writer, const char *project, const char *id, struct error *err);

#endif
