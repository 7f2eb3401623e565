/* Each thread with its requests, operations and compactions, for the analyzers that walk them. */
#ifndef ANALYZE_THREADS_THREADS_H
#define ANALYZE_THREADS_THREADS_H

#include "analyze/analysis.h"
#include "analyze/policy/delegation.h"
#include "analyze/tokens/prices.h"
#include "analyze/tokens/result_tokens.h"

/* Any count may be UNKNOWN, and any text NULL. Text lives in the results' arena. */

/* Or a run that stands in for missing requests. */
struct request {
    const struct thread *thread;   /* may be NULL */
    const struct operation *calls; /* that it made, linked by `next` */
    const struct model_prices *model;
    const struct model_prices *billed; /* the same, at the speed that it ran at */
    const char *run;                   /* its id if it is one, else NULL */
    const char *project;
    const char *branch;
    int64_t seq;
    int64_t time_ms;
    struct token_counts tokens;
    struct charge charge;
    int64_t context;
    uint32_t index; /* in its thread */
    bool is_dated;  /* its time is more than a file's mtime */
    bool is_covered;
    bool is_prompted;
    bool is_aside;
    bool lacks_output; /* the count is not final, or not recorded */
    bool is_reported;  /* a run gave its own cost */
};

struct requests {
    struct request **items;
    size_t count;
    size_t capacity;
};

/* What an operation that starts a subagent records besides. */
struct handover {
    const struct thread *child; /* may be NULL */
    int64_t prompt_tokens;      /* estimated where need be */
    int64_t prompt_bytes;
    bool is_background;
};

struct operation {
    const struct thread *thread; /* may be NULL, like the next two */
    const struct request *request;
    const struct operation *next;
    struct handover *handover; /* NULL unless it delegates */
    const char *project;
    const char *kind_name;
    const char *target;
    const char *file;
    int64_t line;
    int64_t time_ms; /* its own, else its request's; never a file's mtime */
    struct result_size size;
    int64_t tokens; /* of the result, estimated where need be */
    int64_t lines;
    enum call_kind kind;
    bool has_failed;
    bool is_unfiltered;
    bool is_covered;
};

struct operations {
    struct operation **items;
    size_t count;
    size_t capacity;
};

struct compaction {
    int64_t seq; /* of the next request */
    int64_t tokens_before;
    int64_t line;
    bool is_manual;
};

/* Also one that is only named by other facts. */
struct thread {
    struct place place;
    size_t index;                /* among all threads */
    const struct thread *parent; /* may be NULL */
    const char *origin;
    const char *branch;
    const char *agent;
    const char *agent_version;
    const char *agent_type;
    bool is_recorded; /* by a fact of its own */
    bool is_subagent;
    bool is_headless;
    int64_t context_window;
    int64_t answer_bytes;
    struct requests requests;     /* by seq, those without one first */
    struct operations operations; /* in the order of their requests */
    ARRAY(struct compaction) compactions;
};

struct thread_list {
    struct thread **items;
    size_t count;
    size_t capacity;
};

struct threads {
    struct arena arena;
    struct thread_list all;    /* by id */
    struct operations unowned; /* those that name no thread */
    struct requests spending;  /* all requests and runs that cost something, thread by thread */
    struct map by_id;
    struct map requests_by_id;
    struct token_ratios ratios;
    struct price_book prices;
};

/* Those of the project, from all times, loaded on the first call. NULL on failure. */
const struct threads *threads_get(struct analysis *analysis, struct error *err);
void threads_free(struct threads *threads);

/* NULL if there is none with this id. */
const struct thread *threads_find(const struct threads *threads, const char *id);

/* The conversation that it descends from, or itself. */
const struct thread *thread_session(const struct thread *thread);

/* A size in tokens, by the model that made the call. */
struct result_tokens threads_tokens(const struct threads *threads, const struct operation *call,
                                    struct result_size size);

/* UNKNOWN for a file's mtime, which can place a request in the period but is no date. */
int64_t request_date_ms(const struct request *request);

const struct price *request_price(const struct request *request);

/* The request that made the call, if it has a place among those of the call's thread; or NULL. */
const struct request *operation_caller(const struct operation *call);

/* NULL if the model is not recorded. */
const char *operation_model(const struct operation *call);

#endif
