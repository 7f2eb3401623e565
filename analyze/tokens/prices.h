/*
 * The view `price` in memory, for what tokens would cost: a part of a request, or a context that a
 * replay imagines. What was spent is in the view `spending`.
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
};

struct model_prices {
    const char *name;               /* normalised; NULL where the model is not recorded */
    ARRAY(struct price_tier) tiers; /* by time, then by context */
};

struct price_book {
    struct map by_id;
};

struct charge {
    double usd; /* of the tokens that have a price; NAN if none has */
    int64_t unpriced_tokens;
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
