/* The six questions of a chunked epic workflow. */
#ifndef ANALYZE_EPICS_QUESTIONS_H
#define ANALYZE_EPICS_QUESTIONS_H

#include "analyze/epics/epics.h"

/* A question, and its answer so far. With both text and needs, that is an answer in part. */
struct inquiry {
    struct arena *arena;
    const struct settings *settings;
    struct epics epics;                  /* those asked about */
    struct epics others;                 /* to compare them with */
    ARRAY(const struct story *) stories; /* of those asked about */
    struct prose text;
    struct prose needs; /* what to record, as noun phrases */
    json_t *counts;
};

void answer_compactions(struct inquiry *inquiry);
void answer_planner(struct inquiry *inquiry);
void answer_chunk_size(struct inquiry *inquiry);

#endif
