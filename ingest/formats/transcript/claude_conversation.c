/* What each record of a Claude Code conversation does to its thread and its run. */
#include "base/text.h"
#include "ingest/formats/transcript/claude.h"
#include "ingest/formats/transcript/failure.h"

#define NOTIFICATION "<task-notification>"

static enum turn_unit turn_unit_of(struct span version)
{
    /* Streams have named their version since 2.0. */
    if (!span_is_string(version) || span_starts_with(version, "1.") ||
        span_starts_with(version, "0."))
        return TURNS_ARE_TOOL_RESULTS;
    return span_starts_with(version, "2.0.") ? TURNS_ARE_PROMPT_AND_TOOL_RESULTS
                                             : TURNS_ARE_REQUESTS;
}

static void note_version(struct transcript *transcript, struct thread *thread,
                         const struct claude_record *record)
{
    if (!thread->version)
        transcript_update(transcript, &thread->version, record->version);
    if (span_is_string(record->version) || span_is(record->subtype, "init"))
        thread->turn_unit = turn_unit_of(record->version);
}

static const char *origin_of(struct span entrypoint)
{
    if (!span_is_string(entrypoint))
        return NULL;
    return span_starts_with(entrypoint, "sdk") || span_is(entrypoint, "claude-code-github-action")
               ? "headless"
               : "interactive";
}

void claude_note_surroundings(struct transcript *transcript, struct thread *thread,
                              const struct claude_record *record, struct moment at)
{
    thread_touch(thread, at);
    note_version(transcript, thread, record);
    claude_note_prefix(thread, record);
    thread->origin = text_or(thread->origin, origin_of(record->entrypoint));
    if (!span_is(record->branch, "HEAD"))
        transcript_update(transcript, &thread->branch, record->branch);
}

static void advance_run(struct thread *thread, const char *outcome, struct moment at)
{
    /* A hit stands, also if a subagent's report wakes the run and it then answers. */
    if (!is_known(thread->run.limit))
        thread->run.outcome = outcome;
    thread->run.last_ms = larger(thread->run.last_ms, at.time_ms);
}

static void fail_run(struct thread *thread, struct failure failure, struct moment at)
{
    advance_run(thread, "error", at);
    thread->run.failure = failure;
    thread->run.end_line = at.line;
}

/* The CLI makes these itself. They are no requests. */
static void read_synthetic(struct claude *claude, struct thread *thread,
                           const struct claude_record *record, struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    const struct message *message = &record->message;

    if (!span_is_true(record->is_api_error) && !span_is_string(record->error))
        return;
    if (!thread->run.id)
        thread->run.id = claude_id(transcript->import->arena, message->id);
    const struct span text = message->blocks.count ? message->blocks.items[0].text : message->text;
    const struct error_signs signs = {
        .code = record->error,
        .status = span_member(record->whole, "apiErrorStatus"),
        .text = span_text(&transcript->scratch, text),
        .is_from_provider = true,
    };

    fail_run(thread, failure_of(transcript, signs), at);
}

/* One response is written as a line for each of its blocks, and each line repeats its usage. */
static bool is_still_thinking(const struct message *message)
{
    return message->blocks.count == 1 && span_is(message->blocks.items[0].type, "thinking") &&
           !span_is_string(message->stop_reason);
}

static void read_assistant(struct claude *claude, struct thread *thread,
                           const struct claude_record *record, struct moment at)
{
    const struct message *message = &record->message;
    const struct step *step = &thread->current;

    if (!claude_read_response(claude, thread, record, at))
        return;
    for (size_t i = 0; i < message->blocks.count; i++) {
        if (span_is(message->blocks.items[i].type, "tool_use"))
            claude_read_call(claude, thread, &message->blocks.items[i], record, at.line);
    }
    const bool has_answered = step->calls.count == 0 &&
                              !span_is(message->stop_reason, "tool_use") &&
                              !is_still_thinking(message);

    if (is_known(step->seq))
        advance_run(thread, has_answered ? "success" : NULL, at);
}

static void read_text(struct claude *claude, struct thread *thread,
                      const struct claude_record *record, struct span text, struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    const bool is_notification = span_starts_with(text, NOTIFICATION);
    const bool is_typed = !span_is_true(record->is_meta) && !span_is_true(record->is_summary) &&
                          !span_starts_with(text, "<local-command-") &&
                          !span_starts_with(text, "<bash-");
    /* Only its result ends a stream's run. Text before that was injected, as a skill's is. */
    const bool is_injected = thread->is_echo && thread->run.id;

    thread->is_disturbed = true;
    if (is_notification)
        claude_read_notification(claude, thread, text, record->origin, at);
    if (span_starts_with(text, "[Request interrupted by user")) {
        advance_run(thread, "interrupted", at);
        thread->run.end_line = at.line;
    } else if ((is_typed && !is_injected) || is_notification) {
        thread_prompt(transcript, thread, at, is_notification || thread->parent);
        thread->run.path = text_or(thread->run.path, origin_of(record->entrypoint));
    }
}

static void read_user(struct claude *claude, struct thread *thread,
                      const struct claude_record *record, struct moment at)
{
    const struct message *message = &record->message;
    struct span text = message->text;
    bool has_results = false;

    for (size_t i = 0; i < message->blocks.count; i++) {
        const struct block *block = &message->blocks.items[i];

        if (span_is(block->type, "tool_result")) {
            claude_read_tool_result(claude, thread, block, record, at);
            has_results = true;
        } else {
            thread->is_disturbed = true;
            text = text.start ? text : block->text;
        }
    }
    if (has_results)
        advance_run(thread, thread->run.outcome, at);
    if (!has_results || span_starts_with(text, "[Request interrupted by user"))
        read_text(claude, thread, record, text, at);
}

/* The hook's own message is a program's output, so only the hook is named. */
static void read_hook_stop(struct claude *claude, struct thread *thread, struct span attachment,
                           struct moment at)
{
    struct arena *arena = claude->reader.transcript.import->arena;
    const char *hook = span_text(arena, span_member(attachment, "hookName"));
    const char *detail = hook ? arena_printf(arena, "%s hook stopped continuation", hook) : NULL;

    fail_run(thread, (struct failure){ "permission", detail }, at);
}

static void read_attachment(struct claude *claude, struct thread *thread,
                            const struct claude_record *record, struct moment at)
{
    const struct span type = span_member(record->attachment, "type");

    thread->is_disturbed = true;
    if (span_is(type, "max_turns_reached")) {
        advance_run(thread, "max_turns", at);
        thread->run.limit = span_count(span_member(record->attachment, "maxTurns"));
        thread->run.end_line = at.line;
    } else if (span_is(type, "hook_stopped_continuation")) {
        read_hook_stop(claude, thread, record->attachment, at);
    } else if (span_is(type, "queued_command")) {
        const struct span prompt = span_member(record->attachment, "prompt");

        thread->is_prompted = true;
        if (span_starts_with(prompt, NOTIFICATION))
            claude_read_notification(claude, thread, prompt,
                                     span_member(record->attachment, "origin"), at);
    }
}

static void read_compaction(struct claude *claude, struct thread *thread,
                            const struct claude_record *record, struct moment at)
{
    struct transcript *transcript = &claude->reader.transcript;
    const struct span camel = span_member(record->whole, "compactMetadata");
    const struct span details =
        camel.start ? camel : span_member(record->whole, "compact_metadata");
    const struct span trigger = span_member(details, "trigger");
    const char *id = claude_id(&transcript->scratch, record->uuid);
    const char *word = span_is(trigger, "manual") ? "manual" : NULL;

    if (!id)
        id = arena_printf(&transcript->scratch, "%s:%" PRId64, thread->id, thread->seq);
    put_compaction(transcript, thread, id, span_is(trigger, "auto") ? "auto" : word,
                   span_count(span_member(details, camel.start ? "preTokens" : "pre_tokens")), at);
}

static void read_retry(struct agent_run *run, struct span delay)
{
    const double delay_ms = span_real(delay);

    if (delay_ms > 0 && delay_ms < (double)DAY_MS)
        run->retry_ms += (int64_t)delay_ms;
}

static void read_system(struct claude *claude, struct thread *thread,
                        const struct claude_record *record, struct moment at)
{
    if (span_is(record->subtype, "compact_boundary"))
        read_compaction(claude, thread, record, at);
    else if (span_is(record->subtype, "task_started") ||
             span_is(record->subtype, "task_notification"))
        claude_read_task_event(claude, thread, record, at);
    else if (span_is(record->subtype, "api_error"))
        read_retry(&thread->run, span_member(record->whole, "retryInMs"));
    else if (span_is(record->subtype, "api_retry"))
        read_retry(&thread->run, span_member(record->whole, "retry_delay_ms"));
    else if (span_is(record->subtype, "init") && thread->seq == 0)
        thread->is_prompted = true; /* a stream does not repeat its prompt */
    else if (span_is(record->subtype, "microcompact_boundary") ||
             span_is(record->subtype, "local_command"))
        thread->is_disturbed = true;
}

void claude_follow(struct claude *claude, struct thread *thread, const struct claude_record *record,
                   struct moment at)
{
    if (span_is(record->message.model, "<synthetic>"))
        read_synthetic(claude, thread, record, at);
    else if (span_is(record->type, "user"))
        read_user(claude, thread, record, at);
    else if (span_is(record->type, "attachment"))
        read_attachment(claude, thread, record, at);
    else if (span_is(record->type, "system"))
        read_system(claude, thread, record, at);
    else if (span_is(record->type, "result"))
        claude_read_result(claude, thread, record, at);
    else if (span_is(record->type, "assistant") || record->message.usage.start)
        read_assistant(claude, thread, record, at);
}
