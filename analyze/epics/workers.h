/* Which story a thread works on, and when: one thread can serve several. */
#ifndef ANALYZE_EPICS_WORKERS_H
#define ANALYZE_EPICS_WORKERS_H

#include "analyze/epics/joins.h"

/* From this time on, a thread works on this story, or on none. */
struct turn {
    int64_t time_ms; /* first, for searching */
    struct member *member;
};

struct turns {
    struct turn *items; /* oldest first */
    size_t count;
    size_t capacity;
};

struct worker {
    struct place place;
    struct roster *roster;
    struct worker *parent;
    const char *branch;
    struct turns assigned; /* by its runs and attempts */
    struct turns worked;   /* by its requests so far */
    bool is_joined;
};

/* Turns must be added oldest first. */
void turns_add(struct arena *arena, struct turns *turns, struct turn turn);

/* What a thread is known to work on at that time, else what the one that started it does. */
struct member *worker_find_story(struct joiner *joiner, const struct worker *worker,
                                 int64_t time_ms);

/* The story of a thread's next request, whose branch may be NULL. */
struct member *worker_find_requester(struct joiner *joiner, const struct worker *worker,
                                     const char *branch, int64_t time_ms);

#endif
