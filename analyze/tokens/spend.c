#include "analyze/tokens/spend.h"

#include <math.h>

#include "base/phrase.h"

#define NANODOLLARS_PER_DOLLAR 1e9

struct spend spend_nothing(void)
{
    return (struct spend){
        .input = UNKNOWN,
        .cache_creation = UNKNOWN,
        .cache_read = UNKNOWN,
        .output = UNKNOWN,
        .nanodollars = NAN,
    };
}

struct spend spend_of(const struct token_counts *tokens, struct charge charge)
{
    return (struct spend){
        .input = tokens->input,
        .cache_creation = known_or(tokens->cache_creation, tokens->cache_creation_1h),
        .cache_read = tokens->cache_read,
        .output = tokens->output,
        .cacheable = is_known(tokens->cache_read) ? token_counts_input(tokens) : 0,
        .nanodollars = round(charge.usd * NANODOLLARS_PER_DOLLAR),
        .unpriced_tokens = charge.unpriced_tokens,
        .unpriced_kinds = charge.unpriced_kinds,
        .lacks_output = !is_known(tokens->output),
    };
}

void spend_add(struct spend *sum, const struct spend *part)
{
    sum->requests += part->requests;
    sum->reported_runs += part->reported_runs;
    sum->reported_costs += part->reported_costs;
    sum->input = sum_known(sum->input, part->input);
    sum->cache_creation = sum_known(sum->cache_creation, part->cache_creation);
    sum->cache_read = sum_known(sum->cache_read, part->cache_read);
    sum->output = sum_known(sum->output, part->output);
    sum->cacheable += part->cacheable;
    if (spend_is_priced(part))
        sum->nanodollars = part->nanodollars + (spend_is_priced(sum) ? sum->nanodollars : 0);
    sum->unpriced_tokens += part->unpriced_tokens;
    sum->unpriced_kinds |= part->unpriced_kinds;
    sum->lacks_output = sum->lacks_output || part->lacks_output;
    sum->lacks_output_cost = sum->lacks_output_cost || part->lacks_output_cost;
}

bool spend_is_empty(const struct spend *spend)
{
    return spend->requests + spend->reported_runs == 0;
}

bool spend_is_priced(const struct spend *spend)
{
    return !isnan(spend->nanodollars);
}

bool spend_cost_is_lower_bound(const struct spend *spend)
{
    return spend->lacks_output_cost || spend->unpriced_tokens > 0;
}

int64_t spend_input(const struct spend *spend)
{
    return sum_known(sum_known(spend->input, spend->cache_creation), spend->cache_read);
}

int64_t spend_tokens(const struct spend *spend)
{
    return sum_known(spend_input(spend), spend->output);
}

double spend_usd(const struct spend *spend)
{
    return spend->nanodollars / NANODOLLARS_PER_DOLLAR;
}

double spend_cache_share(const struct spend *spend)
{
    return spend->cacheable > 0 ? (double)spend->cache_read / (double)spend->cacheable : NAN;
}

static const char *qualify_cost(struct arena *arena, const struct spend *spend, const char *dollars)
{
    if (!spend_is_priced(spend))
        return spend->unpriced_tokens > 0 ? "unpriced" : NULL;
    if (!spend_cost_is_lower_bound(spend))
        return dollars;
    /* "At least less than a cent" would say nothing. */
    return arena_printf(arena, "at least %s", *dollars == '<' ? phrase_dollars(arena, 0) : dollars);
}

const char *spend_describe_cost(struct arena *arena, const struct spend *spend)
{
    return qualify_cost(arena, spend, phrase_dollars(arena, spend_usd(spend)));
}

const char *spend_describe_cost_in_cents(struct arena *arena, const struct spend *spend)
{
    return qualify_cost(arena, spend, phrase_dollars_and_cents(arena, spend_usd(spend)));
}
