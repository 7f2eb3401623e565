/* Each project's conversations, request by request, as the replay needs them. */
#ifndef ANALYZE_DELEGATION_HISTORY_H
#define ANALYZE_DELEGATION_HISTORY_H

#include "analyze/analysis.h"
#include "analyze/prices.h"
#include "analyze/result_tokens.h"
#include "analyze/rules/delegation.h"

enum {
    USUAL_WINDOW = 200000,
    LARGE_WINDOW = 1000000
};

/* What a call that starts a subagent records besides. Each count may be UNKNOWN. */
struct handover {
    const struct conversation *child; /* NULL if its requests are not recorded */
    int64_t prompt_tokens;
    int64_t prompt_bytes;

    int64_t line;
    bool is_background;
};

struct target {
    const struct step *edited_in; /* scratch of steps_derive */
};

struct call {
    struct call *next; /* of the same step */
    const char *model;
    struct target *target;     /* NULL if it names no file */
    struct handover *handover; /* NULL unless it delegates */
    struct result_size size;   /* once loaded, its tokens are estimated where need be */
    int64_t lines;
    enum call_kind kind;
    bool has_failed;
    bool is_unfiltered;
};

struct compaction {
    int64_t seq; /* of the next request */
    int64_t tokens_before;
    int64_t line;
    bool is_manual;
};

/* One request, and the calls that it made. */
struct step {
    int64_t seq;
    int64_t time_ms;
    const struct model_prices *model;
    struct token_counts tokens;
    int64_t context;
    struct call *calls;
    bool is_prompted;

    /* Set by steps_derive. */
    bool is_cold; /* it found little of its context in the cache */
    bool only_reads;
    const struct compaction *compaction; /* the one just before it, or NULL */
    int64_t growth;                      /* of the context, up to the next request */
    int64_t edited_reads;                /* tokens read from files that are edited later */
    int64_t other_reads;
};

/* A thread: a subagent has the same shape. */
struct conversation {
    struct place place;
    struct project *project;
    const struct conversation *parent;
    const char *agent_type;
    bool is_subagent;
    bool is_covered;
    int64_t recorded_window;
    ARRAY(struct step *) steps;
    ARRAY(struct compaction) compactions;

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
    ARRAY(struct call *) calls;
};

struct history {
    struct arena arena;
    struct price_book prices;
    ARRAY(struct project *) projects;
};

/* What began between --since and --until. Free the history's arena afterwards, failure or not. */
int history_load(const struct analysis *analysis, struct history *history, struct error *err);

/* Adds it if there is none of that name. */
struct project *history_project(struct history *history, const char *name);

/* Puts each thread's steps in order, and works out what they do not record themselves. */
void steps_derive(struct arena *arena, struct project *project);

#endif
