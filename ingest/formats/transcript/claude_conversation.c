/* What each record of a Claude Code conversation does to its thread and its run. */
#include "ingest/formats/transcript/claude.h"

#define NOTIFICATION "<task-notification>"
#define INTERRUPTION "[Request interrupted by user"
#define COMMAND "<command-name>"

enum {
    SHORTEST_RANDOM_ID = 20
};

/* An attachment's type or hook, a system record's subtype, or a typed command. */
static const struct translation prefix_changes[] = {
    { "resume", "SessionStart:resume" },
    { "tools", "deferred_tools_delta agent_listing_delta /reload-plugins" },
    { "mcp", "mcp_instructions_delta /mcp" },
    { "mode", "plan_mode_exit auto_mode_exit /fast" },
    { "date", "date_change" },
    { "pruning", "microcompact_boundary" },
    { "effort", "/effort" },
    { "instructions", "/output-style" },
    { "login", "/login" },
    { NULL },
};

static const char *prefix_sign(struct arena *arena, const struct record *record)
{
    const bool is_local = span_is(record->subtype, "local_command");
    const struct span text =
        is_local ? span_member(record->whole, "content") : record->message.text;

    if (record->attachment.start) {
        const char *type = text_in(arena, record->attachment, "type");

        return text_starts_with(type, "hook_") ? text_in(arena, record->attachment, "hookName")
                                               : type;
    }
    if (!text.start || !span_starts_with(text, COMMAND))
        return record->subtype.start ? span_text(arena, record->subtype) : NULL;
    return copy_until(arena, span_text(arena, text) + strlen(COMMAND), "<");
}

static enum turn_unit turn_unit_of(struct span version)
{
    /* Streams have named their version since 2.0. */
    if (!span_is_string(version) || span_starts_with(version, "1.") ||
        span_starts_with(version, "0."))
        return TURNS_ARE_TOOL_RESULTS;
    return span_starts_with(version, "2.0.") ? TURNS_ARE_PROMPT_AND_TOOL_RESULTS
                                             : TURNS_ARE_REQUESTS;
}

static const char *origin_of(struct span entrypoint)
{
    if (span_starts_with(entrypoint, "sdk") || span_is(entrypoint, "claude-code-github-action"))
        return "headless";
    return span_is_string(entrypoint) ? "interactive" : NULL;
}

void claude_note_surroundings(const struct record *record)
{
    struct thread *thread = record->thread;
    const char *sign = prefix_sign(thread->scratch, record);

    thread_touch(thread, record->at);
    if (!thread->version)
        transcript_update(thread->transcript, &thread->version, record->version);
    if (span_is_string(record->version) || span_is(record->subtype, "init"))
        thread->turn_unit = turn_unit_of(record->version);
    if (!thread->origin)
        thread->origin = origin_of(record->entrypoint);
    if (!span_is(record->branch, "HEAD"))
        transcript_update(thread->transcript, &thread->branch, record->branch);
    thread_watch_prefix(thread, PREFIX_VERSION, record->version);
    thread_watch_prefix(thread, PREFIX_MODE, record->mode);
    thread_watch_prefix(thread, PREFIX_EFFORT, record->effort);
    thread_watch_prefix(thread, PREFIX_THINKING, record->thinking);
    if (sign)
        thread_change_prefix(thread, translate(prefix_changes, sign));
}

/* A hit stands, also if a subagent's report wakes the run and it then answers. */
static const char *unless_hit(const struct agent_run *run, const char *outcome)
{
    return is_known(run->limit) ? run->outcome : outcome;
}

static void fail(const struct record *record, struct failure failure)
{
    struct agent_run *run = &record->thread->run;

    run->failure = failure;
    run_end(run, unless_hit(run, "error"), record->at);
}

/* The CLI makes these itself. They are no requests. */
static void read_synthetic(const struct record *record)
{
    struct thread *thread = record->thread;
    const struct error_signs signs = {
        record->error, span_member(record->whole, "apiErrorStatus"),
        span_text(thread->scratch, claude_first_text(&record->message)), .is_from_provider = true
    };

    if (!span_is_true(record->is_api_error) && !span_is_string(record->error))
        return;
    thread->run.id = text_or(thread->run.id, claude_id(thread->lasting, record->message.id));
    fail(record, failure_of(thread, signs));
}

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
        const char *id = arena_printf(thread->scratch, "%s+%zu", step->id, i + 1);
        const char *model = text_or(span_text(thread->scratch, pass->model), step->model);

        put_side_request((struct side_request){ thread, id, model, pass->counts, step->at });
        thread->is_disturbed = true;
    }
    /* A run is matched with its bare result by this total, and the result counts every pass. */
    if (is_known(step->seq) && response->later_context > step->later_context) {
        thread->run.context_total += response->later_context - step->later_context;
        step->later_context = response->later_context;
    }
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
        claude->constant_id = arena_strdup(thread->lasting, id);
        step->id = distinct_id(thread->lasting, thread, id, usage_context(&step->usage), step->at);
        if (text_equal(thread->run.id, id))
            thread->run.id = step->id;
    }
    if (!text_equal(claude->constant_id, id))
        return id;
    if (step->id && text_starts_with(step->id, id) && !is_another_response(thread, id, context))
        return step->id;
    return distinct_id(thread->scratch, thread, id, context, at);
}

/* Makes the record's response the current step, or adds to it. False if it has no id. */
static bool read_response(struct claude *claude, const struct record *record)
{
    struct thread *thread = record->thread;
    struct step *step = &thread->current;
    struct arena *scratch = thread->scratch;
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
        usage_join(&step->usage, &response.usage, larger);
        step->usage.cache_creation_1h =
            larger(step->usage.cache_creation_1h, response.usage.cache_creation_1h);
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

/* One response is written as a line for each of its blocks, and each line repeats its usage. */
static void read_assistant(struct claude *claude, const struct record *record)
{
    const struct message *message = &record->message;
    const struct step *step = &record->thread->current;
    struct agent_run *run = &record->thread->run;

    if (!read_response(claude, record))
        return;
    for (size_t i = 0; i < message->blocks.count; i++) {
        if (span_is(message->blocks.items[i].type, "tool_use"))
            claude_read_call(record, &message->blocks.items[i]);
    }
    const bool is_thinking = message->blocks.count == 1 && !span_is_string(message->stop_reason) &&
                             span_is(message->blocks.items[0].type, "thinking");
    const bool goes_on =
        step->calls.count > 0 || span_is(message->stop_reason, "tool_use") || is_thinking;

    if (is_known(step->seq))
        run_advance(run, unless_hit(run, goes_on ? NULL : "success"), record->at);
}

static void read_text(struct claude *claude, const struct record *record, struct span text)
{
    struct thread *thread = record->thread;
    const bool is_notification = span_starts_with(text, NOTIFICATION);
    const bool is_typed = !span_is_true(record->is_meta) && !span_is_true(record->is_summary) &&
                          !span_starts_with(text, "<local-command-") &&
                          !span_starts_with(text, "<bash-");
    /* Only its result ends a stream's run. Text before that was injected, as a skill's is. */
    const bool is_injected = thread->is_echo && thread->run.id;

    thread->is_disturbed = true;
    if (is_notification)
        claude_read_notification(claude, record, text, record->origin);
    if (span_starts_with(text, INTERRUPTION)) {
        run_end(&thread->run, unless_hit(&thread->run, "interrupted"), record->at);
    } else if ((is_typed && !is_injected) || is_notification) {
        thread_prompt(thread, record->at, is_notification || thread->parent);
        thread->run.path = text_or(thread->run.path, origin_of(record->entrypoint));
    }
}

static void read_user(struct claude *claude, const struct record *record)
{
    struct thread *thread = record->thread;
    struct span text = record->message.text;
    bool has_results = false;

    for (size_t i = 0; i < record->message.blocks.count; i++) {
        const struct block *block = &record->message.blocks.items[i];

        if (span_is(block->type, "tool_result")) {
            claude_read_tool_result(claude, record, block);
            run_advance(&thread->run, thread->run.outcome, record->at);
            has_results = true;
        } else {
            thread->is_disturbed = true;
            text = span_or(text, block->text);
        }
    }
    if (!has_results || span_starts_with(text, INTERRUPTION))
        read_text(claude, record, text);
}

static void read_attachment(struct claude *claude, const struct record *record)
{
    struct thread *thread = record->thread;
    const struct span attachment = record->attachment;
    const struct span type = span_member(attachment, "type");

    thread->is_disturbed = true;
    if (span_is(type, "max_turns_reached")) {
        run_end(&thread->run, "max_turns", record->at);
        thread->run.limit = count_in(attachment, "maxTurns");
    } else if (span_is(type, "hook_stopped_continuation")) {
        /* The hook's own message is a program's output, so only the hook is named. */
        const char *hook = text_in(thread->scratch, attachment, "hookName");
        const char *detail =
            hook ? arena_printf(thread->lasting, "%s hook stopped continuation", hook) : NULL;

        fail(record, (struct failure){ "permission", detail });
    } else if (span_is(type, "queued_command")) {
        const struct span prompt = span_member(attachment, "prompt");

        thread->is_prompted = true;
        if (span_starts_with(prompt, NOTIFICATION))
            claude_read_notification(claude, record, prompt, span_member(attachment, "origin"));
    }
}

static void read_system(struct claude *claude, const struct record *record)
{
    struct thread *thread = record->thread;

    if (span_is(record->subtype, "compact_boundary")) {
        const struct span details = either(record->whole, "compactMetadata", "compact_metadata");
        const char *trigger = text_in(thread->scratch, details, "trigger");

        put_compaction(thread, claude_id(thread->scratch, record->uuid),
                       lists("auto manual", trigger) ? trigger : NULL,
                       span_count(either(details, "preTokens", "pre_tokens")), record->at);
    } else if (span_is_among(record->subtype, "api_error api_retry")) {
        const double delay_ms = span_real(either(record->whole, "retryInMs", "retry_delay_ms"));

        if (delay_ms > 0 && delay_ms < (double)DAY_MS)
            thread->run.retry_ms += (int64_t)delay_ms;
    } else if (span_is_among(record->subtype, "task_started task_notification")) {
        claude_read_task_event(claude, record);
    } else if (span_is(record->subtype, "init") && thread->seq == 0) {
        thread->is_prompted = true; /* a stream does not repeat its prompt */
    } else if (span_is_among(record->subtype, "microcompact_boundary local_command")) {
        thread->is_disturbed = true;
    }
}

void claude_follow(struct claude *claude, const struct record *record)
{
    if (span_is(record->message.model, "<synthetic>"))
        read_synthetic(record);
    else if (span_is(record->type, "user"))
        read_user(claude, record);
    else if (span_is(record->type, "attachment"))
        read_attachment(claude, record);
    else if (span_is(record->type, "system"))
        read_system(claude, record);
    else if (span_is(record->type, "result"))
        claude_read_result(claude, record);
    else if (span_is(record->type, "assistant") || record->message.usage.start)
        read_assistant(claude, record);
}
