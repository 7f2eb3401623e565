/*
 * Which conversations the money went to. totals.c adds them up, sessions.c lists them, story.c
 * tells of one session, task or run, and show.c finds what an id names. There are no findings here.
 */
#ifndef ANALYZE_SESSIONS_SESSIONS_H
#define ANALYZE_SESSIONS_SESSIONS_H

#include "analyze/threads/threads.h"
#include "model/dataset.h"

struct session {
    const char *id; /* NULL for a project's requests without a thread */
    const char *project;
    const struct thread *root; /* may be NULL */
    const char *agent;
    const char *branch;
    const char *outcome;
    int64_t time_ms;
    int64_t requests;
    int64_t peak_context;
    int64_t tool_errors;
    double cost_usd;
    bool lacks_prices;
};

struct sessions {
    struct session **items; /* the dearest first */
    size_t count;
    size_t capacity;
    double cost_usd;
};

int sessions_load(struct analysis *analysis, bool keeps_to_period, struct sessions *sessions,
                  struct error *err);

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
