/* The stories of an epic's metrics, with their chunks and their last review. */
#ifndef INGEST_EPIC_METRICS_STORY_H
#define INGEST_EPIC_METRICS_STORY_H

#include "ingest/import.h"

struct epic_metrics {
    struct import *import;
    const char *id;
    int64_t start_ms; /* dates what has no time of its own; may be UNKNOWN */
};

/* The task of a story that is given as an object or as its bare id. False if it has no id. */
bool epic_story_task(const struct epic_metrics *epic, const json_t *story, struct fact *task);

/* Completes that task from an item of `stories`, and puts it with its chunks and its review. */
void epic_story_put(const struct epic_metrics *epic, const json_t *story, struct fact *task);

/* A reason that is given as text or as a list of blockers, as one title. NULL if there is none. */
const char *epic_reason(struct import *import, const json_t *reason);

#endif
