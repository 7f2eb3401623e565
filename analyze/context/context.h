/*
 * The context analyzer says what fills an agent's context. Whatever enters a context is sent again
 * with every request until the next compaction, so a size times those requests is its burden
 * (carry.c). That weighs the answers of subagents (answers.c), files that are read again
 * (rereads.c) and the largest results. What is there from the start is measured at each
 * conversation's first request, and in the repository's instruction files (instructions.c).
 */
#ifndef ANALYZE_CONTEXT_CONTEXT_H
#define ANALYZE_CONTEXT_CONTEXT_H

#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"
#include "model/dataset.h"

/* A smaller saving is not worth a change of habit. */
#define SLIGHT_USD 5.0

enum {
    MOST_ROWS = 10,
    MOST_EVIDENCE = 5
};

/* What one request did with the context that it was sent, and sums over all up to it. */
struct carrier {
    size_t stretch_end; /* the index of the first request after the next compaction */
    double fresh_usd_per_token;
    int64_t requests; /* within the period, like the next two */
    int64_t unpriced;
    double usd_per_token; /* of a token that all of them carried */
    int64_t dropped;      /* tokens that left the context */
};

/* The requests of a thread that have a seq, and a carrier for each. */
struct window {
    const struct thread *thread;
    struct request *const *requests;
    struct carrier *carriers;
    size_t count;
};

/* Some tokens in a context, and what came of them. Each may be UNKNOWN or NAN. */
struct burden {
    int64_t tokens;
    int64_t requests; /* that carried them; in a sum, the most */
    int64_t carried;  /* tokens times requests */
    double usd;
    bool is_estimate; /* the tokens were not all measured */
    bool is_partial;  /* a sum whose cost leaves some parts out */
};

#define NO_BURDEN ((struct burden){ UNKNOWN, UNKNOWN, UNKNOWN, NAN })
#define ARRIVAL_UNKNOWN SIZE_MAX

/* Each part adds its blocks, its metrics, its findings and a sentence of the conclusion. */
struct context_report {
    struct analysis *analysis;
    struct arena *arena; /* the analysis' own */
    struct arena *scratch;
    const struct threads *threads;
    ARRAY(struct window) windows; /* one for each thread */
    struct section *section;
    json_t *metrics;
    struct strings conclusion;
};

struct window window_of(struct arena *arena, const struct thread *thread);

/* The index of the first request that saw the result of a call. */
size_t carry_arrival(const struct window *window, const struct operation *call);

struct burden carry(const struct window *window, size_t arrival, struct result_tokens size);
struct burden carry_result(const struct window *window, const struct operation *call);

/* A part of unknown size is left out: the caller counts those. */
void burden_add(struct burden *sum, const struct burden *part);

/* "about 12k" or "12k"; NULL if it is not recorded. */
const char *burden_tokens(struct arena *arena, const struct burden *burden);

/* "about 3.4M input tokens ($1.70)". The requests must be recorded. */
const char *burden_carried(struct arena *arena, const struct burden *burden);

void row_burden(struct row *row, const struct burden *burden);
void row_thread(struct row *row, const struct analysis *analysis, const struct thread *thread);

void context_report_answers(struct context_report *report);
void context_report_rereads(struct context_report *report);
void context_report_instructions(struct context_report *report);

#endif
