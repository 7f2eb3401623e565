/*
 * What recorded conversations would have cost under another policy. The history gives each
 * conversation as steps. The replay prices those again under a policy and a set of assumptions. An
 * experiment chooses a policy on a project's earlier conversations and scores it on the later ones.
 *
 * A stretch of reading is a run of requests that only read, search, diff, test or fetch, with no
 * prompt or compaction between them. Delegations that really happened stay as they were. Quality,
 * waiting, and a cache that expires meanwhile are not modelled.
 */
#ifndef ANALYZE_REPLAY_REPLAY_H
#define ANALYZE_REPLAY_REPLAY_H

#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"

enum {
    USUAL_WINDOW = 200000,
    LARGE_WINDOW = 1000000,
    USUAL_CALL_COST = 1000,
    LEAST_CALLS_TO_TRUST = 20, /* for the cost of a kind of call */
    LEAST_CONVERSATIONS = 48   /* for a verdict: their last two fifths are 20 */
};

/* The history. */

/* A request whose context is recorded. */
struct step {
    const struct request *request;
    const struct compaction *compaction; /* the one just before it, or NULL */
    int64_t growth;                      /* of the context, up to the next request */
    int64_t edited_reads;                /* tokens read from files that are edited later */
    int64_t other_reads;
    /* Copied from the request, since a replay would spend most of its time fetching them. */
    int64_t output;
    uint16_t calls[CALL_KIND_COUNT];
    bool is_cold; /* it found little of its context in the cache */
    bool only_reads;
};

/* A subagent has the same shape. */
struct conversation {
    const struct thread *thread;
    int64_t start_ms;
    ARRAY(struct step) steps;
    int64_t peak;
    ARRAY(int64_t) restarts; /* the context after each automatic compaction */
    int64_t window;          /* set by conversations_settle, like the next and the steps' reads */
    int64_t compacts_at;
};

struct conversations {
    struct conversation *items;
    size_t count;
    size_t capacity;
};

/* A conversation counts for a period wholly or not at all, by this time. It may be UNKNOWN. */
int64_t conversation_start_ms(const struct thread *thread);

/* It has no steps if no context is recorded. */
struct conversation conversation_of(struct arena *arena, const struct thread *thread);

/* Leaves out one without steps. */
void conversations_add(struct arena *arena, struct conversations *all, const struct thread *thread);

/* Puts a project's conversations in order of time, ready for a replay. */
void conversations_settle(struct arena *arena, struct conversations *all);

/* The smallest usual window that holds the context, which may be UNKNOWN. */
static inline int64_t window_holding(int64_t context)
{
    return context > USUAL_WINDOW ? LARGE_WINDOW : USUAL_WINDOW;
}

/* The replay of one conversation. */

/* Costs are in uncached input tokens of the parent's model; these weigh the other kinds. */
struct weights {
    double cache_read;
    double cache_write;
    double output;
};

struct assumptions {
    struct weights weights;
    double answer; /* tokens that a subagent hands back */
    double prompt;
    double start_up;      /* a subagent's first context */
    double child_growth;  /* what it reads, relative to what the parent read */
    double edited_reread; /* the share that the parent reads again of files that it edits */
    double other_reread;
    double summary; /* tokens that a compaction writes */
    double restart; /* the context after one that a policy's window brings about */
    int64_t call_costs[CALL_KIND_COUNT]; /* what a policy expects a call to add */
};

/* It delegates as soon as any of its parts says so. It sees the past and the next calls' kinds. */
struct policy {
    int64_t tokens; /* of a stretch of reading; may be UNKNOWN, like the next */
    int64_t calls;
    const struct delegation_rule *gate;  /* may be NULL */
    const struct named_cost *gate_costs; /* by cost_key */
    int64_t window; /* the context from which it compacts, besides as recorded; 0 for the model's */
};

extern const struct policy policy_never;

struct outcome {
    double parent_cost;
    double child_cost; /* at the parent's price */
    double peak;
    int64_t delegations;
    int64_t compactions; /* automatic ones */
};

/* The weights of Claude 4 models, and usual sizes, for whatever history does not tell. */
struct assumptions assumptions_usual(void);

struct outcome replay(const struct conversation *conversation, const struct policy *policy,
                      const struct assumptions *assumed);

/* With the subagent's price relative to the parent's. */
static inline double outcome_cost(const struct outcome *outcome, double child_price)
{
    return outcome->parent_cost + child_price * outcome->child_cost;
}

/* Experiments on a project. */

/* A policy, replayed on every conversation. */
struct trial {
    struct policy policy;
    struct outcome *outcomes;
    struct outcome choosing; /* the sums of each part */
    struct outcome scoring;
    struct outcome whole;
};

struct experiment {
    struct arena *arena;
    const struct conversations *conversations;
    size_t choosing; /* the number of conversations in each part */
    size_t scoring;
    const char *model;       /* that most requests used; NULL if it has no price */
    double usd_per_token;    /* of its uncached input; NAN without a price */
    const char *cheap_model; /* NULL if its price is only assumed */
    double cheap_price;      /* relative to the parent's */
    struct assumptions assumed;
    const struct trial *never;
};

/* The cost of one trial against another's on the scoring part, as a fraction. */
struct change_in_cost {
    double estimate;
    struct interval interval; /* 95% */
};

enum verdict {
    VERDICT_TOO_LITTLE_DATA,
    VERDICT_KEEP,
    VERDICT_CHANGE
};

/* As in the metrics. */
const char *verdict_word(enum verdict verdict);

struct choice {
    const struct trial *trial;
    struct change_in_cost change; /* against the current rule */
    enum verdict verdict;
};

/* It takes a conversation. The cheap model may be NULL, for the usual one of the same maker. */
struct experiment experiment_new(struct arena *arena, const struct price_book *prices,
                                 const struct conversations *conversations,
                                 const char *cheap_model);

/* Only from the choosing part and its subagents, so that the score owes nothing to hindsight. */
void experiment_learn_sizes(struct experiment *experiment, const struct thread_list *threads);

const struct trial *experiment_try(const struct experiment *experiment, struct policy policy);

struct change_in_cost experiment_compare(const struct experiment *experiment,
                                         const struct trial *trial, const struct trial *against,
                                         double child_price);

/* The chance of so clear a saving, if the policy saved nothing. */
double change_saving_p(struct change_in_cost change);

#endif
