/* Codex CLI rollouts. */
#include "ingest/formats/transcript/codex.h"

#include "base/path.h"

enum {
    UUID_SECOND_GROUP_AT = 9,
    UUID_TIME_LENGTH = 13,
    UUID_VERSION_AT = 14,
    /* A fork writes its parent's history at once, so whatever comes later is its own. */
    LONGEST_REPLAY_MS = 2000
};

static const char bookkeeping[] = "world_state retained_context security_risk_score realtime_item "
                                  "inter_agent_communication_metadata";

static struct payload scan_record(struct scan *scan)
{
    static const struct scan_field fields[] = {
        SCAN_FIELD("type", struct payload, type),
        SCAN_FIELD("name", struct payload, name),
        SCAN_FIELD("call_id", struct payload, call_id),
        SCAN_FIELD("arguments", struct payload, arguments),
        SCAN_FIELD("input", struct payload, input),
        SCAN_FIELD("output", struct payload, output),
        SCAN_FIELD("turn_id", struct payload, turn),
        { 0 },
    };
    struct payload record = { 0 };

    scan_enter(scan, '{');
    for (struct span key; scan_key(scan, &key);) {
        const char *start = scan->at;

        if (span_is(key, "payload")) {
            scan_fields(scan, fields, &record);
            record.whole = (struct span){ start, (size_t)(scan->at - start) };
        } else if (span_is(key, "type")) {
            record.record_type = scan_value(scan);
        } else if (span_is(key, "timestamp")) {
            record.timestamp = scan_value(scan);
        } else {
            scan_value(scan);
        }
    }
    return record;
}

static void describe_source(struct thread *thread, struct span meta)
{
    const struct span source = span_member(meta, "source");
    const struct span subagent = span_member(source, "subagent");
    const struct span spawn = span_member(subagent, "thread_spawn");
    struct arena *arena = thread->lasting;

    if (subagent.start) {
        thread->origin = "subagent";
        thread->agent_type =
            text_or(text_in(arena, spawn, "agent_role"), span_text(arena, subagent));
        thread->parent = text_or(text_in(arena, spawn, "parent_thread_id"),
                                 text_in(arena, meta, "parent_thread_id"));
    } else if (span_is_string(source)) {
        thread->origin = span_is_among(source, "exec mcp") ? "headless" : "interactive";
    }
}

/*
 * After a revert, a thread goes on in a file named "…-THREAD_ROLLOUT", which refers to the
 * history that it keeps. So does a fork, but that is a new thread.
 */
static bool is_continued(const struct thread *thread, struct span meta)
{
    const char *name = path_base(text_or(thread->transcript->import->source->path, ""));
    const struct span base = span_member(meta, "history_base.thread_id");

    if (text_starts_with(name, "rollout-") && *text_after(name, thread->id) == '_')
        return true;
    return span_is(base, thread->id) ||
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
    struct arena *arena = codex->transcript.import->arena;
    const char *id = text_in(arena, meta, "id");

    if (codex->thread || !id) {
        codex->is_replaying =
            codex->thread && !text_equal(id, codex->thread->id) && codex->thread->seq == 0;
        return;
    }
    transcript_locate(&codex->transcript, text_in(arena, meta, "cwd"),
                      text_in(arena, meta, "git.repository_url"));
    codex->thread = transcript_thread(&codex->transcript, id);
    codex->thread->version = text_in(arena, meta, "cli_version");
    codex->thread->branch = text_in(arena, meta, "git.branch");
    thread_touch(codex->thread, at);
    describe_source(codex->thread, meta);
    if (is_continued(codex->thread, meta))
        continue_thread(codex->thread, at);
}

static void start_turn(struct codex *codex, const struct payload *payload)
{
    struct thread *thread = codex->thread;
    const char *turn = span_text(thread->scratch, payload->turn);

    codex->has_turns = true;
    /* A turn from before the thread existed is its parent's. In one millisecond, ids are random. */
    if (is_time_ordered(turn) && is_time_ordered(thread->id))
        codex->is_replaying = thread->seq == 0 && strncmp(turn, thread->id, UUID_TIME_LENGTH) < 0;
    else if (payload->at.time_ms > thread->start.time_ms + LONGEST_REPLAY_MS)
        codex->is_replaying = false;
    if (codex->is_replaying)
        return;
    if (thread->next.calls.count == 0)
        thread_checkpoint(thread, codex->total_tokens);
    codex->processes = (struct map){ 0 };
    thread_prompt(thread, payload->at, text_equal(thread->origin, "subagent"));
    thread->run.outcome = NULL;
}

struct usage codex_usage(struct span counts)
{
    const int64_t context = count_in(counts, "input_tokens");
    const int64_t output = count_in(counts, "output_tokens");

    if (!is_known(context))
        return (struct usage){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, output };
    const int64_t read =
        smaller_known(known_or(count_in(counts, "cached_input_tokens"), 0), context);
    const int64_t written =
        smaller_known(known_or(count_in(counts, "cache_write_input_tokens"), 0), context - read);

    return usage_from_context(context, written, read, output);
}

static void read_token_count(struct codex *codex, const struct payload *payload)
{
    struct thread *thread = codex->thread;
    const struct span info = span_member(payload->whole, "info");
    const struct usage last = codex_usage(span_member(info, "last_token_usage"));
    const int64_t total = sum_known(count_in(info, "total_token_usage.input_tokens"),
                                    count_in(info, "total_token_usage.output_tokens"));
    const char *figures = arena_printf(thread->scratch, "%" PRId64 " %" PRId64 " %" PRId64, total,
                                       last.input, last.output);

    if (!is_known(last.input))
        return;
    /* Counts are repeated, not always at once. A lower total alone may be one that began anew. */
    if (is_known(total) &&
        (total == codex->total_tokens || !map_add(thread->lasting, &codex->counts, figures)))
        return;
    codex->total_tokens = total;
    if (codex->is_replaying || (usage_context(&last) == 0 && last.output <= 0))
        return;
    codex->receipt.id = NULL;
    thread->context_window = larger(thread->context_window, count_in(info, "model_context_window"));
    thread_request(thread,
                   arena_printf(thread->scratch, "%s#%" PRId64, thread->id, thread->seq + 1),
                   codex->model, last, payload->at);
}

/* No count follows the request by which the provider compacts. */
static void put_uncounted_request(struct codex *codex)
{
    codex->receipt.model = codex->model;
    put_side_request(codex->receipt);
    codex->receipt.id = NULL;
}

static void read_receipt(struct codex *codex, const struct payload *payload)
{
    const struct thread *thread = codex->thread;
    const char *response = text_in(thread->scratch, payload->whole, "response_id");
    const struct usage usage = codex_usage(span_member(payload->whole, "usage"));

    if (!response || !is_known(usage.input) || !says(payload->whole, "thread_id", thread->id))
        return;
    const char *id = arena_printf(thread->lasting, "%s:%s", thread->id, response);

    if (!map_add(thread->lasting, &codex->counts, id))
        return;
    put_uncounted_request(codex);
    codex->receipt = (struct side_request){ thread, id, NULL, usage, payload->at };
}

static void fail_turn(struct thread *thread, struct error_signs signs, struct moment at)
{
    struct scan object = scan_inside(signs.code, '{');

    /* A code with a status is the one key of an object. */
    if (scan_key(&object, &signs.code))
        signs.status = span_member(scan_value(&object), "http_status_code");
    /* With no request to be named after, it has another name in a stream of the same turn. */
    if (!thread->run.id) {
        thread->run.id = arena_printf(thread->lasting, "%s@%" PRId64, thread->id, at.line);
        thread->run.former_id = reported_run_id(thread, 0);
    }
    run_fail(&thread->run, failure_of(thread, signs), at);
}

static void end_turn(struct thread *thread, const struct payload *payload)
{
    const struct span error = span_member(payload->whole, "error");
    const struct span reason = span_member(payload->whole, "reason");
    const struct error_signs signs = { span_member(error, "codex_error_info"),
                                       .text = text_in(thread->scratch, error, "message") };
    const bool is_complete = span_is(payload->type, "task_complete");

    if (is_complete && error.start && *error.start == '{')
        fail_turn(thread, signs, payload->at);
    else if (failure_is_code(span_text(thread->scratch, reason)))
        fail_turn(thread, (struct error_signs){ reason }, payload->at);
    else
        run_advance(&thread->run, is_complete ? "success" : "interrupted", payload->at);
}

static void read_event(struct codex *codex, const struct payload *payload)
{
    if (span_is(payload->type, "token_count"))
        read_token_count(codex, payload);
    else if (span_is(payload->type, "task_started"))
        start_turn(codex, payload);
    else if (codex->is_replaying)
        return;
    else if (span_is_among(payload->type, "task_complete turn_aborted"))
        end_turn(codex->thread, payload);
    else if (span_is(payload->type, "user_message") && !codex->has_turns)
        thread_prompt(codex->thread, payload->at, false);
    else
        codex_read_activity(codex->thread, payload);
}

static void read_item(struct codex *codex, const struct payload *payload)
{
    const char *type = span_text(&codex->transcript.scratch, payload->type);
    const bool is_message = text_equal(type, "message");
    const bool is_answer = is_message && says(payload->whole, "role", "assistant");

    if (text_ends_with(type, "_call"))
        codex_read_call(codex, payload);
    else if (text_ends_with(type, "_output"))
        codex_read_output(codex, payload);
    else if ((is_message && !is_answer) || text_equal(type, "agent_message"))
        codex->thread->is_disturbed = true;
    if (!codex->has_turns && (is_answer || !is_message))
        run_advance(&codex->thread->run, is_answer ? "success" : NULL, payload->at);
}

static void follow(struct codex *codex, const struct payload *payload)
{
    const struct span type = payload->record_type;
    struct thread *thread = codex->thread;
    const struct span whole = payload->whole;

    if (!codex->has_turns && payload->at.time_ms > thread->start.time_ms + LONGEST_REPLAY_MS)
        codex->is_replaying = false;
    thread_touch(thread, payload->at);
    if (span_is(type, "turn_context")) {
        transcript_update(&codex->transcript, &codex->model, span_member(whole, "model"));
        thread_watch_prefix(thread, PREFIX_MODE, span_member(whole, "collaboration_mode.mode"));
        thread_watch_prefix(thread, PREFIX_EFFORT, span_member(whole, "effort"));
        thread_watch_prefix(thread, PREFIX_INSTRUCTIONS, span_member(whole, "user_instructions"));
        thread_watch_prefix(thread, PREFIX_PERMISSIONS, span_member(whole, "sandbox_policy"));
    } else if (span_is(type, "event_msg")) {
        read_event(codex, payload);
    } else if (codex->is_replaying) {
        return;
    } else if (span_is(type, "response_item")) {
        read_item(codex, payload);
    } else if (span_is(type, "token_usage_record")) {
        read_receipt(codex, payload);
    } else if (span_is(type, "compacted")) {
        put_uncounted_request(codex);
        put_compaction(thread, NULL, NULL, UNKNOWN, payload->at);
    } else if (span_is(type, "inter_agent_communication")) {
        thread->is_disturbed = true;
    } else if (!span_is_among(type, bookkeeping)) {
        transcript_count_unknown(&codex->transcript, type, payload->at.line);
    }
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct codex *codex = context;
    struct payload record = scan_record(scan);

    record.at = moment_of(&codex->transcript, record.timestamp, line);
    /* A half-written count may still have its `info` whole, and a first line its id. */
    if (scan->has_failed && codex->thread && !span_is(record.type, "token_count"))
        return;
    if (span_is(record.record_type, "session_meta"))
        read_session(codex, record.whole, record.at);
    else if (codex->thread)
        follow(codex, &record);
    else
        import_warn(codex->transcript.import, line, "a record before the session's first");
}

static bool is_session_record(struct scan *scan)
{
    const struct payload record = scan_record(scan);

    return span_is(record.record_type, "session_meta") && record.whole.start;
}

static bool recognises(struct source *source)
{
    return transcript_recognises(source, is_session_record);
}

static int load(struct import *import, struct error *err)
{
    struct codex codex = { { import, "codex", .saved_extra = UNKNOWN } };

    codex.thread = transcript_resume(&codex.transcript);
    codex.total_tokens = codex.transcript.saved_extra;
    codex.model = codex.thread ? codex.thread->run.model : NULL;
    return transcript_load(&codex.transcript, read_record, &codex, err);
}

const struct importer codex_importer = {
    .name = "codex", .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
};
