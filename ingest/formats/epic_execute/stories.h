/* What the metrics of epic-execute say of single stories: only those with trouble are named. */
#ifndef INGEST_EPIC_EXECUTE_STORIES_H
#define INGEST_EPIC_EXECUTE_STORIES_H

#include "ingest/import.h"

/* Puts the tasks and attempts that `issues` and `story_details` show. */
void epic_execute_put_stories(struct import *import, const json_t *root, const struct fact *epic);

#endif
