/* What a context carries from request to request, what that costs, and the words for it. */
#include "analyze/context/context.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_OF_ID = 14 /* characters */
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

/* A context that halves was cleared or wound back, even if no compaction is recorded. */
static bool is_compacted_between(const struct thread *thread, const struct request *before,
                                 const struct request *after)
{
    for (size_t i = 0; i < thread->compactions.count; i++) {
        const int64_t seq = thread->compactions.items[i].seq;

        if (seq > before->seq && seq <= after->seq)
            return true;
    }
    return after->context > 0 && before->context > 2 * after->context;
}

static void advance(struct carrier *carrier, const struct request *request, int64_t context_before)
{
    carrier->fresh_usd_per_token = fresh_usd_per_token(request);
    if (request->context > 0 && context_before > request->context)
        carrier->dropped += context_before - request->context;
    if (!request->is_covered)
        return;
    /* Where the cache had expired, old tokens cost as much as new ones. */
    const double usd = request->tokens.cache_read > larger(context_before, 0) / 2
                           ? usd_per_token(request, &(struct token_counts){ .cache_read = 1 })
                           : carrier->fresh_usd_per_token;

    carrier->requests++;
    carrier->unpriced += isnan(usd) != 0;
    carrier->usd_per_token += fmax(usd, 0);
}

struct window window_of(struct arena *arena, const struct thread *thread)
{
    struct request *const *requests = thread->requests.items;
    size_t count = thread->requests.count;
    struct carrier *carriers = arena_array(arena, count, sizeof *carriers);
    struct carrier running = { 0 };

    for (; count > 0 && !is_known(requests[0]->seq); count--)
        requests++;
    for (size_t i = 0; i < count; i++) {
        advance(&running, requests[i], i > 0 ? requests[i - 1]->context : 0);
        carriers[i] = running;
    }
    for (size_t i = count, end = count; i-- > 0;) {
        carriers[i].stretch_end = end;
        if (i > 0 && is_compacted_between(thread, requests[i - 1], requests[i]))
            end = i;
    }
    return (struct window){ thread, requests, carriers, count };
}

size_t carry_arrival(const struct window *window, const struct operation *call)
{
    const struct request *caller = operation_caller(call);

    return caller ? (size_t)(caller->index - window->requests[0]->index) + 1 : ARRIVAL_UNKNOWN;
}

struct burden carry(const struct window *window, size_t arrival, struct result_tokens size)
{
    const bool is_estimate = size.basis != RESULT_MEASURED;

    if (arrival == ARRIVAL_UNKNOWN || !is_known(size.tokens))
        return (struct burden){ size.tokens, UNKNOWN, UNKNOWN, NAN, is_estimate };
    /* It came after the request before it, and so belongs to that one's stretch. */
    const size_t end = window->carriers[arrival - 1].stretch_end;

    if (arrival >= end)
        return (struct burden){ size.tokens, .is_estimate = is_estimate };
    const bool is_covered = window->requests[arrival]->is_covered;
    const struct carrier *first = &window->carriers[arrival];
    const struct carrier *last = &window->carriers[end - 1];
    const int64_t requests = last->requests - first->requests + is_covered;
    const double first_usd = is_covered ? first->fresh_usd_per_token : 0;
    const double later_usd =
        last->unpriced > first->unpriced ? NAN : last->usd_per_token - first->usd_per_token;

    return (struct burden){ size.tokens, requests, size.tokens * requests,
                            (first_usd + later_usd) * (double)size.tokens, is_estimate };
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

/* NULL if it is not recorded. */
static const char *burden_cost(struct arena *arena, const struct burden *burden)
{
    const char *dollars = isnan(burden->usd) ? NULL : phrase_dollars(arena, burden->usd);

    return dollars && burden->is_partial ? arena_printf(arena, "at least %s", dollars) : dollars;
}

const char *burden_carried(struct arena *arena, const struct burden *burden)
{
    const char *cost = burden_cost(arena, burden);

    return arena_printf(arena, "about %s input tokens%s", phrase_magnitude(arena, burden->carried),
                        cost ? arena_printf(arena, " (%s)", cost) : "");
}

void row_burden(struct row *row, const struct burden *burden)
{
    row_tokens(row, "tokens", "Tokens", burden->tokens);
    row_reword(row, burden_tokens(row->arena, burden));
    row_flag(row, "estimated", NULL, is_known(burden->tokens) ? burden->is_estimate : UNKNOWN);
    row_count(row, "requests", "Requests", burden->requests);
    row_tokens(row, "carried_tokens", NULL, burden->carried);
    row_dollars(row, "cost_usd", "Cost", burden->usd);
    row_reword(row, burden_cost(row->arena, burden));
    row_flag(row, "cost_is_lower_bound", NULL, burden->is_partial);
}

/* The table has enough of the id to find it by. */
void row_thread(struct row *row, const struct analysis *analysis, const struct thread *thread)
{
    row_text(row, "project", NULL, thread->place.project);
    row_text(row, "thread", "Conversation", thread->place.id);
    row_reword(row, analysis_name(analysis, thread->place.project,
                                  text_shorten(row->arena, thread->place.id, MOST_OF_ID)));
}
