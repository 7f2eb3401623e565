/* GitHub Copilot CLI: a saved session's events.jsonl, and the output of `--output-format json`. */
#include "ingest/formats/transcript/copilot.h"

enum {
    LONGEST_STREAM_SEARCHED = 64 << 20
};

/* The other saved events of Copilot's schema, by how their types begin. */
static const char of_no_interest[] =
    "tool.execution_start|assistant.turn_end|assistant.reasoning|hook.|model.|permission.|"
    "external_tool.|tool.user_requested|tool_search.|subagent.selected|subagent.deselected|"
    "session.info|session.warning|session.usage_checkpoint|session.auto_mode_resolved|"
    "session.permissions_changed|session.compaction_start|session.plan_changed|session.handoff|"
    "session.workspace_file_changed|session.schedule_|session.canvas.|session.binary_asset|"
    "session.remote_steerable_changed|session.autopilot_objective_changed|"
    "session.session_limits_changed";

const char *copilot_event_id(struct copilot *copilot, const struct event *event)
{
    const char *id = span_text(&copilot->transcript.scratch, event->id);

    if (id && strlen(id) >= UUID_LENGTH)
        return id;
    return arena_printf(&copilot->transcript.scratch, "%s@%" PRId64, copilot->main->thread->id,
                        event->at.line);
}

static struct speaker *add_speaker(struct copilot *copilot, const char *id)
{
    struct speaker *speaker = arena_alloc(copilot->transcript.import->arena, sizeof *speaker);

    speaker->thread = transcript_thread(&copilot->transcript, id);
    return speaker;
}

/* A stream has no `session.start`. One that was cut short is named after its first event. */
static void begin_session(struct copilot *copilot, const struct event *event)
{
    struct arena *scratch = &copilot->transcript.scratch;
    const char *saved =
        span_is(event->type, "session.start") ? text_in(scratch, event->data, "sessionId") : NULL;
    const char *id = saved;

    if (!id && copilot->streams_ended < copilot->streamed_sessions.count)
        id = copilot->streamed_sessions.items[copilot->streams_ended];
    copilot->main = add_speaker(copilot, text_or(id, text_or(span_text(scratch, event->id), "?")));
    copilot->main->thread->is_echo = !saved;
    copilot->main->thread->origin = saved ? NULL : "headless";
}

/* Before `agentId`, a subagent's events named the call that started it. */
static struct speaker *speaker_of(struct copilot *copilot, const struct event *event)
{
    const struct thread *main = copilot->main->thread;
    const char *name = span_text(main->scratch, event->agent);
    const char *path =
        span_starts_with(event->type, "subagent.") ? "toolCallId" : "parentToolCallId";

    if (!name)
        name = text_in(main->scratch, event->data, path);
    if (!name && span_is(event->type, "session.usage_record"))
        name = text_in(main->scratch, event->data, "usage.parentToolCallId");
    struct speaker *speaker = name ? map_get(&copilot->subagents, name) : copilot->main;

    if (speaker)
        return speaker;
    speaker = add_speaker(copilot, arena_printf(main->scratch, "%s:%s", main->id, name));
    speaker->thread->parent = main->id;
    speaker->thread->origin = "subagent";
    speaker->thread->version = main->version;
    speaker->thread->branch = main->branch;
    speaker->thread->is_echo = main->is_echo;
    map_put(main->lasting, &copilot->subagents, arena_strdup(main->lasting, name), speaker);
    return speaker;
}

static const struct translation kinds[] = {
    { "shell", "bash powershell read_bash read_powershell write_bash write_powershell" },
    { "read", "view" },
    { "edit", "edit create str_replace str_replace_editor apply_patch" },
    { "search", "grep rg glob" },
    { "delegate", "task" },
    { "web", "web_fetch web_search" },
    { "other" },
};

/* Some providers number the calls of every response from the start. */
static const char *call_id(const struct thread *thread, struct span object)
{
    return arena_printf(thread->scratch, "%s:%s", text_or(thread->current.id, ""),
                        text_or(text_in(thread->scratch, object, "toolCallId"), ""));
}

static void read_call(struct copilot *copilot, const struct event *event, struct span request)
{
    struct thread *thread = event->thread;
    struct arena *scratch = thread->scratch;
    const struct span arguments = span_member(request, "arguments");
    struct tool_use use = {
        .id = call_id(thread, request),
        .tool = text_in(scratch, request, "name"),
        .command = text_or(text_in(scratch, arguments, "command"), ""),
        .prompt = span_member(arguments, "prompt"),
    };
    const bool is_view =
        text_equal(use.tool, "str_replace_editor") && text_equal(use.command, "view");

    use.kind = is_view ? "read" : translate(kinds, use.tool);
    if (lists("read edit", use.kind))
        use.file = text_or(text_in(scratch, arguments, "path"),
                           patched_file(scratch, span_text(scratch, arguments)));
    struct call *call = thread_add_call(thread, &thread->current, &use, event->at.line);

    if (call && text_equal(use.kind, "delegate")) {
        call->background = says(arguments, "mode", "background");
        map_put(thread->lasting, &copilot->delegators,
                text_or(text_in(thread->lasting, request, "toolCallId"), ""), thread);
    } else if (call && text_equal(call->command, "")) {
        /* It fetches more output of a command that is still running. */
        call->attempt =
            map_get(&copilot->test_runs, text_or(text_in(scratch, arguments, "shellId"), ""));
        call->kind = call->attempt ? "test" : "shell";
    }
}

static void read_subagent_start(struct copilot *copilot, const struct event *event)
{
    struct thread *child = event->thread;
    const char *key = text_or(text_in(child->lasting, event->data, "toolCallId"), "");
    struct thread *parent = map_get(&copilot->delegators, key);
    struct call *call = parent ? thread_find_call(parent, call_id(parent, event->data)) : NULL;

    map_put(child->lasting, &copilot->subagents, key, event->speaker);
    transcript_update(child->transcript, &child->agent_type, span_member(event->data, "agentName"));
    if (call && parent != child) {
        child->parent = parent->id;
        call->child = child->id;
    }
}

/* Cuts off and gives the last line, if it is such as "<shellId: 0 completed with exit code 1>". */
static const char *take_shell_notice(char *output)
{
    char *notice = output ? strrchr(output, '<') : NULL;

    if (!notice || (notice > output && notice[-1] != '\n') || !text_ends_with(notice, ">"))
        return "";
    *notice = '\0';
    return notice + 1;
}

static int64_t exit_code_of(struct span data, const char *notice)
{
    const int64_t code = known_or(count_in(data, "shellExecution.exitCode"),
                                  count_in(data, "toolTelemetry.metrics.exit_code"));

    return known_or(code, count_after(notice, "with exit code "));
}

/* Where the error's code or Copilot's own words say more than the output does. */
static void explain_refusal(struct call *call, struct span error, const char *message)
{
    const bool is_edit = text_equal(call->kind, "edit");
    const bool is_unapproved = text_starts_with(message, "Permission denied and could not");

    if (says(error, "code", "rejected"))
        call->error = (struct tool_error){ 0 };
    else if (says(error, "code", "denied"))
        call->error = (struct tool_error){ "permission_denied", call->error.program,
                                           is_unapproved ? "unapproved" : "forbidden" };
    else if (is_edit && text_starts_with(message, "No match found"))
        call->error = (struct tool_error){ "edit_not_applied", NULL, "no_match" };
    else if (is_edit && text_starts_with(message, "Multiple matches found"))
        call->error = (struct tool_error){ "edit_not_applied", NULL, "ambiguous" };
}

/* A command that exits with an error is still recorded as a success. */
static void read_result(struct copilot *copilot, const struct event *event)
{
    struct thread *thread = event->thread;
    struct call *call = thread_answered_call(thread, call_id(thread, event->data), event->at.line);

    event->speaker->is_responding = false;
    if (!call)
        return;
    const struct span error = span_member(event->data, "error.message");
    const struct span content = span_or(error, span_member(event->data, "result.content"));
    char *output = call->command || error.start ? span_text(thread->scratch, content) : NULL;
    const char *notice = take_shell_notice(output);
    const char *shell = text_after(notice, "shellId: ");
    const int64_t exit_code = call->command ? exit_code_of(event->data, notice) : UNKNOWN;
    const struct tool_result result = { output, exit_code, .is_refusal = error.start != NULL,
                                        .goes_on = *shell && !is_known(exit_code) };

    copilot_name_model(event->speaker, span_member(event->data, "model"));
    call->result = span_measure(content);
    call->is_unmeasurable = span_member(event->data, "result.binaryResultsForLlm").start != NULL;
    call->failed = !is_true_in(event->data, "success") || exit_code > 0;
    call_end(thread, call, result, event->at);
    if (call->failed && call->tool)
        explain_refusal(call, span_member(event->data, "error"), output);
    if (call->attempt && *shell)
        map_put(thread->lasting, &copilot->test_runs, copy_until(thread->lasting, shell, " >"),
                result.goes_on ? call->attempt : NULL);
    if (!call->background && !call->failed)
        put_child(thread, call, UNKNOWN, event->at);
}

static void read_start(struct copilot *copilot, const struct event *event)
{
    struct transcript *transcript = &copilot->transcript;
    struct arena *scratch = &transcript->scratch;
    const struct span context = span_member(event->data, "context");
    const char *host = text_or(text_in(scratch, context, "repositoryHost"), "github.com");
    const char *name = text_in(scratch, context, "repository");

    transcript_locate(transcript, text_in(scratch, context, "cwd"),
                      name ? arena_printf(scratch, "https://%s/%s", host, name) : NULL);
    transcript_update(transcript, &event->thread->version,
                      span_member(event->data, "copilotVersion"));
    transcript_update(transcript, &event->thread->branch, span_member(context, "branch"));
    /* The calls of a program that was killed are in no total. */
    copilot->unbilled.count = 0;
}

static void read_change(struct copilot *copilot, const struct event *event)
{
    if (span_is(event->type, "session.context_changed"))
        transcript_update(&copilot->transcript, &event->thread->branch,
                          span_member(event->data, "branch"));
    else if (span_is(event->type, "session.model_change"))
        event->speaker->model = NULL;
    else if (span_is(event->type, "session.mode_changed"))
        thread_change_prefix(event->thread, "mode");
    else
        event->thread->is_disturbed = true;
}

static void read_turn_start(struct copilot *copilot, const struct event *event)
{
    if (span_is(event->type, "user.message")) {
        const bool continues = event->speaker != copilot->main ||
                               is_true_in(event->data, "isAutopilotContinuation") ||
                               says(event->data, "delivery", "steering") ||
                               span_starts_with(span_member(event->data, "source"), "skill-");

        thread_prompt(event->thread, event->at, continues);
    }
    copilot_put_early_usage(event->speaker);
    event->speaker->is_responding = false;
    event->thread->run.outcome = NULL;
}

static void read_message(struct copilot *copilot, const struct event *event)
{
    struct scan requests = scan_inside(span_member(event->data, "toolRequests"), '[');

    copilot_read_response(copilot, event);
    for (struct span request; next_item(&requests, &request);)
        read_call(copilot, event, request);
    run_end(&event->thread->run, event->thread->current.calls.count == 0 ? "success" : NULL,
            event->at);
}

/* Each type of event has its own names for the code and the text. */
static void fail(struct copilot *copilot, const struct event *event)
{
    struct thread *thread = event->thread;
    const struct span code = either(event->data, "errorType", "reason");
    const struct span text =
        span_or(either(event->data, "errorReason", "error"), span_member(event->data, "message"));
    const struct error_signs signs = { code, span_member(event->data, "statusCode"),
                                       span_text(thread->scratch, text),
                                       span_is_among(code, "query policy") };

    if (!thread->run.id)
        thread->run.id = arena_strdup(thread->lasting, copilot_event_id(copilot, event));
    run_fail(&thread->run, failure_of(thread, signs), event->at);
}

/* What goes wrong between runs is no failure of the last. */
static void read_ending(struct copilot *copilot, const struct event *event)
{
    struct agent_run *run = &event->thread->run;
    const struct span success = span_member(event->data, "success");

    if (span_is(event->type, "session.task_complete")) {
        if (!success.start || span_is_true(success))
            run_end(run, "success", event->at);
    } else if (span_is(event->type, "abort") &&
               !says(event->data, "reason", "autopilot_credit_limit")) {
        if (!run->outcome)
            run_end(run, "interrupted", event->at);
    } else if (span_is(event->type, "abort") || !run->outcome) {
        fail(copilot, event);
    }
}

static void read_shutdown(struct copilot *copilot, const struct event *event)
{
    copilot_put_early_usage(event->speaker);
    copilot_read_totals(copilot, event);
    if (says(event->data, "shutdownType", "error") && !event->thread->run.outcome) {
        fail(copilot, event);
        event->thread->run.failure.cause = "crash";
    }
}

static void read_stream_end(struct copilot *copilot, const struct event *event)
{
    if (span_count(event->exit_code) > 0 && !event->thread->run.outcome)
        fail(copilot, event);
    copilot_put_early_usage(copilot->main);
    copilot->streams_ended++;
    copilot->main = NULL;
}

static void read_subagent_end(struct copilot *copilot, const struct event *event)
{
    copilot_put_early_usage(event->speaker);
    if (span_is(event->type, "subagent.failed"))
        fail(copilot, event);
    else if (is_true_in(event->data, "cancelled"))
        run_end(&event->thread->run, "interrupted", event->at);
    else if (!event->thread->run.outcome)
        run_end(&event->thread->run, "success", event->at);
}

static const struct event_reader {
    void (*read)(struct copilot *copilot, const struct event *event);
    const char *types;
} event_readers[] = {
    { read_message, "assistant.message" },
    { read_turn_start, "assistant.turn_start user.message" },
    { read_result, "tool.execution_complete" },
    { copilot_read_usage, "session.usage_record" },
    { read_start, "session.start session.resume" },
    { copilot_read_compaction, "session.compaction_complete" },
    { read_ending, "session.task_complete session.error abort" },
    { read_shutdown, "session.shutdown" },
    { read_change, "session.context_changed session.model_change session.mode_changed "
                   "session.truncation session.context_cleared system.message system.notification "
                   "skill.invoked skill.invoked_ref skill.context_delivered "
                   "skill.context_delivered_ref" },
    { read_subagent_start, "subagent.started" },
    { read_subagent_end, "subagent.completed subagent.failed" },
    { read_stream_end, "result" },
    { NULL },
};

static struct event scan_event(struct scan *scan)
{
    static const struct scan_field fields[] = {
        SCAN_FIELD("type", struct event, type),
        SCAN_FIELD("data", struct event, data),
        SCAN_FIELD("id", struct event, id),
        SCAN_FIELD("timestamp", struct event, timestamp),
        SCAN_FIELD("agentId", struct event, agent),
        SCAN_FIELD("ephemeral", struct event, is_ephemeral),
        SCAN_FIELD("exitCode", struct event, exit_code),
        { 0 },
    };
    struct event event = { 0 };

    scan_fields(scan, fields, &event);
    return event;
}

static void read_event(void *context, struct scan *scan, int64_t line)
{
    struct copilot *copilot = context;
    struct event event = scan_event(scan);
    const char *type = span_text(&copilot->transcript.scratch, event.type);
    const struct event_reader *reader = event_readers;

    if (scan->has_failed)
        return;
    while (reader->read && !lists(reader->types, type))
        reader++;
    if (!reader->read) {
        if (!span_is_true(event.is_ephemeral) && !after_any(type, of_no_interest))
            transcript_count_unknown(&copilot->transcript, event.type, line);
        return;
    }
    if (!copilot->main || text_equal(type, "session.start"))
        begin_session(copilot, &event);
    event.at = moment_of(&copilot->transcript, event.timestamp, line);
    event.speaker = speaker_of(copilot, &event);
    event.thread = event.speaker->thread;
    thread_touch(event.thread, event.at);
    reader->read(copilot, &event);
}

/* A stream names its session only in its last line, and every fact needs that name. */
static int find_streamed_sessions(struct import *import, struct strings *ids, struct error *err)
{
    const char *text = NULL;
    size_t length = 0;

    if (text_starts_with(source_head(import->source), "{\"type\":\"session.start\""))
        return 0;
    if (input_ahead(import->source->input, LONGEST_STREAM_SEARCHED, &text, &length, err) < 0)
        return -1;
    for (const char *at = text, *end = text + length; (at = memchr(at, '{', (size_t)(end - at)));
         at++) {
        const struct span rest = { at, (size_t)(end - at) };
        const char *id = text_starts_with(at, "{\"type\":\"result\"")
                             ? text_in(import->arena, rest, "sessionId")
                             : NULL;

        if (id)
            strings_add(import->arena, ids, id);
    }
    return 0;
}

static bool is_copilot_event(struct scan *scan)
{
    const struct event event = scan_event(scan);

    if (span_is(event.type, "session.start"))
        return span_is_string(span_member(event.data, "sessionId"));
    return event.data.start && event.id.start && event.timestamp.start &&
           (span_is_true(event.is_ephemeral) || span_is(event.type, "assistant.turn_start") ||
            span_member(event.data, "toolRequests").start);
}

static bool recognises(struct source *source)
{
    return transcript_recognises(source, is_copilot_event) &&
           strstr(source_head(source), "\"data\"");
}

/* A file that has grown is read again whole: its last event may bill any earlier request. */
static int load(struct import *import, struct error *err)
{
    struct copilot copilot = { { import, "copilot-cli" } };

    if (find_streamed_sessions(import, &copilot.streamed_sessions, err) < 0)
        return -1;
    return transcript_load(&copilot.transcript, read_event, &copilot, err);
}

const struct importer copilot_importer = {
    .name = "copilot-cli", .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
};
