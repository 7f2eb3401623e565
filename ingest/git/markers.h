/* The lines of a commit message that say how the commit was reviewed. */
#ifndef INGEST_GIT_MARKERS_H
#define INGEST_GIT_MARKERS_H

#include "base/arena.h"

/* Each once, as "key: value" with the key in lower case. */
struct strings markers_find(struct arena *arena, const char *message);

/* The ids in its `Entire-Checkpoint` trailers. */
struct strings markers_find_checkpoints(struct arena *arena, const char *message);

#endif
