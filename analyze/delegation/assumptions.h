/* The replay's assumptions, as far as history and the price table tell them. */
#ifndef ANALYZE_DELEGATION_ASSUMPTIONS_H
#define ANALYZE_DELEGATION_ASSUMPTIONS_H

#include "analyze/delegation/replay.h"

enum {
    LEAST_CALLS_TO_TRUST = 20 /* for the cost of a kind of call */
};

struct pricing {
    const char *model; /* that most requests used; NULL if it has no price */
    struct weights weights;
    double usd_per_token;    /* of uncached input; NAN without a price */
    const char *cheap_model; /* NULL if its price is only assumed */
    double cheap_price;      /* relative to the parent's */
};

/* The cheap model may be NULL, for the usual one of the same maker. */
struct pricing pricing_of(struct history *history, const struct project *project,
                          const char *cheap_model);

/* From the first so many conversations, and their subagents. */
struct assumptions assumptions_learn(const struct project *project, size_t conversations,
                                     struct weights weights);

/* One assumption changed, to show how far the result rests on it. */
struct variation {
    const char *name;
    size_t member; /* the offset of a double in the assumptions */
    double factor;
};

extern const struct variation variations[];
extern const size_t variation_count;

struct assumptions assumptions_vary(const struct assumptions *assumed,
                                    const struct variation *variation);

#endif
