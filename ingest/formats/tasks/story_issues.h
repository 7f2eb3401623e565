/* What one review in a story file found. */
#ifndef INGEST_TASKS_STORY_ISSUES_H
#define INGEST_TASKS_STORY_ISSUES_H

#include "ingest/formats/tasks/passage.h"

/*
 * Sets the review's issues, its own count of them and its failing tests. `follow_ups` holds action
 * items that stand elsewhere in the file. False if it names no issue.
 */
bool story_issues_read(struct import *import, struct fact *review, struct passage section,
                       struct passage follow_ups);

/* "high=2,unknown=8" for "fixed 10 issues (2 high)", in lower case. NULL if none, or at odds. */
const char *story_issues_count(struct arena *arena, const char *note);

#endif
