/* Codex CLI rollouts. */
#include "ingest/formats/transcript/codex.h"

#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/transcript/failure.h"

enum {
    UUID_LENGTH = 36,
    UUID_TIME_LENGTH = 13,
    UUID_VERSION_AT = 14,
    /* A fork writes its parent's history at once, so whatever comes later is its own. */
    LONGEST_REPLAY_MS = 2000
};

struct record {
    struct span timestamp;
    struct span type;
    struct payload payload;
};

static void scan_record(struct scan *scan, struct record *record)
{
    static const struct scan_field record_fields[] = {
        SCAN_FIELD("timestamp", struct record, timestamp),
        SCAN_FIELD("type", struct record, type),
        { 0 },
    };
    static const struct scan_field payload_fields[] = {
        SCAN_FIELD("type", struct payload, type),
        SCAN_FIELD("name", struct payload, name),
        SCAN_FIELD("call_id", struct payload, call_id),
        SCAN_FIELD("arguments", struct payload, arguments),
        SCAN_FIELD("input", struct payload, input),
        SCAN_FIELD("output", struct payload, output),
        SCAN_FIELD("turn_id", struct payload, turn),
        { 0 },
    };
    struct span key;

    *record = (struct record){ 0 };
    if (!scan_enter(scan, '{'))
        return;
    while (scan_key(scan, &key)) {
        const char *start = scan->at;

        if (span_is(key, "payload")) {
            scan_fields(scan, payload_fields, &record->payload);
            record->payload.whole = (struct span){ start, (size_t)(scan->at - start) };
        } else {
            scan_keep(scan, key, record_fields, record);
        }
    }
}

static void describe_source(struct transcript *transcript, struct thread *thread, struct span meta)
{
    const struct span source = span_member(meta, "source");
    const struct span subagent = span_member(source, "subagent");

    if (!subagent.start) {
        if (span_is_string(source))
            thread->origin =
                span_is(source, "exec") || span_is(source, "mcp") ? "headless" : "interactive";
        return;
    }
    thread->origin = "subagent";
    transcript_update(transcript, &thread->agent_type, subagent);
    transcript_update(transcript, &thread->agent_type,
                      span_member(subagent, "thread_spawn.agent_role"));
    transcript_update(transcript, &thread->parent, span_member(meta, "parent_thread_id"));
    transcript_update(transcript, &thread->parent,
                      span_member(subagent, "thread_spawn.parent_thread_id"));
}

static void read_session(struct codex *codex, struct span meta, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    const char *id = span_text(&transcript->scratch, span_member(meta, "id"));

    if (codex->thread || !id) {
        codex->is_replaying =
            codex->thread && !text_equal(id, codex->thread->id) && codex->thread->seq == 0;
        return;
    }
    reader_locate(&codex->reader, span_member(meta, "cwd"),
                  span_member(meta, "git.repository_url"));
    struct thread *thread = transcript_thread(transcript, id, NULL);

    codex->thread = thread;
    thread->agent = "codex";
    thread_touch(thread, at);
    transcript_update(transcript, &thread->version, span_member(meta, "cli_version"));
    transcript_update(transcript, &thread->branch, span_member(meta, "git.branch"));
    describe_source(transcript, thread, meta);
}

static bool is_time_ordered(const char *uuid)
{
    return uuid && strlen(uuid) == UUID_LENGTH && uuid[UUID_VERSION_AT] == '7';
}

static void start_turn(struct codex *codex, const struct payload *payload, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;
    const char *turn = span_text(&transcript->scratch, payload->turn);

    codex->has_turns = true;
    /* A turn from before the thread existed is its parent's. Within a millisecond, ids are random.
     */
    if (is_time_ordered(turn) && is_time_ordered(thread->id))
        codex->is_replaying = thread->seq == 0 && strncmp(turn, thread->id, UUID_TIME_LENGTH) < 0;
    else if (at.time_ms > thread->start.time_ms + LONGEST_REPLAY_MS)
        codex->is_replaying = false;
    if (codex->is_replaying)
        return;
    if (thread->next.calls.count == 0)
        reader_checkpoint(&codex->reader, thread, codex->total_tokens);
    codex->processes = (struct map){ 0 };
    thread_prompt(transcript, thread, at, text_equal(thread->origin, "subagent"));
    thread->run.outcome = NULL;
}

/* Counts are repeated. Only one whose running total has moved stands for a request. */
static void read_token_count(struct codex *codex, const struct payload *payload, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;
    const struct span info = span_member(payload->whole, "info");
    const struct span last = span_member(info, "last_token_usage");
    const int64_t total =
        sum_known(span_count(span_member(info, "total_token_usage.input_tokens")),
                  span_count(span_member(info, "total_token_usage.output_tokens")));
    const int64_t context = span_count(span_member(last, "input_tokens"));
    const int64_t cached =
        smaller_known(known_or(span_count(span_member(last, "cached_input_tokens")), 0), context);
    const int64_t output = span_count(span_member(last, "output_tokens"));

    if (!is_known(context) || (is_known(total) && total == codex->total_tokens))
        return;
    codex->total_tokens = total;
    if (codex->is_replaying || (context == 0 && output <= 0))
        return;
    thread->context_window =
        larger(thread->context_window, span_count(span_member(info, "model_context_window")));
    thread_request(transcript, thread,
                   arena_printf(&transcript->scratch, "%s#%" PRId64, thread->id, thread->seq + 1),
                   codex->model, (struct usage){ context - cached, 0, UNKNOWN, cached, output },
                   at);
    thread->current.is_final = true;
}

static void end_turn(struct thread *thread, const char *outcome, struct moment at)
{
    thread->run.outcome = outcome;
    thread->run.last_ms = larger(thread->run.last_ms, at.time_ms);
}

static void fail_turn(struct codex *codex, struct error_signs signs, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;

    /* A turn that is refused at once has no request to be named after. */
    if (!thread->run.id)
        thread->run.id =
            arena_printf(transcript->import->arena, "%s@%" PRId64, thread->id, at.line);
    thread->run.failure = failure_of(transcript, signs);
    thread->run.end_line = at.line;
    end_turn(thread, "error", at);
}

static void complete_turn(struct codex *codex, const struct payload *payload, struct moment at)
{
    const struct span error = span_member(payload->whole, "error");

    if (!error.start || *error.start != '{') {
        end_turn(codex->thread, "success", at);
        return;
    }
    struct error_signs signs = {
        .code = span_member(error, "codex_error_info"),
        .text = span_text(&codex->reader.transcript.scratch, span_member(error, "message")),
    };
    struct scan scan = scan_of(signs.code);

    /* A code with a status is the one key of an object. */
    if (scan_enter(&scan, '{') && scan_key(&scan, &signs.code))
        signs.status = span_member(scan_value(&scan), "http_status_code");
    fail_turn(codex, signs, at);
}

static void abort_turn(struct codex *codex, const struct payload *payload, struct moment at)
{
    const struct span reason = span_member(payload->whole, "reason");

    if (failure_is_code(reason))
        fail_turn(codex, (struct error_signs){ .code = reason }, at);
    else
        end_turn(codex->thread, "interrupted", at);
}

static void read_event(struct codex *codex, const struct payload *payload, struct moment at)
{
    if (span_is(payload->type, "token_count"))
        read_token_count(codex, payload, at);
    else if (span_is(payload->type, "task_started"))
        start_turn(codex, payload, at);
    else if (codex->is_replaying)
        return;
    else if (span_is(payload->type, "task_complete"))
        complete_turn(codex, payload, at);
    else if (span_is(payload->type, "turn_aborted"))
        abort_turn(codex, payload, at);
    else if (span_is(payload->type, "user_message") && !codex->has_turns)
        thread_prompt(&codex->reader.transcript, codex->thread, at, false);
}

static bool ends_with(struct span string, const char *suffix)
{
    const size_t length = strlen(suffix);

    return string.length >= length + 2 &&
           memcmp(string.start + string.length - 1 - length, suffix, length) == 0;
}

static void read_item(struct codex *codex, const struct payload *payload, struct moment at)
{
    const bool is_message = span_is(payload->type, "message");
    const bool is_answer = is_message && span_is(span_member(payload->whole, "role"), "assistant");

    if (ends_with(payload->type, "_call"))
        codex_read_call(codex, payload, at.line);
    else if (ends_with(payload->type, "_output"))
        codex_read_output(codex, payload, at);
    else if (is_message && !is_answer)
        codex->thread->is_disturbed = true;
    if (!codex->has_turns && (is_answer || !is_message))
        end_turn(codex->thread, is_answer ? "success" : NULL, at);
}

static void read_turn_context(struct codex *codex, struct span context)
{
    struct thread *thread = codex->thread;

    transcript_update(&codex->reader.transcript, &codex->model, span_member(context, "model"));
    thread_watch_prefix(thread, PREFIX_MODE, span_member(context, "collaboration_mode.mode"));
    thread_watch_prefix(thread, PREFIX_EFFORT, span_member(context, "effort"));
    thread_watch_prefix(thread, PREFIX_INSTRUCTIONS, span_member(context, "user_instructions"));
    thread_watch_prefix(thread, PREFIX_PERMISSIONS, span_member(context, "sandbox_policy"));
}

static void read_own_record(struct codex *codex, const struct record *record, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;

    if (span_is(record->type, "response_item"))
        read_item(codex, &record->payload, at);
    else if (span_is(record->type, "compacted"))
        put_compaction(transcript, thread,
                       arena_printf(&transcript->scratch, "%s:%" PRId64, thread->id, thread->seq),
                       NULL, UNKNOWN, at);
    else
        import_remark(transcript->import, at.line, "a record of the unknown type '%.40s'",
                      text_or(span_text(&transcript->scratch, record->type), ""));
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct codex *codex = context;
    struct record record;

    scan_record(scan, &record);
    const struct moment at = moment_of(codex->reader.transcript.import, record.timestamp, line);

    /* A half-written count may still have its `info` whole, and a first line its id. */
    if (scan->has_failed && codex->thread && !span_is(record.payload.type, "token_count"))
        return;
    if (span_is(record.type, "session_meta")) {
        read_session(codex, record.payload.whole, at);
        return;
    }
    if (!codex->thread) {
        import_warn(codex->reader.transcript.import, line, "a record before the session's first");
        return;
    }
    if (!codex->has_turns && at.time_ms > codex->thread->start.time_ms + LONGEST_REPLAY_MS)
        codex->is_replaying = false;
    thread_touch(codex->thread, at);
    if (span_is(record.type, "turn_context"))
        read_turn_context(codex, record.payload.whole);
    else if (span_is(record.type, "event_msg"))
        read_event(codex, &record.payload, at);
    else if (!codex->is_replaying)
        read_own_record(codex, &record, at);
}

static bool is_session_record(struct scan *scan)
{
    struct record record;

    scan_record(scan, &record);
    return span_is(record.type, "session_meta") && record.payload.whole.start;
}

static bool recognises(struct source *source)
{
    return reader_recognises(source, is_session_record);
}

static int load(struct import *import, struct error *err)
{
    struct codex codex = { .reader.transcript.import = import, .total_tokens = UNKNOWN };

    codex.thread = reader_resume(&codex.reader, &codex.total_tokens);
    codex.model = codex.thread ? codex.thread->run.model : NULL;
    const int result = reader_run(&codex.reader, read_record, &codex, err);

    reader_close(&codex.reader);
    return result;
}

const struct importer codex_importer = {
    .name = "codex",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
