/* Importing the committed versions of files on a branch, with the changes between them. */
#ifndef INGEST_GIT_VERSIONS_H
#define INGEST_GIT_VERSIONS_H

#include "ingest/git/changes.h"
#include "ingest/git/renames.h"
#include "ingest/git/wanted.h"

/* The search of one repository, over all its branches. */
struct versions {
    struct wanted wanted;
    uint64_t purpose; /* a hash of what was wanted at first, and of the options */
    int64_t read;
    bool has_workflow;      /* commits_matter_to one of its files or versions */
    struct strings written; /* files whose working copy or version at HEAD is new */
    struct map written_set;
    struct strings too_large; /* files of which a version was left out for its size */
    bool lacks_some;          /* a partial clone does not hold every version */
    struct renames renames;
    struct told told;
};

/* The path may be NULL. */
void versions_note_written(struct versions *versions, const char *path);

/* A version that is broken or foreign is passed over in silence: nobody can mend history. */
int versions_import(struct versions *versions, const struct branch *branch, struct error *err);

#endif
