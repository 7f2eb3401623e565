/*
 * Copilot CLI's requests and their tokens. Newer versions write a usage record for each call. Older
 * ones give a call only its output, and the input as a total for each model at shutdown. That total
 * is shared evenly among its calls. A share is no context size, so such a call has no `seq`, which
 * keeps it out of every analysis of how a context grew.
 */
#include "ingest/formats/transcript/copilot.h"

enum {
    MOST_UNSEEN_CALLS = 5000 /* bounds the facts that a false count can cause */
};

struct totals {
    int64_t calls;
    struct usage usage;
};

static struct usage usage_of(struct span counts)
{
    return usage_from_context(count_in(counts, "inputTokens"), count_in(counts, "cacheWriteTokens"),
                              count_in(counts, "cacheReadTokens"),
                              count_in(counts, "outputTokens"));
}

/* Not at the end of a file, which may yet get the response: that would be a second request. */
void copilot_put_early_usage(struct speaker *speaker)
{
    put_side_request(speaker->early);
    speaker->early.id = NULL;
}

void copilot_name_model(struct speaker *speaker, struct span model)
{
    transcript_update(speaker->thread->transcript, &speaker->model, model);
    speaker->thread->current.model = speaker->model;
    if (speaker->unbilled)
        speaker->unbilled->model = speaker->model;
}

static void begin_response(struct copilot *copilot, const struct event *event)
{
    struct arena *arena = copilot->transcript.import->arena;
    struct speaker *speaker = event->speaker;
    struct thread *thread = event->thread;
    const bool is_billed = speaker->early.id != NULL;
    const char *id = copilot_event_id(copilot, event);

    speaker->model = is_billed ? speaker->early.model : speaker->model;
    transcript_update(&copilot->transcript, &speaker->model, span_member(event->data, "model"));
    thread_request(thread, id, speaker->model, is_billed ? speaker->early.usage : UNKNOWN_USAGE,
                   event->at);
    speaker->early.id = NULL;
    speaker->unbilled = NULL;
    if (is_billed || !is_known(thread->current.seq))
        return;
    thread->current.seq = UNKNOWN;
    speaker->unbilled = arena_alloc(arena, sizeof *speaker->unbilled);
    *speaker->unbilled = (struct side_request){ thread, arena_strdup(arena, id), speaker->model,
                                                UNKNOWN_USAGE, event->at };
    *ARRAY_PUSH(arena, &copilot->unbilled) = speaker->unbilled;
}

static uint64_t response_of(struct span data)
{
    const struct span id = span_member(data, "apiCallId");

    return id.start ? hash_bytes(0, id.start, id.length) : 0;
}

void copilot_read_response(struct copilot *copilot, const struct event *event)
{
    struct speaker *speaker = event->speaker;
    struct step *step = &speaker->thread->current;
    const uint64_t response = response_of(event->data);

    if (!speaker->is_responding || response != speaker->response || !step->id)
        begin_response(copilot, event);
    speaker->response = response;
    speaker->is_responding = true;
    step->usage.output = larger(step->usage.output, count_in(event->data, "outputTokens"));
    step->is_final = is_known(step->usage.output);
    if (speaker->unbilled)
        speaker->unbilled->usage.output = step->usage.output;
}

void copilot_read_usage(struct copilot *copilot, const struct event *event)
{
    struct arena *arena = copilot->transcript.import->arena;
    struct speaker *speaker = event->speaker;
    struct thread *thread = event->thread;
    const struct span record = span_member(event->data, "usage");
    const struct side_request call = { thread,
                                       arena_strdup(arena, copilot_event_id(copilot, event)),
                                       text_in(arena, record, "model"), usage_of(record),
                                       event->at };

    copilot->has_usage_records = true;
    /* A summary, a title, or a tool's own question to the model. */
    if (span_is_among(span_member(record, "interactionType"),
                      "conversation-compaction conversation-background conversation-sampling")) {
        put_side_request(call);
        return;
    }
    thread->context_window = larger(thread->context_window, count_in(record, "maxPromptTokens"));
    thread_watch_prefix(thread, PREFIX_EFFORT, span_member(record, "reasoningEffort"));
    if (speaker->unbilled && speaker->is_responding && response_of(record) == speaker->response) {
        copilot_name_model(speaker, span_member(record, "model"));
        thread->current.usage = call.usage;
        thread->current.seq = thread->seq;
        thread->current.is_final = true;
        speaker->unbilled = NULL;
        return;
    }
    copilot_put_early_usage(speaker);
    speaker->early = call;
    speaker->is_responding = false;
}

/* The totals at shutdown leave its request out. */
void copilot_read_compaction(struct copilot *copilot, const struct event *event)
{
    const char *id = copilot_event_id(copilot, event);
    const struct span counts = span_member(event->data, "compactionTokensUsed");
    const char *model =
        text_or(text_in(event->thread->scratch, counts, "model"), event->speaker->model);
    const struct usage usage = usage_of(counts);
    const struct span trigger = span_member(event->data, "trigger");
    const char *word = span_is(trigger, "manual") ? "manual" : "auto";

    if (!copilot->has_usage_records && is_known(usage.input))
        put_side_request((struct side_request){ event->thread, id, model, usage, event->at });
    if (is_true_in(event->data, "success"))
        put_compaction(event->thread, id, span_is_string(trigger) ? word : NULL,
                       count_in(event->data, "preCompactionTokens"), event->at);
}

static int64_t take_share(int64_t *left, int64_t takers)
{
    const int64_t share = is_known(*left) ? *left / larger(takers, 1) : UNKNOWN;

    *left = count_less(*left, share);
    return share;
}

static void put_share(struct side_request *call, struct totals *left)
{
    call->usage.input = take_share(&left->usage.input, left->calls);
    call->usage.cache_creation = take_share(&left->usage.cache_creation, left->calls);
    call->usage.cache_read = take_share(&left->usage.cache_read, left->calls);
    call->usage.output =
        sum_known(call->usage.output, take_share(&left->usage.output, left->calls));
    left->calls--;
    put_side_request(*call);
}

/* Early versions do not always name a response's model. The totals then claim it for theirs. */
static int64_t claim_calls(struct copilot *copilot, const char *model, int64_t wanted)
{
    int64_t count = 0;

    for (size_t i = 0; i < copilot->unbilled.count; i++)
        count += text_equal(copilot->unbilled.items[i]->model, model);
    for (size_t i = 0; i < copilot->unbilled.count && count < wanted; i++) {
        if (!copilot->unbilled.items[i]->model) {
            copilot->unbilled.items[i]->model = model;
            count++;
        }
    }
    return count;
}

static void share_totals(struct copilot *copilot, const struct event *event, const char *model,
                         struct totals left)
{
    const int64_t seen = claim_calls(copilot, model, left.calls);
    const int64_t room = larger(MOST_UNSEEN_CALLS - copilot->unseen_calls, 1);
    const int64_t unseen = smaller_known(larger(left.calls - seen, 0), room);
    struct side_request *const *calls = copilot->unbilled.items;

    left.calls = seen + unseen;
    copilot->unseen_calls += unseen;
    for (size_t i = 0; i < copilot->unbilled.count; i++) {
        if (text_equal(calls[i]->model, model))
            left.usage.output = count_less(left.usage.output, calls[i]->usage.output);
    }
    for (size_t i = 0; i < copilot->unbilled.count; i++) {
        if (text_equal(calls[i]->model, model))
            put_share(calls[i], &left);
    }
    while (left.calls > 0) {
        const char *id = arena_printf(&copilot->transcript.scratch, "%s:%s:%" PRId64,
                                      copilot_event_id(copilot, event), model, left.calls);
        struct side_request call = { event->thread, id, model, UNKNOWN_USAGE, event->at };

        put_share(&call, &left);
    }
}

void copilot_read_totals(struct copilot *copilot, const struct event *event)
{
    struct arena *arena = copilot->transcript.import->arena;
    struct scan scan = scan_inside(span_member(event->data, "modelMetrics"), '{');

    for (struct span key; !copilot->has_usage_records && scan_key(&scan, &key);) {
        const char *model = text_or(span_text(arena, key), "unknown");
        const struct span metrics = scan_value(&scan);
        const struct totals now = { known_or(count_in(metrics, "requests.count"), 1),
                                    usage_of(span_member(metrics, "usage")) };
        struct totals *before = map_record(arena, &copilot->last_totals, model, sizeof now);
        struct totals part = now;

        /* After a resume some versions count on and others start again, leaving too few calls. */
        if (now.calls >= before->calls + claim_calls(copilot, model, 0) &&
            now.usage.output >= before->usage.output &&
            usage_context(&now.usage) >= usage_context(&before->usage)) {
            part.calls -= before->calls;
            usage_join(&part.usage, &before->usage, count_less);
        }
        share_totals(copilot, event, model, part);
        *before = now;
    }
    copilot->unbilled.count = 0;
}
