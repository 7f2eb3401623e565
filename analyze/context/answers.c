#include "analyze/context/answers.h"

#include "base/member.h"
#include "base/text.h"

struct answer_total answer_total_none(void)
{
    return (struct answer_total){ 0, 0, burden_none(), burden_none() };
}

void answer_total_add(struct answer_total *sum, const struct answer_total *part)
{
    sum->subagents += part->subagents;
    sum->unsized += part->unsized;
    burden_add(&sum->all, &part->all);
    burden_add(&sum->excess, &part->excess);
}

void answer_total_set_members(json_t *object, const struct answer_total *total)
{
    member_set_integer(object, "subagents", total->subagents);
    member_set_integer(object, "unsized", total->unsized);
    burden_set_members(object, &total->all);
    burden_set_members(member_add_object(object, "avoidable"), &total->excess);
}

static int64_t last_seen_ms(const struct thread *thread)
{
    const size_t count = thread->requests.count;
    const int64_t start_ms = thread->place.clock == CLOCK_DATED ? thread->place.time_ms : UNKNOWN;

    if (count == 0)
        return start_ms;
    return larger(start_ms, request_date_ms(thread->requests.items[count - 1]));
}

/* A subagent in the background reports when it is done, not when it is started. */
static size_t answer_arrival(const struct window *parent, const struct operation *call)
{
    const struct thread *child = call->handover->child;
    size_t arrival = carry_arrival(parent, call);

    if (!call->handover->is_background)
        return arrival;
    const int64_t done_ms = child ? last_seen_ms(child) : UNKNOWN;

    if (!is_known(done_ms) || !is_known(call->time_ms))
        return ARRIVAL_UNKNOWN;
    while (arrival < parent->count && request_date_ms(parent->requests[arrival]) < done_ms)
        arrival++;
    return arrival;
}

/* The result of a call in the background only says that it has started. */
static struct result_size answer_size(const struct operation *call)
{
    const struct thread *child = call->handover->child;
    const bool has_size = is_known(call->size.bytes) || is_known(call->size.tokens);

    if (has_size && !call->handover->is_background)
        return call->size;
    return (struct result_size){ child ? child->answer_bytes : UNKNOWN, UNKNOWN, false };
}

static struct answer_total weigh_answer(const struct threads *threads, const struct window *window,
                                        const struct operation *call, int64_t verdict_tokens)
{
    const size_t arrival = answer_arrival(window, call);
    const struct result_tokens size = threads_tokens(threads, call, answer_size(call));
    struct result_tokens excess = size;

    if (is_known(size.tokens))
        excess.tokens = larger(size.tokens - verdict_tokens, 0);
    return (struct answer_total){ 1, !is_known(size.tokens), carry(window, arrival, size),
                                  carry(window, arrival, excess) };
}

static void gather_window(struct arena *scratch, const struct threads *threads,
                          const struct window *window, int64_t verdict_tokens,
                          struct answers *answers)
{
    struct batch *batch = NULL;
    size_t last_arrival = 0;

    for (size_t i = 0; i < window->thread->operations.count; i++) {
        const struct operation *call = window->thread->operations.items[i];

        if (!call->handover || call->has_failed || !call->is_covered)
            continue;
        const struct answer_total answer = weigh_answer(threads, window, call, verdict_tokens);
        const size_t arrival = answer_arrival(window, call);
        const size_t next = carry_arrival(window, call);
        const struct thread *child = call->handover->child;

        if (!batch || next == ARRIVAL_UNKNOWN || next > last_arrival) {
            batch = ARRAY_PUSH(scratch, &answers->batches);
            *batch = (struct batch){ .first = call, .position = i, .total = answer_total_none() };
        }
        if (next != ARRIVAL_UNKNOWN && last_arrival < next)
            last_arrival = next;
        if (arrival != ARRIVAL_UNKNOWN && last_arrival < arrival)
            last_arrival = arrival;
        if (child && child->agent_type)
            strings_add_once(scratch, &batch->agent_types, child->agent_type);
        answer_total_add(&batch->total, &answer);
    }
}

static int most_tokens_first(const void *a, const void *b)
{
    const struct batch *left = a;
    const struct batch *right = b;
    int order = compare_integers(right->total.all.tokens, left->total.all.tokens);

    if (order == 0)
        order = text_compare(left->first->thread->place.id, right->first->thread->place.id);
    return order ? order : compare_integers((int64_t)left->position, (int64_t)right->position);
}

struct answers answers_gather(const struct analysis *analysis, struct arena *scratch,
                              const struct windows *windows)
{
    const int64_t verdict_tokens = analysis->settings->context.verdict_tokens;
    struct answers answers = { .total = answer_total_none() };

    for (size_t i = 0; i < windows->count; i++)
        gather_window(scratch, windows->threads, &windows->items[i], verdict_tokens, &answers);
    ARRAY_SORT(&answers.batches, most_tokens_first);
    for (size_t i = 0; i < answers.batches.count; i++) {
        answer_total_add(&answers.total, &answers.batches.items[i].total);
        answers.fan_outs += answers.batches.items[i].total.subagents > 1;
    }
    return answers;
}
