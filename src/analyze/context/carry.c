#include "analyze/context/carry.h"

#include <math.h>

#include "base/member.h"
#include "base/phrase.h"

static double usd_per_token(const struct window_request *request, const struct token_counts *tokens)
{
    const struct price *price = model_price_at(request->model, request->time_ms, request->context);
    const struct charge charge = price_charge(price, tokens);

    return charge.unpriced_tokens > 0 ? NAN : charge.usd / (double)token_counts_input(tokens);
}

/* Where the cache had expired, old tokens cost as much as new ones. */
static void set_prices(struct window_request *request, int64_t context_before)
{
    const struct token_counts cached = { .cache_read = 1 };
    struct token_counts fresh = request->tokens;
    const bool hits_cache = request->tokens.cache_read > larger(context_before, 0) / 2;

    fresh.cache_read = 0;
    request->fresh_usd_per_token =
        usd_per_token(request, token_counts_input(&fresh) > 0 ? &fresh : &request->tokens);
    request->kept_usd_per_token =
        hits_cache ? usd_per_token(request, &cached) : request->fresh_usd_per_token;
}

static int64_t tokens_dropped(const struct window_request *before,
                              const struct window_request *after)
{
    if (before->context <= 0 || after->context <= 0)
        return 0;
    return larger(before->context - after->context, 0);
}

/* A context that halves was cleared or wound back, even if no compaction is recorded. */
static bool is_compacted_between(const struct window *window, const struct window_request *before,
                                 const struct window_request *after)
{
    for (size_t i = 0; i < window->compactions.count; i++) {
        const int64_t seq = window->compactions.items[i];

        if (seq > before->seq && seq <= after->seq)
            return true;
    }
    return tokens_dropped(before, after) > larger(after->context, 0);
}

static void add_to_total(struct running_total *total, const struct window_request *request)
{
    if (!request->is_covered)
        return;
    total->requests++;
    if (isnan(request->kept_usd_per_token))
        total->unpriced++;
    else
        total->usd_per_token += request->kept_usd_per_token;
}

void carry_prepare(struct window *window)
{
    struct window_request *const *requests = window->requests.items;
    struct running_total total = { 0 };
    size_t end = window->requests.count;

    for (size_t i = 0; i < window->requests.count; i++) {
        set_prices(requests[i], i > 0 ? requests[i - 1]->context : 0);
        add_to_total(&total, requests[i]);
        total.dropped += i > 0 ? tokens_dropped(requests[i - 1], requests[i]) : 0;
        requests[i]->index = i;
        requests[i]->total = total;
    }
    for (size_t i = window->requests.count; i-- > 0;) {
        requests[i]->stretch_end = end;
        if (i > 0 && is_compacted_between(window, requests[i - 1], requests[i]))
            end = i;
    }
}

size_t carry_arrival(const struct window_result *result)
{
    return result->request ? result->request->index + 1 : ARRIVAL_UNKNOWN;
}

struct burden burden_none(void)
{
    return (struct burden){ UNKNOWN, UNKNOWN, UNKNOWN, NAN, false, false };
}

struct burden carry(const struct window *window, size_t arrival, struct result_tokens size)
{
    struct burden burden = burden_none();

    burden.tokens = size.tokens;
    burden.is_estimate = size.basis != RESULT_MEASURED;
    if (arrival == ARRIVAL_UNKNOWN || !is_known(size.tokens))
        return burden;
    /* It came after the request before it, and so belongs to that one's stretch. */
    const size_t end = window->requests.items[arrival - 1]->stretch_end;

    burden.requests = 0;
    burden.usd = 0;
    if (arrival < end) {
        const struct window_request *first = window->requests.items[arrival];
        const struct running_total *last = &window->requests.items[end - 1]->total;
        const double first_usd = first->is_covered ? first->fresh_usd_per_token : 0;
        const double later_usd = last->usd_per_token - first->total.usd_per_token;

        burden.requests = last->requests - first->total.requests + first->is_covered;
        burden.usd = last->unpriced > first->total.unpriced
                         ? NAN
                         : (first_usd + later_usd) * (double)size.tokens;
    }
    burden.carried = size.tokens * burden.requests;
    return burden;
}

void burden_add(struct burden *sum, const struct burden *part)
{
    if (!is_known(part->tokens))
        return;
    sum->tokens = sum_known(sum->tokens, part->tokens);
    sum->requests = larger(sum->requests, part->requests);
    sum->carried = sum_known(sum->carried, part->carried);
    sum->is_estimate = sum->is_estimate || part->is_estimate;
    sum->is_partial = sum->is_partial || part->is_partial || isnan(part->usd);
    if (!isnan(part->usd))
        sum->usd = isnan(sum->usd) ? part->usd : sum->usd + part->usd;
}

const char *burden_tokens(struct arena *arena, const struct burden *burden)
{
    if (!is_known(burden->tokens))
        return NULL;
    return arena_printf(arena, "%s%s", burden->is_estimate ? "about " : "",
                        phrase_magnitude(arena, burden->tokens));
}

const char *burden_cost(struct arena *arena, const struct burden *burden)
{
    if (isnan(burden->usd))
        return NULL;
    return arena_printf(arena, "%s%s", burden->is_partial ? "at least " : "",
                        phrase_dollars(arena, burden->usd));
}

const char *burden_toll(struct arena *arena, const struct burden *burden)
{
    const char *cost = burden_cost(arena, burden);

    if (!is_known(burden->carried))
        return NULL;
    return arena_printf(arena, "about %s input tokens%s", phrase_magnitude(arena, burden->carried),
                        cost ? arena_printf(arena, " (%s)", cost) : "");
}

void burden_set_members(json_t *object, const struct burden *burden)
{
    member_set_integer(object, "tokens", burden->tokens);
    member_set_flag(object, "estimated", is_known(burden->tokens) ? burden->is_estimate : UNKNOWN);
    member_set_integer(object, "requests", burden->requests);
    member_set_integer(object, "carried_tokens", burden->carried);
    member_set_real(object, "cost_usd", burden->usd);
    member_set_flag(object, "cost_is_lower_bound", burden->is_partial);
}
