/* Sums of tokens and money. */
#ifndef ANALYZE_TOKENS_SPEND_H
#define ANALYZE_TOKENS_SPEND_H

#include "analyze/tokens/prices.h"

/* Start from spend_nothing(): a sum stays UNKNOWN or NAN until a part of it is recorded. */
struct spend {
    int64_t requests;
    int64_t reported_runs;  /* runs that stand in for their missing requests */
    int64_t reported_costs; /* those of them that gave their own cost */
    int64_t input;
    int64_t cache_creation;
    int64_t cache_read;
    int64_t output;
    int64_t cacheable;  /* all input of those that record their cache reads */
    double nanodollars; /* whole numbers, so that the order of adding cannot change a sum */
    int64_t unpriced_tokens;
    int64_t unpriced_kinds; /* as in the view `spending` */
    bool lacks_output;      /* some output count is not final, or not recorded */
    bool lacks_output_cost; /* and no reported cost makes up for that */
};

struct spend spend_nothing(void);

/* Of one request or run, before it is counted as either. */
struct spend spend_of(const struct token_counts *tokens, struct charge charge);
void spend_add(struct spend *sum, const struct spend *part);

bool spend_is_empty(const struct spend *spend);
bool spend_is_priced(const struct spend *spend);
bool spend_cost_is_lower_bound(const struct spend *spend);

/* These give UNKNOWN or NAN where nothing is recorded or priced. */
int64_t spend_input(const struct spend *spend);
int64_t spend_tokens(const struct spend *spend);
double spend_usd(const struct spend *spend);
double spend_cache_share(const struct spend *spend);

/* "$5.20", "at least $5.20" or "unpriced"; NULL if nothing is recorded. */
const char *spend_describe_cost(struct arena *arena, const struct spend *spend);
const char *spend_describe_cost_in_cents(struct arena *arena, const struct spend *spend);

#endif
