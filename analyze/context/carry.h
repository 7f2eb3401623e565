/* What stays in a context is sent again with every request, until the next compaction. */
#ifndef ANALYZE_CONTEXT_CARRY_H
#define ANALYZE_CONTEXT_CARRY_H

#include "analyze/threads/threads.h"

/* Sums over the requests of a window, up to and including one. */
struct running_total {
    int64_t requests; /* within the period, like the next two */
    int64_t unpriced;
    double usd_per_token; /* of a token that all of them carried */
    int64_t dropped;      /* tokens that left the context */
};

/* What one request did with the context that it was sent. */
struct carrier {
    size_t stretch_end; /* the index of the first request after the next compaction */
    double fresh_usd_per_token;
    struct running_total total;
};

/* The requests of a thread that have a seq, and a carrier for each. */
struct window {
    const struct thread *thread;
    struct request *const *requests;
    struct carrier *carriers;
    size_t count;
};

struct windows {
    const struct threads *threads;
    struct window *items; /* in the order of the threads */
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

#define ARRIVAL_UNKNOWN SIZE_MAX

struct windows carry_windows(struct arena *arena, const struct threads *threads);

/* That of the request that made the call; NULL if it is not in the window. */
const struct carrier *carrier_of(const struct window *window, const struct operation *call);

/* The index of the first request that saw the result of a call. */
size_t carry_arrival(const struct window *window, const struct operation *call);

struct burden carry(const struct window *window, size_t arrival, struct result_tokens size);

struct burden burden_none(void);

/* A part of unknown size is left out: the caller counts those. */
void burden_add(struct burden *sum, const struct burden *part);

/* "about 12k" or "12k"; NULL if it is not recorded, like the next. */
const char *burden_tokens(struct arena *arena, const struct burden *burden);
const char *burden_cost(struct arena *arena, const struct burden *burden);

/* "about 3.4M input tokens ($1.70)"; NULL if the requests are not recorded. */
const char *burden_toll(struct arena *arena, const struct burden *burden);

void burden_set_members(json_t *object, const struct burden *burden);

#endif
