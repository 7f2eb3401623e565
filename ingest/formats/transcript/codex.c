/* Codex CLI rollouts. */
#include "ingest/formats/transcript/codex.h"

#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/transcript/failure.h"

enum {
    UUID_LENGTH = 36,
    UUID_SECOND_GROUP_AT = 9,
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

/*
 * After a revert, a thread goes on in a file named "…-THREAD_ROLLOUT", which refers to the
 * history that it keeps. So does a fork, but that is a new thread.
 */
static bool continues_thread(struct transcript *transcript, const char *id, struct span meta)
{
    const char *name = path_base(text_or(transcript->import->source->path, ""));
    const struct span base = span_member(meta, "history_base.thread_id");

    if (text_starts_with(name, "rollout-") &&
        strstr(name, arena_printf(&transcript->scratch, "%s_", id)))
        return true;
    return span_is(base, id) ||
           (span_is_string(base) && !span_is_string(span_member(meta, "forked_from_id")));
}

static bool is_time_ordered(const char *uuid)
{
    return uuid && strlen(uuid) == UUID_LENGTH && uuid[UUID_VERSION_AT] == '7';
}

/* Numbered on from the second at which it began, a later file's requests follow the others. */
static void continue_thread(struct thread *thread, struct moment at)
{
    thread->seq = larger(at.time_ms, 0) / 1000;
    if (!is_time_ordered(thread->id))
        return;
    /* The thread began when its id says, in the first two groups. */
    const uint32_t high = (uint32_t)strtoul(thread->id, NULL, 16);
    const uint16_t low = (uint16_t)strtoul(thread->id + UUID_SECOND_GROUP_AT, NULL, 16);

    thread->start.time_ms = smaller_known((int64_t)high << 16 | low, at.time_ms);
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
    if (continues_thread(transcript, id, meta))
        continue_thread(thread, at);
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

struct usage codex_usage(struct span counts)
{
    const int64_t context = span_count(span_member(counts, "input_tokens"));
    const int64_t output = span_count(span_member(counts, "output_tokens"));

    if (!is_known(context))
        return (struct usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, output };
    const int64_t read =
        smaller_known(known_or(span_count(span_member(counts, "cached_input_tokens")), 0), context);
    const int64_t written = smaller_known(
        known_or(span_count(span_member(counts, "cache_write_input_tokens")), 0), context - read);

    return (struct usage){ context - read - written, written, UNKNOWN, read, output };
}

const char *codex_request_id(struct arena *arena, const char *thread_id, int64_t seq)
{
    return arena_printf(arena, "%s#%" PRId64, thread_id, seq);
}

/* Counts are repeated, not always at once. A lower total alone may be one that began anew. */
static bool is_new_count(struct codex *codex, int64_t total, const struct usage *last)
{
    struct transcript *transcript = &codex->reader.transcript;
    const char *figures = arena_printf(&transcript->scratch, "%" PRId64 " %" PRId64 " %" PRId64,
                                       total, last->input, last->output);

    return !is_known(total) || (total != codex->total_tokens &&
                                map_add(transcript->import->arena, &codex->counts, figures));
}

static void read_token_count(struct codex *codex, const struct payload *payload, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;
    const struct span info = span_member(payload->whole, "info");
    const struct usage last = codex_usage(span_member(info, "last_token_usage"));
    const int64_t total =
        sum_known(span_count(span_member(info, "total_token_usage.input_tokens")),
                  span_count(span_member(info, "total_token_usage.output_tokens")));

    if (!is_known(last.input) || !is_new_count(codex, total, &last))
        return;
    codex->total_tokens = total;
    if (codex->is_replaying || (usage_context(&last) == 0 && last.output <= 0))
        return;
    codex->receipt.id = NULL;
    thread->context_window =
        larger(thread->context_window, span_count(span_member(info, "model_context_window")));
    thread_request(transcript, thread,
                   codex_request_id(&transcript->scratch, thread->id, thread->seq + 1),
                   codex->model, last, at);
    thread->current.is_final = true;
}

/* No count follows the request by which the provider compacts. */
static void put_uncounted_request(struct codex *codex)
{
    const struct receipt *receipt = &codex->receipt;

    if (receipt->id)
        put_side_request(&codex->reader.transcript, codex->thread, receipt->id, codex->model,
                         receipt->usage, receipt->at);
    codex->receipt.id = NULL;
}

static void read_receipt(struct codex *codex, struct span record, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    const char *response = span_text(&transcript->scratch, span_member(record, "response_id"));
    const struct usage usage = codex_usage(span_member(record, "usage"));

    if (!response || !is_known(usage.input) ||
        !span_is(span_member(record, "thread_id"), codex->thread->id))
        return;
    const char *id = arena_printf(transcript->import->arena, "%s:%s", codex->thread->id, response);

    if (!map_add(transcript->import->arena, &codex->counts, id))
        return;
    put_uncounted_request(codex);
    codex->receipt = (struct receipt){ id, usage, at };
}

static void end_turn(struct thread *thread, const char *outcome, struct moment at)
{
    thread->run.outcome = outcome;
    thread->run.last_ms = larger(thread->run.last_ms, at.time_ms);
}

/* It has no request to be named after, so a stream of the same turn names it otherwise. */
static void name_refused_run(struct transcript *transcript, struct thread *thread, struct moment at)
{
    struct arena *scratch = &transcript->scratch;

    thread->run.id = arena_printf(transcript->import->arena, "%s@%" PRId64, thread->id, at.line);
    struct fact run = fact_new("run", thread->run.id);

    fact_set_integer(&run, "time", known_or(thread->run.start.time_ms, at.time_ms));
    fact_set_list(&run, "replaces", scratch,
                  json_pack("[o]", value_from_text(reported_run_id(scratch, thread->id, 0))));
    import_observed_at(transcript->import, 0);
    import_put(transcript->import, &run, at.line);
}

static void fail_turn(struct codex *codex, struct error_signs signs, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;

    if (!thread->run.id)
        name_refused_run(transcript, thread, at);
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
    else
        codex_read_activity(codex, payload, at);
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
    else if ((is_message && !is_answer) || span_is(payload->type, "agent_message"))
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

static void read_compaction(struct codex *codex, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct thread *thread = codex->thread;

    put_uncounted_request(codex);
    put_compaction(transcript, thread,
                   arena_printf(&transcript->scratch, "%s:%" PRId64, thread->id, thread->seq), NULL,
                   UNKNOWN, at);
}

static bool is_bookkeeping(struct span type)
{
    return span_is(type, "world_state") || span_is(type, "retained_context") ||
           span_is(type, "security_risk_score") || span_is(type, "realtime_item") ||
           span_is(type, "inter_agent_communication_metadata");
}

static void read_own_record(struct codex *codex, const struct record *record, struct moment at)
{
    if (span_is(record->type, "response_item"))
        read_item(codex, &record->payload, at);
    else if (span_is(record->type, "token_usage_record"))
        read_receipt(codex, record->payload.whole, at);
    else if (span_is(record->type, "compacted"))
        read_compaction(codex, at);
    else if (span_is(record->type, "inter_agent_communication"))
        codex->thread->is_disturbed = true;
    else if (!is_bookkeeping(record->type))
        reader_count_unknown(&codex->reader, record->type, at.line);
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
