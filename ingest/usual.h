/* Where workflows, test runners and agents leave their files unless they are told otherwise. */
#ifndef INGEST_USUAL_H
#define INGEST_USUAL_H

#include "base/text.h"

/* From the top of a repository. Like the next, it ends with NULL. */
extern const char *const usual_places[];

/* From the top of a module. Patterns rather than folders: a build tree is too large to walk. */
extern const char *const usual_test_reports[];

/* Those of Claude Code and Codex, whether they exist or not. */
struct strings usual_transcript_folders(struct arena *arena);

#endif
