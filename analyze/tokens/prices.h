/*
 * The view `price` in memory, for what a request cost, or a context that a replay imagines. The
 * view `spending` gives a request the same cost, but takes too long for a walk through all of them.
 */
#ifndef ANALYZE_TOKENS_PRICES_H
#define ANALYZE_TOKENS_PRICES_H

#include "analyze/analysis.h"

/* As a request or a run records them. Each may be UNKNOWN. */
struct token_counts {
    int64_t input;
    int64_t cache_creation;
    int64_t cache_creation_1h; /* a part of cache_creation */
    int64_t cache_read;
    int64_t output;
};

/* A row of the view. An UNKNOWN bound is open. */
struct price_tier {
    const char *id;
    struct price price;
    int64_t until_ms;
    int64_t context_up_to;
    bool is_fast;
    bool is_listed;
    bool is_configured;
};

struct model_prices {
    const char *name;               /* normalised; NULL where the model is not recorded */
    ARRAY(struct price_tier) tiers; /* by time, then by context */
    struct model_prices *fast;      /* the same model in fast mode; may be NULL */
    bool is_listed;
    bool is_configured;
};

struct price_book {
    struct map by_id;
};

struct charge {
    double usd; /* of the tokens that have a price; NAN if none has */
    int64_t unpriced_tokens;
    int64_t unpriced_kinds; /* a bit for each, from input (1) to output (16) */
};

/* Fills a zeroed book with the models that the facts, the settings or the price list name. */
int price_book_load(const struct analysis *analysis, struct price_book *book, struct error *err);

/* Never NULL: any other id, and NULL, give a model without a name or prices. */
const struct model_prices *price_book_find(const struct price_book *book, const char *id);

/* Never NULL. An UNKNOWN time gives the newest prices, an UNKNOWN context the lowest tier. */
const struct price *model_price_at(const struct model_prices *model, int64_t time_ms,
                                   int64_t context_tokens);

/* For an estimate: where the cache has no price of its own, its tokens cost what input does. */
double price_or_input(const struct price *price, double cache_price);

/* Cache writes count as kept for five minutes unless they are recorded as kept for an hour. */
struct charge price_charge(const struct price *price, const struct token_counts *tokens);

/* All input, cached or not: for a request, its context. UNKNOWN if none is recorded. */
int64_t token_counts_input(const struct token_counts *tokens);

#endif
