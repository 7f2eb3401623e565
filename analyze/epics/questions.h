/* The six questions of a chunked epic workflow. */
#ifndef ANALYZE_EPICS_QUESTIONS_H
#define ANALYZE_EPICS_QUESTIONS_H

#include "analyze/epics/stories.h"
#include "analyze/stats/stats.h"

struct inquiry {
    struct arena *arena;
    const struct settings *settings;
    ARRAY(const struct epic *) epics;    /* those asked about */
    ARRAY(const struct story *) stories; /* theirs */
    ARRAY(const struct epic *) others;   /* of the same project, to compare with */
};

/* With both texts, it is an answer in part. */
struct answer {
    const char *text; /* sentences; NULL if the data says nothing */
    const char *need; /* what to record, as a noun phrase; NULL if nothing is missing */
    json_t *counts;
};

void answer_compactions(const struct inquiry *inquiry, struct answer *answer);
void answer_planner(const struct inquiry *inquiry, struct answer *answer);
void answer_tracking(const struct inquiry *inquiry, struct answer *answer);
void answer_chunk_size(const struct inquiry *inquiry, struct answer *answer);
void answer_skips(const struct inquiry *inquiry, struct answer *answer);
void answer_test_fixes(const struct inquiry *inquiry, struct answer *answer);

#endif
