/* What headless Gemini CLI prints with `-o stream-json` or `-o json`. Tokens come only as totals.
 */
#include <math.h>

#include "base/hash.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/failure.h"
#include "ingest/formats/transcript/gemini.h"

#define SILENT_FAILURE "Command exited with code: "

struct output {
    struct reader reader;
    struct thread *thread;
    bool is_in_turn; /* the model has spoken since the last tool result */
};

static void start_session(struct output *output, const char *id, struct moment at)
{
    struct transcript *transcript = &output->reader.transcript;
    struct thread *thread = transcript_thread(transcript, id, NULL);

    output->thread = thread;
    output->is_in_turn = false;
    thread->agent = GEMINI_AGENT;
    thread->origin = "headless";
    thread->is_echo = false;
    thread_touch(thread, at);
    thread_prompt(transcript, thread, at, false);
}

/* The saved session knows more of each call, so what the stream says only fills gaps. */
static void put_calls(struct output *output)
{
    struct step *step = &output->thread->current;

    put_step(&output->reader.transcript, output->thread, step, UNKNOWN);
    arena_free(&step->arena);
    *step = (struct step){ 0 };
}

static void count_turn(struct output *output)
{
    if (output->is_in_turn)
        return;
    put_calls(output);
    output->thread->run.requests++;
    output->is_in_turn = true;
}

/* Its output is what a terminal would show, which has the exit code only if it has nothing else. */
static void read_tool_result(struct output *output, struct span event, struct moment at)
{
    struct transcript *transcript = &output->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct call *call = thread_find_call(
        output->thread, gemini_call_id(scratch, output->thread, span_member(event, "tool_id")));
    struct gemini_result result = { span_text(scratch, span_member(event, "output")), NULL,
                                    UNKNOWN };

    output->is_in_turn = false;
    if (!call)
        return;
    if (span_is(span_member(event, "status"), "error"))
        result.error = text_or(span_text(scratch, span_member(event, "error.message")), "");
    else if (call->command && text_starts_with(result.output, SILENT_FAILURE))
        result.exit_code = count_at(result.output + strlen(SILENT_FAILURE));
    gemini_end_call(transcript, output->thread, call, result, at);
}

/* The result that follows either of these says "success". */
static void read_notice(struct output *output, struct span message)
{
    struct agent_run *run = &output->thread->run;

    if (span_starts_with(message, "Loop detected")) {
        run->outcome = "error";
        run->failure = (struct failure){ "unknown", "Loop detected, stopping execution" };
    } else if (span_starts_with(message, "Maximum session turns exceeded")) {
        run->outcome = "max_turns";
    }
}

static void read_ending(struct transcript *transcript, struct agent_run *run, struct span result)
{
    const struct span type = span_member(result, "error.type");
    const char *text = span_text(&transcript->scratch, span_member(result, "error.message"));

    if (span_is(type, "FatalTurnLimitedError")) {
        run->outcome = "max_turns";
    } else if (span_is(type, "FatalCancellationError")) {
        run->outcome = "interrupted";
    } else if (type.start || span_is(span_member(result, "status"), "error")) {
        const struct error_signs signs = {
            .code = type,
            .text = text,
            .is_from_provider = text_starts_with(text, "[API Error"),
        };

        run->outcome = "error";
        run->failure = failure_of(transcript, signs);
    }
    run->outcome = text_or(run->outcome, "success");
    if (text_equal(run->outcome, "max_turns") && run->requests > 0)
        run->limit = run->requests;
}

/* Only the total has the thoughts in a stream. Gives the model's whole input. */
static int64_t add_usage(struct usage *sum, struct span model)
{
    const struct span nested = span_member(model, "tokens");
    const struct span tokens = nested.start ? nested : model;
    const int64_t context =
        span_count(span_member(tokens, nested.start ? "prompt" : "input_tokens"));
    const int64_t total = span_count(span_member(tokens, nested.start ? "total" : "total_tokens"));
    const int64_t cached = known_or(span_count(span_member(tokens, "cached")), 0);

    if (!is_known(context) || total < context || context < cached)
        return UNKNOWN;
    sum->input = sum_known(sum->input, context - cached);
    sum->cache_read = sum_known(sum->cache_read, cached);
    sum->output = sum_known(sum->output, total - context);
    sum->cache_creation = 0;
    return context;
}

/* The busiest model stands for the run, and its input is given. Older streams have only a sum. */
static int64_t read_usage(struct transcript *transcript, struct agent_run *run, struct span stats,
                          struct usage *sum)
{
    struct scan models = scan_of(span_member(stats, "models"));
    int64_t most = UNKNOWN;
    struct span name;

    if (!scan_enter(&models, '{'))
        return add_usage(sum, stats);
    while (scan_key(&models, &name)) {
        const int64_t context = add_usage(sum, scan_value(&models));

        if (context > most)
            transcript_update(transcript, &run->model, name);
        most = larger(most, context);
    }
    return most;
}

static void read_result(struct output *output, struct span result, struct moment at)
{
    struct transcript *transcript = &output->reader.transcript;
    struct thread *thread = output->thread;
    struct agent_run *run = &thread->run;
    struct run_report report = {
        .turns = UNKNOWN,
        .duration_ms = UNKNOWN,
        .usage = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
        .main_output = UNKNOWN,
        .cost_usd = NAN,
    };
    const int64_t context =
        read_usage(transcript, run, span_member(result, "stats"), &report.usage);

    /* Its own `duration_ms` is 0 after an error. */
    if (is_known(run->start.time_ms) && run->last_ms >= run->start.time_ms)
        report.duration_ms = run->last_ms - run->start.time_ms;
    read_ending(transcript, run, result);
    run->end_line = at.line;
    if (!run->id)
        run->id =
            reported_run_id(&transcript->scratch, thread->id, context > 0 ? context : at.time_ms);
    put_run(transcript, thread, &report);
    *run = (struct agent_run){ .start.time_ms = UNKNOWN, .limit = UNKNOWN };
    /* So that the thread is put although it has no requests. */
    thread->is_echo = true;
}

static void read_event(struct output *output, struct span event, struct moment at)
{
    struct transcript *transcript = &output->reader.transcript;
    const struct span type = span_member(event, "type");

    if (span_is(type, "message")) {
        if (span_is(span_member(event, "role"), "assistant"))
            count_turn(output);
    } else if (span_is(type, "tool_use")) {
        count_turn(output);
        gemini_add_call(transcript, output->thread, span_member(event, "tool_id"),
                        span_member(event, "tool_name"), span_member(event, "parameters"), at.line);
    } else if (span_is(type, "tool_result")) {
        read_tool_result(output, event, at);
    } else if (span_is(type, "error")) {
        read_notice(output, span_member(event, "message"));
    } else if (span_is(type, "result")) {
        read_result(output, event, at);
    } else {
        reader_count_unknown(&output->reader, type, at.line);
    }
}

static bool is_stream_start(struct span record)
{
    return span_is(span_member(record, "type"), "init") && span_member(record, "model").start &&
           span_is_string(span_member(record, "session_id"));
}

static bool is_summary(struct span record)
{
    if (span_member(record, "type").start)
        return false;
    return (span_member(record, "stats.models").start &&
            span_member(record, "stats.tools.totalCalls").start) ||
           (span_member(record, "session_id").start && span_member(record, "error.type").start &&
            is_known(span_count(span_member(record, "error.code"))));
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct output *output = context;
    struct transcript *transcript = &output->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const struct span record = scan_value(scan);

    if (scan->has_failed)
        return;
    const struct moment at = moment_of(transcript->import, span_member(record, "timestamp"), line);
    const bool is_whole_run = is_summary(record);

    if (is_whole_run || is_stream_start(record)) {
        const char *id = span_text(scratch, span_member(record, "session_id"));

        start_session(
            output, id ? id : hash_label(scratch, hash_bytes(0, record.start, record.length)), at);
        transcript_update(transcript, &output->thread->run.model, span_member(record, "model"));
        if (is_whole_run)
            read_result(output, record, at);
    } else if (output->thread) {
        thread_touch(output->thread, at);
        output->thread->run.last_ms = larger(output->thread->run.last_ms, at.time_ms);
        read_event(output, record, at);
    } else {
        import_warn(transcript->import, line, "a record before the session's first");
    }
}

bool gemini_is_output(struct scan *scan)
{
    const struct span record = scan_value(scan);

    return is_stream_start(record) || is_summary(record);
}

int gemini_load_output(struct import *import, struct error *err)
{
    struct output output = { .reader.transcript.import = import };
    const int result = reader_run(&output.reader, read_record, &output, err);

    reader_close(&output.reader);
    return result;
}
