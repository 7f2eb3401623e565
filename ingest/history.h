/* What git knows: the versions of files that workflows overwrite and delete, and the commits. */
#ifndef INGEST_HISTORY_H
#define INGEST_HISTORY_H

#include "ingest/ingest.h"
#include "ingest/reading.h"

/*
 * Imports the versions of the summary's files that need them (enum upkeep), and of files with a
 * usual name that once lay in the folders, with the changes between them and the commits of their
 * repositories, and the checkpoints of those that the folders lie in. `is_default` says that no
 * paths were named. Commits read on an earlier call are not read again. Call it after the threads
 * have ended.
 */
void history_import(const struct reading *reading, const struct strings *folders, bool is_default,
                    struct ingest_summary *summary);

#endif
