/*
 * Which conversations the money went to. sessions.c adds them up and lists them, story.c tells of
 * one session, task or run, and show.c finds what an id names. There are no findings here.
 */
#ifndef ANALYZE_SESSIONS_SESSIONS_H
#define ANALYZE_SESSIONS_SESSIONS_H

#include "analyze/threads/threads.h"
#include "model/dataset.h"

/* What `debrief show` may be asked for. */
struct shown {
    const char *kind; /* session, task, run or finding */
    const char *project;
    const char *id;
    struct finding *finding;
};

/* Adds the session's totals to the results, whatever the period. */
int sessions_introduce(struct analysis *analysis, const struct shown *shown,
                       struct section *section, struct error *err);

/* Adds a table for each part of a session, task or run. */
int story_tell(struct analysis *analysis, const struct shown *shown, struct section *section,
               struct error *err);

#endif
