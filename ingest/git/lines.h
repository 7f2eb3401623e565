/* How many lines of the product a commit changed. */
#ifndef INGEST_GIT_LINES_H
#define INGEST_GIT_LINES_H

#include "base/repo.h"

/* Counting takes a diff of each file, so it is kept for subjects that could name a story. */
bool lines_matter_for(struct arena *arena, const char *subject);

/* Lines added and removed. UNKNOWN if a blob is missing, or the files are too many. */
int64_t lines_count(const struct repo *repo, struct arena *arena,
                    const struct repo_changes *changes);

#endif
