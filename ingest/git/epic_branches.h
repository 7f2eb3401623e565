/* Epic branches that are not merged yet: an epic's metrics are committed there first. */
#ifndef INGEST_GIT_EPIC_BRANCHES_H
#define INGEST_GIT_EPIC_BRANCHES_H

#include "ingest/git/versions.h"

/* Imports the versions that HEAD lacks, and their commits if the repository has a workflow. */
int epic_branches_import(struct versions *versions, const struct branch *head, struct error *err);

#endif
