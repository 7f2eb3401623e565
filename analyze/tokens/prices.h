/* What tokens cost: the built-in list prices, with the config's laid over them. */
#ifndef ANALYZE_TOKENS_PRICES_H
#define ANALYZE_TOKENS_PRICES_H

#include "base/map.h"
#include "model/settings.h"
#include "schema/query.h"

/* The kinds that have a price each. No token is of two kinds. */
enum token_kind {
    TOKENS_INPUT,
    TOKENS_CACHE_WRITE_5M,
    TOKENS_CACHE_WRITE_1H,
    TOKENS_CACHE_READ,
    TOKENS_OUTPUT,
    TOKEN_KIND_COUNT
};

/* As a request or a run records them. Each may be UNKNOWN. */
struct token_counts {
    int64_t input;
    int64_t cache_creation;
    int64_t cache_creation_1h; /* a part of cache_creation */
    int64_t cache_read;
    int64_t output;
};

struct listed_price {
    struct price price;
    int64_t context_over; /* it holds for requests with a larger context; 0 for all */
    const char *from;     /* the day in UTC on which it took effect; NULL from the release */
};

extern const struct listed_price price_list[];
extern const size_t price_list_count;
extern const char price_list_date[];

struct price_tier {
    struct price price;
    int64_t context_over;
    int64_t from_ms; /* UNKNOWN from the release */
};

struct model_prices {
    const char *name; /* normalised; NULL where the model is not recorded */
    bool is_listed;
    bool is_configured;
    ARRAY(struct price_tier) tiers; /* never empty: an unknown model has one without prices */
};

/* Set the first two members and leave the rest zeroed. */
struct price_book {
    struct arena *arena;
    const struct settings *settings;
    struct map by_id;
    struct model_prices *unrecorded;
};

struct charge {
    double usd; /* of the tokens that have a price; NAN if none has */
    int64_t unpriced_tokens;
    unsigned unpriced_kinds; /* a bit for each token_kind among those */
};

/* The id without what clouds and releases add to it: a region, a date, a version, "[1m]". */
const char *model_normalise(struct arena *arena, const char *id);

/* Never NULL, and cheap for an id that was seen before. The id may be NULL, and is copied. */
const struct model_prices *price_book_find(struct price_book *book, const char *id);

/* Never NULL. An UNKNOWN time gives the newest prices, an UNKNOWN context the lowest tier. */
const struct price *model_price_at(const struct model_prices *model, int64_t time_ms,
                                   int64_t context_tokens);

/* For an estimate: where the cache has no price of its own, its tokens cost what input does. */
double price_or_input(const struct price *price, double cache_price);

/* Cache writes count as kept for five minutes unless they are recorded as kept for an hour. */
struct charge price_charge(const struct price *price, const struct token_counts *tokens);

/* The columns of a request or a run that token_counts_take reads. */
#define TOKEN_COLUMNS                                                                    \
    "input_tokens, cache_creation_tokens, cache_creation_1h_tokens, cache_read_tokens, " \
    "output_tokens"

struct token_counts token_counts_take(struct query *query);

/* All input, cached or not: for a request, its context. UNKNOWN if none is recorded. */
int64_t token_counts_input(const struct token_counts *tokens);

/* The kind's key under a model of `prices.models`. */
const char *token_kind_key(enum token_kind kind);

#endif
