/* The review sections of a story file. */
#ifndef INGEST_TASKS_STORY_REVIEWS_H
#define INGEST_TASKS_STORY_REVIEWS_H

#include "ingest/formats/tasks/passage.h"

/* Puts a review for each round. The view `review_pass` numbers them, across the file's versions. */
void story_reviews_put(struct import *import, struct passage file, const char *task);

#endif
