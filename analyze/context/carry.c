/* What a context carries from request to request, what that costs, and the words for it. */
#include <math.h>

#include "analyze/context/context.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LONGEST_WHOLE_ID = 20,
    SHORT_ID_LENGTH = 8
};

static double usd_per_token(const struct request *request, const struct token_counts *tokens)
{
    const struct price *price =
        model_price_at(request->model, request_date_ms(request), request->context);
    const struct charge charge = price_charge(price, tokens);

    return charge.unpriced_tokens > 0 ? NAN : charge.usd / (double)token_counts_input(tokens);
}

/* What new input cost in the request: all that it did not read from the cache. */
static double fresh_usd_per_token(const struct request *request)
{
    struct token_counts all = request->tokens;

    all.output = UNKNOWN;
    struct token_counts fresh = all;

    fresh.cache_read = 0;
    return usd_per_token(request, token_counts_input(&fresh) > 0 ? &fresh : &all);
}

/* Where the cache had expired, old tokens cost as much as new ones. */
static double kept_usd_per_token(const struct request *request, int64_t context_before)
{
    const struct token_counts cached = { .cache_read = 1 };
    const bool hits_cache = request->tokens.cache_read > larger(context_before, 0) / 2;

    return hits_cache ? usd_per_token(request, &cached) : fresh_usd_per_token(request);
}

static int64_t tokens_dropped(const struct request *before, const struct request *after)
{
    if (before->context <= 0 || after->context <= 0)
        return 0;
    return larger(before->context - after->context, 0);
}

/* A context that halves was cleared or wound back, even if no compaction is recorded. */
static bool is_compacted_between(const struct thread *thread, const struct request *before,
                                 const struct request *after)
{
    for (size_t i = 0; i < thread->compactions.count; i++) {
        const int64_t seq = thread->compactions.items[i].seq;

        if (seq > before->seq && seq <= after->seq)
            return true;
    }
    return tokens_dropped(before, after) > larger(after->context, 0);
}

static void add_to_total(struct running_total *total, const struct request *request,
                         int64_t context_before)
{
    if (!request->is_covered)
        return;
    const double usd = kept_usd_per_token(request, context_before);

    total->requests++;
    if (isnan(usd))
        total->unpriced++;
    else
        total->usd_per_token += usd;
}

static void set_carriers(const struct window *window)
{
    struct request *const *requests = window->requests;
    struct running_total total = { 0 };
    size_t end = window->count;

    for (size_t i = 0; i < window->count; i++) {
        add_to_total(&total, requests[i], i > 0 ? requests[i - 1]->context : 0);
        total.dropped += i > 0 ? tokens_dropped(requests[i - 1], requests[i]) : 0;
        window->carriers[i].fresh_usd_per_token = fresh_usd_per_token(requests[i]);
        window->carriers[i].total = total;
    }
    for (size_t i = window->count; i-- > 0;) {
        window->carriers[i].stretch_end = end;
        if (i > 0 && is_compacted_between(window->thread, requests[i - 1], requests[i]))
            end = i;
    }
}

struct window window_of(struct arena *arena, const struct thread *thread)
{
    struct window window = { thread, thread->requests.items, NULL, thread->requests.count };

    while (window.count > 0 && !is_known(window.requests[0]->seq)) {
        window.requests++;
        window.count--;
    }
    window.carriers = arena_array(arena, window.count, sizeof *window.carriers);
    set_carriers(&window);
    return window;
}

size_t carry_arrival(const struct window *window, const struct operation *call)
{
    const struct request *caller = operation_caller(call);

    return caller ? (size_t)(caller->index - window->requests[0]->index) + 1 : ARRIVAL_UNKNOWN;
}

const struct carrier *carrier_of(const struct window *window, const struct operation *call)
{
    const size_t arrival = carry_arrival(window, call);

    return arrival == ARRIVAL_UNKNOWN ? NULL : &window->carriers[arrival - 1];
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
    const size_t end = window->carriers[arrival - 1].stretch_end;

    burden.requests = 0;
    burden.usd = 0;
    if (arrival < end) {
        const bool is_covered = window->requests[arrival]->is_covered;
        const struct carrier *first = &window->carriers[arrival];
        const struct running_total *last = &window->carriers[end - 1].total;
        const double first_usd = is_covered ? first->fresh_usd_per_token : 0;
        const double later_usd = last->usd_per_token - first->total.usd_per_token;

        burden.requests = last->requests - first->total.requests + is_covered;
        burden.usd = last->unpriced > first->total.unpriced
                         ? NAN
                         : (first_usd + later_usd) * (double)size.tokens;
    }
    burden.carried = size.tokens * burden.requests;
    return burden;
}

struct burden carry_result(const struct window *window, const struct operation *call)
{
    const struct result_tokens size = { call->tokens, result_basis_of(call->size) };

    return carry(window, carry_arrival(window, call), size);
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

const char *burden_carried(struct arena *arena, const struct burden *burden)
{
    const char *cost = burden_cost(arena, burden);

    if (!is_known(burden->carried))
        return NULL;
    return arena_printf(arena, "about %s input tokens%s", phrase_magnitude(arena, burden->carried),
                        cost ? arena_printf(arena, " (%s)", cost) : "");
}

void row_burden(struct row *row, const struct burden *burden, const char *tokens_title,
                const char *requests_title)
{
    row_tokens(row, "tokens", tokens_title, burden->tokens);
    row_reword(row, burden_tokens(row->arena, burden));
    row_flag(row, "estimated", NULL, is_known(burden->tokens) ? burden->is_estimate : UNKNOWN);
    row_count(row, "requests", requests_title, burden->requests);
    row_tokens(row, "carried_tokens", NULL, burden->carried);
    row_dollars(row, "cost_usd", "Cost", burden->usd);
    row_reword(row, burden_cost(row->arena, burden));
    row_flag(row, "cost_is_lower_bound", NULL, burden->is_partial);
}

bool context_is_child(const struct thread *thread)
{
    return thread->is_subagent || thread->parent;
}

const char *context_thread_name(const struct analysis *analysis, const struct thread *thread)
{
    const char *name = thread->place.id;

    if (utf8_count(name) > LONGEST_WHOLE_ID)
        name = text_shorten(analysis->arena, name, SHORT_ID_LENGTH + 1);
    if (context_is_child(thread))
        name = arena_printf(analysis->arena, "%s (subagent)", name);
    return analysis_name(analysis, thread->place.project, name);
}
