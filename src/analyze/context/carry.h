/* What stays in a context is sent again with every request, until the next compaction. */
#ifndef ANALYZE_CONTEXT_CARRY_H
#define ANALYZE_CONTEXT_CARRY_H

#include "analyze/context/windows.h"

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

/* Call it once, when the requests are in order. */
void carry_prepare(struct window *window);

/* The index of the first request that saw the result of a call. */
size_t carry_arrival(const struct window_result *result);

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
