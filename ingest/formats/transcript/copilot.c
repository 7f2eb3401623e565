/* GitHub Copilot CLI: a saved session's events.jsonl, and the output of `--output-format json`. */
#include "ingest/formats/transcript/copilot.h"

#include "ingest/formats/formats.h"
#include "ingest/formats/transcript/failure.h"

enum {
    LONGEST_STREAM_SEARCHED = 64 << 20
};

const char *copilot_event_id(struct copilot *copilot, const struct event *event)
{
    enum {
        UUID_LENGTH = 36
    };
    struct arena *scratch = &copilot->reader.transcript.scratch;
    const char *id = span_text(scratch, event->id);

    if (id && strlen(id) >= UUID_LENGTH)
        return id;
    return arena_printf(scratch, "%s@%" PRId64, copilot->main->thread->id, event->at.line);
}

static struct speaker *add_speaker(struct copilot *copilot, const char *id)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct speaker *speaker = arena_alloc(transcript->import->arena, sizeof *speaker);

    speaker->thread = transcript_thread(transcript, id, NULL);
    speaker->thread->agent = "copilot-cli";
    return speaker;
}

/* A stream has no `session.start`. One that was cut short is named after its first event. */
static void begin_session(struct copilot *copilot, const struct event *event)
{
    struct arena *scratch = &copilot->reader.transcript.scratch;
    const char *saved = span_is(event->type, "session.start")
                            ? span_text(scratch, span_member(event->data, "sessionId"))
                            : NULL;
    const char *id = saved;

    if (!id && copilot->streams_ended < copilot->streamed_sessions.count)
        id = copilot->streamed_sessions.items[copilot->streams_ended];
    copilot->main = add_speaker(copilot, text_or(id, text_or(span_text(scratch, event->id), "?")));
    copilot->main->thread->is_echo = !saved;
    copilot->main->thread->origin = saved ? NULL : "headless";
}

static struct speaker *subagent_named(struct copilot *copilot, struct span name)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct arena *arena = transcript->import->arena;
    const struct thread *main = copilot->main->thread;
    const char *key = text_or(span_text(&transcript->scratch, name), "");
    struct speaker *speaker = map_get(&copilot->subagents, key);

    if (speaker)
        return speaker;
    speaker = add_speaker(copilot, arena_printf(&transcript->scratch, "%s:%s", main->id, key));
    speaker->thread->parent = main->id;
    speaker->thread->origin = "subagent";
    speaker->thread->version = main->version;
    speaker->thread->branch = main->branch;
    speaker->thread->is_echo = main->is_echo;
    map_put(arena, &copilot->subagents, arena_strdup(arena, key), speaker);
    return speaker;
}

/* Before `agentId`, a subagent's events named the call that started it. */
static struct speaker *speaker_of(struct copilot *copilot, const struct event *event)
{
    struct span name = event->agent;

    if (!span_is_string(name))
        name = span_member(event->data, span_starts_with(event->type, "subagent.")
                                            ? "toolCallId"
                                            : "parentToolCallId");
    if (!span_is_string(name) && span_is(event->type, "session.usage_record"))
        name = span_member(event->data, "usage.parentToolCallId");
    return span_is_string(name) ? subagent_named(copilot, name) : copilot->main;
}

static void read_start(struct copilot *copilot, const struct event *event)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct thread *thread = event->speaker->thread;
    const struct span context = span_member(event->data, "context");
    const char *host = span_text(scratch, span_member(context, "repositoryHost"));
    const char *name = span_text(scratch, span_member(context, "repository"));
    const char *remote =
        name ? arena_printf(scratch, "\"https://%s/%s\"", text_or(host, "github.com"), name) : NULL;

    reader_locate(&copilot->reader, span_member(context, "cwd"),
                  (struct span){ remote, remote ? strlen(remote) : 0 });
    transcript_update(transcript, &thread->version, span_member(event->data, "copilotVersion"));
    transcript_update(transcript, &thread->branch, span_member(context, "branch"));
    /* The calls of a program that was killed are in no total. */
    copilot->unbilled.count = 0;
}

static void read_context_change(struct copilot *copilot, const struct event *event)
{
    transcript_update(&copilot->reader.transcript, &event->speaker->thread->branch,
                      span_member(event->data, "branch"));
}

static void read_model_change(struct copilot *copilot, const struct event *event)
{
    (void)copilot;
    event->speaker->model = NULL;
}

static void read_mode_change(struct copilot *copilot, const struct event *event)
{
    (void)copilot;
    thread_change_prefix(event->speaker->thread, "mode");
}

static void read_disturbance(struct copilot *copilot, const struct event *event)
{
    (void)copilot;
    event->speaker->thread->is_disturbed = true;
}

static void read_turn_start(struct copilot *copilot, const struct event *event)
{
    copilot_put_early_usage(copilot, event->speaker);
    event->speaker->is_responding = false;
    event->speaker->thread->run.outcome = NULL;
}

static void read_prompt(struct copilot *copilot, const struct event *event)
{
    const bool continues = event->speaker != copilot->main ||
                           span_is_true(span_member(event->data, "isAutopilotContinuation")) ||
                           span_is(span_member(event->data, "delivery"), "steering") ||
                           span_starts_with(span_member(event->data, "source"), "skill-");

    thread_prompt(&copilot->reader.transcript, event->speaker->thread, event->at, continues);
    read_turn_start(copilot, event);
}

static void end_run(const struct event *event, const char *outcome)
{
    struct agent_run *run = &event->speaker->thread->run;

    run->outcome = outcome;
    run->last_ms = larger(run->last_ms, event->at.time_ms);
    run->end_line = event->at.line;
}

static void read_message(struct copilot *copilot, const struct event *event)
{
    struct scan requests = scan_of(span_member(event->data, "toolRequests"));

    copilot_read_response(copilot, event);
    if (scan_enter(&requests, '[')) {
        while (scan_item(&requests))
            copilot_read_call(copilot, event->speaker, scan_value(&requests), event->at.line);
    }
    end_run(event, event->speaker->thread->current.calls.count == 0 ? "success" : NULL);
}

static void read_task_complete(struct copilot *copilot, const struct event *event)
{
    const struct span success = span_member(event->data, "success");

    (void)copilot;
    if (!success.start || span_is_true(success))
        end_run(event, "success");
}

/* The cause is NULL where the signs must tell it. */
static void fail_run(struct copilot *copilot, const struct event *event, const char *cause,
                     struct error_signs signs)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct agent_run *run = &event->speaker->thread->run;

    if (!run->id)
        run->id = arena_strdup(transcript->import->arena, copilot_event_id(copilot, event));
    run->failure = failure_of(transcript, signs);
    run->failure.cause = text_or(cause, run->failure.cause);
    end_run(event, "error");
}

static const char *data_text(struct copilot *copilot, const struct event *event, const char *path)
{
    return span_text(&copilot->reader.transcript.scratch, span_member(event->data, path));
}

static void read_error(struct copilot *copilot, const struct event *event)
{
    static const char *const causes[][2] = {
        { "authentication", "auth" },
        { "authorization", "auth" },
        { "quota", "budget" },
        { "context_limit", "context_overflow" },
    };
    const struct span type = span_member(event->data, "errorType");
    const struct error_signs signs = { type, span_member(event->data, "statusCode"),
                                       data_text(copilot, event, "message"),
                                       span_is(type, "query") || span_is(type, "policy") };
    const char *cause = NULL;

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (span_is(type, causes[i][0]))
            cause = causes[i][1];
    }
    /* What goes wrong between runs is no failure of the last. */
    if (!event->speaker->thread->run.outcome)
        fail_run(copilot, event, cause, signs);
}

static void read_abort(struct copilot *copilot, const struct event *event)
{
    const struct span reason = span_member(event->data, "reason");

    if (span_is(reason, "autopilot_credit_limit"))
        fail_run(copilot, event, "budget", (struct error_signs){ .code = reason });
    else if (!event->speaker->thread->run.outcome)
        end_run(event, "interrupted");
}

static void read_shutdown(struct copilot *copilot, const struct event *event)
{
    copilot_put_early_usage(copilot, event->speaker);
    copilot_read_totals(copilot, event);
    if (span_is(span_member(event->data, "shutdownType"), "error") &&
        !event->speaker->thread->run.outcome)
        fail_run(copilot, event, "crash",
                 (struct error_signs){ .text = data_text(copilot, event, "errorReason") });
}

static void read_stream_end(struct copilot *copilot, const struct event *event)
{
    if (span_count(event->exit_code) > 0 && !event->speaker->thread->run.outcome)
        fail_run(copilot, event, NULL, (struct error_signs){ 0 });
    copilot_put_early_usage(copilot, copilot->main);
    copilot->streams_ended++;
    copilot->main = NULL;
}

static void read_compaction(struct copilot *copilot, const struct event *event)
{
    const struct span trigger = span_member(event->data, "trigger");
    const char *word = span_is(trigger, "manual") ? "manual" : "auto";

    copilot_read_compaction_usage(copilot, event);
    if (span_is_true(span_member(event->data, "success")))
        put_compaction(&copilot->reader.transcript, event->speaker->thread,
                       copilot_event_id(copilot, event), span_is_string(trigger) ? word : NULL,
                       span_count(span_member(event->data, "preCompactionTokens")), event->at);
}

static void read_subagent_start(struct copilot *copilot, const struct event *event)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct arena *arena = transcript->import->arena;
    struct thread *child = event->speaker->thread;
    const struct span call_id = span_member(event->data, "toolCallId");
    const char *key = text_or(span_text(arena, call_id), "");
    const struct speaker *parent = map_get(&copilot->delegators, key);
    struct call *call = parent ? copilot_find_call(copilot, parent->thread, call_id) : NULL;

    map_put(arena, &copilot->subagents, key, event->speaker);
    transcript_update(transcript, &child->agent_type, span_member(event->data, "agentName"));
    if (!call || parent == event->speaker)
        return;
    child->parent = parent->thread->id;
    call->child = child->id;
}

static void read_subagent_end(struct copilot *copilot, const struct event *event)
{
    copilot_put_early_usage(copilot, event->speaker);
    if (span_is(event->type, "subagent.failed"))
        fail_run(copilot, event, NULL,
                 (struct error_signs){ .text = data_text(copilot, event, "error") });
    else if (span_is_true(span_member(event->data, "cancelled")))
        end_run(event, "interrupted");
    else if (!event->speaker->thread->run.outcome)
        end_run(event, "success");
}

static const struct event_reader {
    const char *type;
    void (*read)(struct copilot *copilot, const struct event *event);
} event_readers[] = {
    { "assistant.message", read_message },
    { "assistant.turn_start", read_turn_start },
    { "tool.execution_complete", copilot_read_result },
    { "session.usage_record", copilot_read_usage },
    { "user.message", read_prompt },
    { "session.start", read_start },
    { "session.resume", read_start },
    { "session.context_changed", read_context_change },
    { "session.model_change", read_model_change },
    { "session.mode_changed", read_mode_change },
    { "session.compaction_complete", read_compaction },
    { "session.task_complete", read_task_complete },
    { "session.error", read_error },
    { "session.shutdown", read_shutdown },
    { "session.truncation", read_disturbance },
    { "session.context_cleared", read_disturbance },
    { "system.message", read_disturbance },
    { "system.notification", read_disturbance },
    { "skill.invoked", read_disturbance },
    { "skill.invoked_ref", read_disturbance },
    { "skill.context_delivered", read_disturbance },
    { "skill.context_delivered_ref", read_disturbance },
    { "subagent.started", read_subagent_start },
    { "subagent.completed", read_subagent_end },
    { "subagent.failed", read_subagent_end },
    { "abort", read_abort },
    { "result", read_stream_end },
};

/* The other saved events of Copilot's schema, by how their types begin. */
static bool is_of_no_interest(struct span type)
{
    static const char *const beginnings[] = {
        "tool.execution_start",
        "assistant.turn_end",
        "assistant.reasoning",
        "hook.",
        "model.",
        "permission.",
        "external_tool.",
        "tool.user_requested",
        "tool_search.",
        "subagent.selected",
        "subagent.deselected",
        "session.info",
        "session.warning",
        "session.usage_checkpoint",
        "session.auto_mode_resolved",
        "session.permissions_changed",
        "session.compaction_start",
        "session.plan_changed",
        "session.workspace_file_changed",
        "session.handoff",
        "session.schedule_",
        "session.canvas.",
        "session.binary_asset",
        "session.remote_steerable_changed",
        "session.autopilot_objective_changed",
        "session.session_limits_changed",
    };

    for (size_t i = 0; i < COUNT_OF(beginnings); i++) {
        if (span_starts_with(type, beginnings[i]))
            return true;
    }
    return false;
}

static const struct event_reader *reader_for(struct span type)
{
    for (size_t i = 0; i < COUNT_OF(event_readers); i++) {
        if (span_is(type, event_readers[i].type))
            return &event_readers[i];
    }
    return NULL;
}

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
    const struct event_reader *reader = reader_for(event.type);

    if (scan->has_failed)
        return;
    if (!reader) {
        if (!span_is_true(event.is_ephemeral) && !is_of_no_interest(event.type))
            reader_count_unknown(&copilot->reader, event.type, line);
        return;
    }
    if (!copilot->main || span_is(event.type, "session.start"))
        begin_session(copilot, &event);
    event.at = moment_of(copilot->reader.transcript.import, event.timestamp, line);
    event.speaker = speaker_of(copilot, &event);
    thread_touch(event.speaker->thread, event.at);
    reader->read(copilot, &event);
}

/* A stream names its session only in its last line, and every fact needs that name. */
static int find_streamed_sessions(struct copilot *copilot, struct error *err)
{
    static const char opening[] = "{\"type\":\"result\"";
    struct import *import = copilot->reader.transcript.import;
    const char *text = NULL;
    size_t length = 0;

    if (text_starts_with(source_head(import->source), "{\"type\":\"session.start\""))
        return 0;
    if (input_ahead(import->source->input, LONGEST_STREAM_SEARCHED, &text, &length, err) < 0)
        return -1;
    for (const char *at = text, *end = text + length; (at = memchr(at, '{', (size_t)(end - at)));
         at++) {
        const struct span rest = { at, (size_t)(end - at) };

        if (rest.length < sizeof opening || memcmp(at, opening, sizeof opening - 1) != 0)
            continue;
        const char *id = span_text(import->arena, span_member(rest, "sessionId"));

        if (id)
            strings_add(import->arena, &copilot->streamed_sessions, id);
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
    return reader_recognises(source, is_copilot_event) && strstr(source_head(source), "\"data\"");
}

/* A file that has grown is read again whole: its last event may bill any earlier request. */
static int load(struct import *import, struct error *err)
{
    struct copilot copilot = { .reader.transcript.import = import };

    if (find_streamed_sessions(&copilot, err) < 0)
        return -1;
    const int result = reader_run(&copilot.reader, read_event, &copilot, err);

    reader_close(&copilot.reader);
    return result;
}

const struct importer copilot_importer = {
    .name = "copilot-cli",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
