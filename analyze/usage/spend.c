/* Sums of tokens and money. */
#include <math.h>

#include "analyze/usage/usage.h"
#include "base/phrase.h"

#define NANODOLLARS_PER_DOLLAR 1e9

const struct spend spend_nothing = {
    .input = UNKNOWN,
    .cache_creation = UNKNOWN,
    .cache_read = UNKNOWN,
    .output = UNKNOWN,
    .nanodollars = NAN,
};

static void spend_add(struct spend *sum, const struct spend *part)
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

void spend_add_request(struct spend *sum, const struct request *request)
{
    const struct token_counts *tokens = &request->tokens;
    const struct spend part = {
        .requests = !request->run,
        .reported_runs = request->run != NULL,
        .reported_costs = request->is_reported,
        .input = tokens->input,
        .cache_creation = known_or(tokens->cache_creation, tokens->cache_creation_1h),
        .cache_read = tokens->cache_read,
        .output = tokens->output,
        .cacheable = is_known(tokens->cache_read) ? token_counts_input(tokens) : 0,
        .nanodollars = round(request->charge.usd * NANODOLLARS_PER_DOLLAR),
        .unpriced_tokens = request->charge.unpriced_tokens,
        .unpriced_kinds = request->charge.unpriced_kinds,
        .lacks_output = request->lacks_output,
        .lacks_output_cost = request->lacks_output && !request->is_reported,
    };

    spend_add(sum, &part);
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

const char *spend_describe_cost(struct arena *arena, const struct spend *spend,
                                const char *(*word)(struct arena *, double))
{
    const char *dollars = word(arena, spend_usd(spend));

    if (!spend_is_priced(spend))
        return spend->unpriced_tokens > 0 ? "unpriced" : NULL;
    if (!spend_cost_is_lower_bound(spend))
        return dollars;
    /* "At least less than a cent" would say nothing. */
    return arena_printf(arena, "at least %s", *dollars == '<' ? phrase_dollars(arena, 0) : dollars);
}

const char *origin_name(enum origin origin)
{
    static const char *const names[ORIGIN_COUNT] = { "interactive", "headless", "subagent", NULL };

    return names[origin];
}

struct group group_empty(const char *project, const char *name)
{
    struct group group = { name, project, spend_nothing };

    for (size_t origin = 0; origin < ORIGIN_COUNT; origin++)
        group.by_origin[origin] = spend_nothing;
    return group;
}

void group_add(struct group *group, enum origin origin, const struct spend *part)
{
    spend_add(&group->all, part);
    spend_add(&group->by_origin[origin], part);
}
