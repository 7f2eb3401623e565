/* The six questions of a chunked epic workflow. */
#ifndef ANALYZE_EPICS_QUESTIONS_H
#define ANALYZE_EPICS_QUESTIONS_H

#include "analyze/epics/epics.h"
#include "analyze/stats/stats.h"

struct inquiry {
    struct arena *arena;
    const struct settings *settings;
    struct epics epics;                  /* those asked about */
    struct epics others;                 /* to compare them with */
    ARRAY(const struct story *) stories; /* of those asked about */
};

/* With both texts, it is an answer in part. */
struct answer {
    const char *text; /* sentences; NULL if the data says nothing */
    const char *need; /* what to record, as a noun phrase; NULL if nothing is missing */
    json_t *counts;
};

void answer_compactions(const struct inquiry *inquiry, struct answer *answer);
void answer_planner(const struct inquiry *inquiry, struct answer *answer);
void answer_chunk_size(const struct inquiry *inquiry, struct answer *answer);

#endif
