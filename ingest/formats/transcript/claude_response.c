/* Which request a line of a response belongs to, and what that request used. */
#include "ingest/formats/transcript/claude.h"

enum {
    SHORTEST_RANDOM_ID = 20
};

struct response {
    struct usage usage;
    bool is_fast;
    ARRAY(struct claude_usage) others; /* passes of a model that are billed besides */
    int64_t later_context;             /* of those that are the response's own */
};

/*
 * Where the model ran several times, `usage` is their sum and no context size, so the first pass
 * stands for the request. After a fallback it is no sum: it repeats the one pass that answered.
 * It never holds an advisor's pass or a compaction's.
 */
static struct response response_of(struct arena *arena, struct span usage)
{
    const struct claude_usage whole = claude_usage_of(usage);
    struct response response = { .usage = whole.counts, .is_fast = span_is(whole.speed, "fast") };
    struct scan passes = scan_inside(whole.iterations, '[');
    ARRAY(struct claude_usage) own = { 0 };
    int64_t own_context = 0;

    for (struct span item; next_item(&passes, &item);) {
        const struct claude_usage pass = claude_usage_of(item);

        if (span_is_among(pass.type, "advisor_message compaction")) {
            *ARRAY_PUSH(arena, &response.others) = pass;
        } else {
            *ARRAY_PUSH(arena, &own) = pass;
            own_context = sum_known(own_context, usage_context(&pass.counts));
        }
    }
    if (own.count < 2 || own_context != usage_context(&response.usage))
        return response;
    response.usage = own.items[0].counts;
    response.later_context = count_less(own_context, usage_context(&response.usage));
    for (size_t i = 1; i < own.count; i++)
        *ARRAY_PUSH(arena, &response.others) = own.items[i];
    return response;
}

static void put_other_passes(struct thread *thread, const struct response *response)
{
    struct step *step = &thread->current;

    for (size_t i = 0; i < response->others.count; i++) {
        const struct claude_usage *pass = &response->others.items[i];
        const char *id = arena_printf(scratch_of(thread), "%s+%zu", step->id, i + 1);
        const char *model = text_or(span_text(scratch_of(thread), pass->model), step->model);

        put_side_request(thread, id, model, pass->counts, step->at);
        thread->is_disturbed = true;
    }
    /* A run is matched with its bare result by this total, and the result counts every pass. */
    if (is_known(step->seq) && response->later_context > step->later_context) {
        thread->run.context_total += response->later_context - step->later_context;
        step->later_context = response->later_context;
    }
}

static void grow_usage(struct usage *usage, const struct usage *more)
{
    usage->input = larger(usage->input, more->input);
    usage->cache_creation = larger(usage->cache_creation, more->cache_creation);
    usage->cache_creation_1h = larger(usage->cache_creation_1h, more->cache_creation_1h);
    usage->cache_read = larger(usage->cache_read, more->cache_read);
    usage->output = larger(usage->output, more->output);
}

/* Whether a line with the id of the current response has another context, after a reply to it. */
static bool is_another_response(const struct thread *thread, const char *id, int64_t context)
{
    const struct step *step = &thread->current;
    const int64_t before = usage_context(&step->usage);
    const bool has_reply = thread->is_prompted ||
                           (step->calls.count > 0 && is_known(step->calls.items[0].result.bytes));

    /* Tools start before a response ends, and some gateways only estimate its usage until then. */
    return has_reply && before > 0 && context > 0 && context != before &&
           (step->is_final || strlen(id) < SHORTEST_RANDOM_ID);
}

/* The time is the same in a fork's copy. */
static const char *distinct_id(struct arena *arena, const struct thread *thread, const char *id,
                               int64_t context, struct moment at)
{
    if (is_known(at.time_ms))
        return arena_printf(arena, "%s:%" PRId64 "@%" PRId64, id, context, at.time_ms);
    return arena_printf(arena, "%s:%" PRId64 "@%s", id, context, thread->id);
}

/* Some gateways give all responses one id. The second shows that, before the first is put. */
static const char *request_id(struct claude *claude, struct thread *thread, const char *id,
                              int64_t context, struct moment at)
{
    struct step *step = &thread->current;

    if (text_equal(step->id, id) && is_another_response(thread, id, context)) {
        claude->constant_id = arena_strdup(lasting_of(thread), id);
        step->id =
            distinct_id(lasting_of(thread), thread, id, usage_context(&step->usage), step->at);
        if (text_equal(thread->run.id, id))
            thread->run.id = step->id;
    }
    if (!text_equal(claude->constant_id, id))
        return id;
    if (step->id && text_starts_with(step->id, id) && !is_another_response(thread, id, context))
        return step->id;
    return distinct_id(scratch_of(thread), thread, id, context, at);
}

bool claude_read_response(struct claude *claude, const struct record *record)
{
    struct thread *thread = record->thread;
    struct step *step = &thread->current;
    struct arena *scratch = scratch_of(thread);
    const struct message *message = &record->message;
    const struct response response = response_of(scratch, message->usage);
    const char *id = claude_id(scratch, message->id);

    if (!id)
        id = text_or(claude_id(scratch, span_member(record->whole, "requestId")),
                     claude_id(scratch, record->uuid));
    if (!id) {
        import_warn(claude->transcript.import, record->at.line, "a response without an id");
        return false;
    }
    id = request_id(claude, thread, id, usage_context(&response.usage), record->at);
    if (text_equal(step->id, id)) {
        grow_usage(&step->usage, &response.usage);
        step->is_final |= span_is_string(message->stop_reason);
    } else {
        /* A checkpoint holds one ordinary thread, and nothing of subagents still at work. */
        if (thread == claude->thread && !thread->is_echo && !thread->is_partial &&
            claude->awaited_children == 0 && !claude->constant_id)
            thread_checkpoint(thread, 0);
        thread_request(thread, id, span_text(scratch, message->model), response.usage, record->at);
        step->is_copy = record->forked_from.start != NULL;
        step->is_final = span_is_string(message->stop_reason);
    }
    if (response.is_fast)
        step->speed = "fast";
    put_other_passes(thread, &response);
    return true;
}
