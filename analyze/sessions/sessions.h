/* Which conversations the money went to, and the story of one (show.c). There are no findings. */
#ifndef ANALYZE_SESSIONS_SESSIONS_H
#define ANALYZE_SESSIONS_SESSIONS_H

#include "analyze/threads/threads.h"
#include "model/dataset.h"

/* Adds the totals of a session of the analysis' project to the results, whatever the period. */
int sessions_introduce(struct analysis *analysis, const char *id, struct section *section,
                       struct error *err);

#endif
