/* Which request a line of a response belongs to, and what that request used. */
#include "base/text.h"
#include "ingest/formats/transcript/claude.h"

enum {
    SHORTEST_RANDOM_ID = 20
};

/* One pass of a model within a response. */
struct iteration {
    struct usage usage;
    const char *model; /* NULL for the response's own */
    bool is_aside;     /* an advisor's or a compaction's, which the response's total leaves out */
};

struct response {
    struct usage usage;
    bool is_fast;
    ARRAY(struct iteration) others; /* billed besides */
};

/*
 * Where the model ran several times, `usage` is their sum and no context size, so the first pass
 * stands for the request. After a fallback it is no sum: it repeats the one pass that answered.
 */
static struct response response_of(struct arena *arena, struct span usage)
{
    const struct claude_usage whole = claude_usage_of(usage);
    struct response response = { .usage = whole.counts, .is_fast = span_is(whole.speed, "fast") };
    struct scan scan = scan_of(whole.iterations);
    ARRAY(struct iteration) own = { 0 };
    int64_t own_context = 0;

    if (!scan_enter(&scan, '['))
        return response;
    while (scan_item(&scan)) {
        const struct claude_usage item = claude_usage_of(scan_value(&scan));
        const struct iteration iteration = {
            .usage = item.counts,
            .model = span_text(arena, item.model),
            .is_aside = span_is(item.type, "advisor_message") || span_is(item.type, "compaction"),
        };

        if (iteration.is_aside) {
            *ARRAY_PUSH(arena, &response.others) = iteration;
        } else {
            *ARRAY_PUSH(arena, &own) = iteration;
            own_context = sum_known(own_context, usage_context(&iteration.usage));
        }
    }
    if (own.count < 2 || own_context != usage_context(&response.usage))
        return response;
    response.usage = own.items[0].usage;
    for (size_t i = 1; i < own.count; i++)
        *ARRAY_PUSH(arena, &response.others) = own.items[i];
    return response;
}

static void put_other_iterations(struct transcript *transcript, struct thread *thread,
                                 const struct response *response)
{
    struct step *step = &thread->current;
    int64_t later_context = 0;

    for (size_t i = 0; i < response->others.count; i++) {
        const struct iteration *other = &response->others.items[i];
        const char *id = arena_printf(&transcript->scratch, "%s+%zu", step->id, i + 1);

        put_side_request(transcript, thread, id, text_or(other->model, step->model), other->usage,
                         step->at);
        if (!other->is_aside)
            later_context = sum_known(later_context, usage_context(&other->usage));
        thread->is_disturbed = true;
    }
    /* A run is matched with its bare result by this total, and the result counts every pass. */
    if (is_known(step->seq) && later_context > step->later_context) {
        thread->run.context_total += later_context - step->later_context;
        step->later_context = later_context;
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

/* A checkpoint holds one ordinary thread, and nothing of subagents that are still at work. */
static bool can_resume_at(const struct claude *claude, const struct thread *thread)
{
    return thread == claude->thread && !thread->is_echo && !thread->is_partial &&
           claude->awaited_children == 0 && !claude->constant_id;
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
    struct transcript *transcript = &claude->reader.transcript;
    struct arena *lasting = transcript->import->arena;
    struct step *step = &thread->current;

    if (text_equal(step->id, id) && is_another_response(thread, id, context)) {
        claude->constant_id = arena_strdup(lasting, id);
        step->id = distinct_id(lasting, thread, id, usage_context(&step->usage), step->at);
        if (text_equal(thread->run.id, id))
            thread->run.id = step->id;
    }
    if (!text_equal(claude->constant_id, id))
        return id;
    if (step->id && text_starts_with(step->id, id) && !is_another_response(thread, id, context))
        return step->id;
    return distinct_id(&transcript->scratch, thread, id, context, at);
}

bool claude_read_response(struct claude *claude, struct thread *thread,
                          const struct claude_record *record, struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const struct message *message = &record->message;
    const struct response response = response_of(scratch, message->usage);
    const char *id = claude_id(scratch, message->id);
    struct step *step = &thread->current;

    if (!id)
        id = text_or(claude_id(scratch, span_member(record->whole, "requestId")),
                     claude_id(scratch, record->uuid));
    if (!id) {
        import_warn(transcript->import, at.line, "a response without an id");
        return false;
    }
    id = request_id(claude, thread, id, usage_context(&response.usage), at);
    if (text_equal(step->id, id)) {
        grow_usage(&step->usage, &response.usage);
    } else {
        if (can_resume_at(claude, thread))
            reader_checkpoint(&claude->reader, thread, 0);
        thread_request(transcript, thread, id, span_text(scratch, message->model), response.usage,
                       at);
        step->is_copy = record->forked_from.start != NULL;
    }
    step->is_final = step->is_final || span_is_string(message->stop_reason);
    if (response.is_fast)
        step->speed = "fast";
    put_other_iterations(transcript, thread, &response);
    return true;
}
