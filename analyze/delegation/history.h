/* Each project's conversations, step by step, as the replay needs them. */
#ifndef ANALYZE_DELEGATION_HISTORY_H
#define ANALYZE_DELEGATION_HISTORY_H

#include "analyze/threads/threads.h"

enum {
    USUAL_WINDOW = 200000,
    LARGE_WINDOW = 1000000
};

/* A request whose context is recorded. The rest is set by steps_derive. */
struct step {
    const struct request *request;
    const struct compaction *compaction; /* the one just before it, or NULL */
    int64_t growth;                      /* of the context, up to the next request */
    int64_t edited_reads;                /* tokens read from files that are edited later */
    int64_t other_reads;
    bool is_cold; /* it found little of its context in the cache */
    bool only_reads;
};

static inline int64_t step_output(const struct step *step)
{
    return known_or(step->request->tokens.output, 0);
}

/* A subagent has the same shape. */
struct conversation {
    const struct thread *thread;
    int64_t start_ms;
    ARRAY(struct step *) steps; /* none unless it began in the period */

    /* Set by steps_derive. */
    int64_t peak;
    int64_t window;
    int64_t compacts_at;
    ARRAY(int64_t) restarts; /* the context after each automatic compaction */
};

struct conversations {
    struct conversation **items;
    size_t count;
    size_t capacity;
};

struct project {
    const char *name;
    struct conversations conversations; /* by time; each has a step */
    struct conversations subagents;
    ARRAY(const struct operation *) calls;
};

struct history {
    struct arena arena;
    struct price_book prices;
    struct conversation *by_thread; /* by the thread's index */
    ARRAY(struct project *) projects;
};

/* What began between --since and --until. Free the history's arena afterwards. */
void history_gather(const struct analysis *analysis, const struct threads *threads,
                    struct history *history);

/* Adds it if there is none of that name. */
struct project *history_project(struct history *history, const char *name);

/* The subagent that was started; NULL if its requests are not recorded. */
const struct conversation *history_child(const struct history *history,
                                         const struct handover *handover);

/* Puts the conversations in order, and works out what their steps do not record themselves. */
void steps_derive(struct arena *arena, struct project *project);

#endif
