/* What headless Gemini CLI prints with `-o stream-json` or `-o json`. It has only total tokens. */
#include "ingest/formats/transcript/gemini.h"

#define SILENT_FAILURE "Command exited with code: "

struct output {
    struct transcript transcript;
    struct thread *thread;
    bool is_in_turn; /* the model has spoken since the last tool result */
};

/* The saved session knows more of each call, so what the stream says only fills gaps. */
static void count_turn(struct output *output)
{
    if (output->is_in_turn)
        return;
    thread_put_steps(output->thread);
    output->thread->run.requests++;
    output->is_in_turn = true;
}

/* Its output is what a terminal would show, which has the exit code only if it has nothing else. */
static void read_tool_result(struct thread *thread, struct span event, struct moment at)
{
    struct call *call = thread_find_call(thread, call_id_in(thread, span_member(event, "tool_id")));
    const bool is_error = says(event, "status", "error");
    const char *text = text_in(thread->scratch, event, is_error ? "error.message" : "output");
    struct tool_result result = { text, UNKNOWN, .is_refusal = is_error };

    if (!call)
        return;
    if (!is_error && call->command && text_starts_with(text, SILENT_FAILURE))
        result.exit_code = count_after(text, SILENT_FAILURE);
    gemini_end_call(thread, call, result, at);
}

static void read_ending(struct thread *thread, struct span result, struct moment at)
{
    struct agent_run *run = &thread->run;
    const char *text = text_in(thread->scratch, result, "error.message");
    const struct error_signs signs = { span_member(result, "error.type"), .text = text,
                                       .is_from_provider = text_starts_with(text, "[API Error") };

    if (span_is(signs.code, "FatalTurnLimitedError"))
        run->outcome = "max_turns";
    else if (span_is(signs.code, "FatalCancellationError"))
        run->outcome = "interrupted";
    else if (signs.code.start || says(result, "status", "error"))
        run_fail(run, failure_of(thread, signs), at);
    run_end(run, text_or(run->outcome, "success"), at);
    if (text_equal(run->outcome, "max_turns") && run->requests > 0)
        run->limit = run->requests;
}

/* Only the total has the thoughts in a stream. Gives the model's whole input. */
static int64_t add_usage(struct usage *sum, struct span model)
{
    const struct span nested = span_member(model, "tokens");
    const struct span tokens = nested.start ? nested : model;
    const int64_t context = count_in(tokens, nested.start ? "prompt" : "input_tokens");
    const int64_t total = count_in(tokens, nested.start ? "total" : "total_tokens");
    const int64_t cached = known_or(count_in(tokens, "cached"), 0);

    if (!is_known(context) || total < context || context < cached)
        return UNKNOWN;
    const struct usage usage = usage_from_context(context, 0, cached, total - context);

    usage_join(sum, &usage, sum_known);
    return context;
}

/* The busiest model stands for the run. Older streams have only a sum. */
static void read_result(struct thread *thread, struct span result, struct moment at)
{
    struct agent_run *run = &thread->run;
    struct run_report report = UNKNOWN_REPORT;
    const struct span stats = span_member(result, "stats");
    struct scan models = scan_inside(span_member(stats, "models"), '{');
    int64_t most = models.has_failed ? add_usage(&report.usage, stats) : UNKNOWN;

    for (struct span name; scan_key(&models, &name);) {
        const int64_t context = add_usage(&report.usage, scan_value(&models));

        if (context > most)
            transcript_update(thread->transcript, &run->model, name);
        most = larger(most, context);
    }
    /* Its own `duration_ms` is 0 after an error. */
    if (is_known(run->start.time_ms) && run->last_ms >= run->start.time_ms)
        report.duration_ms = run->last_ms - run->start.time_ms;
    read_ending(thread, result, at);
    run->id = text_or(run->id, reported_run_id(thread, most > 0 ? most : at.time_ms));
    put_run(thread, &report);
    *run = (struct agent_run){ .start.time_ms = UNKNOWN, .limit = UNKNOWN };
    /* So that the thread is put although it has no requests. */
    thread->is_echo = true;
}

static void read_event(struct output *output, struct span event, struct moment at)
{
    struct thread *thread = output->thread;
    const struct span type = span_member(event, "type");

    thread_touch(thread, at);
    run_advance(&thread->run, thread->run.outcome, at);
    if (span_is(type, "message")) {
        if (says(event, "role", "assistant"))
            count_turn(output);
    } else if (span_is(type, "tool_use")) {
        count_turn(output);
        gemini_add_call(thread, span_member(event, "tool_id"), span_member(event, "tool_name"),
                        span_member(event, "parameters"), at.line);
    } else if (span_is(type, "tool_result")) {
        output->is_in_turn = false;
        read_tool_result(thread, event, at);
    } else if (span_is(type, "error")) {
        /* The result that follows either of these says "success". */
        if (span_starts_with(span_member(event, "message"), "Loop detected"))
            run_fail(&thread->run,
                     (struct failure){ "unknown", "Loop detected, stopping execution" }, at);
        else if (span_starts_with(span_member(event, "message"), "Maximum session turns exceeded"))
            thread->run.outcome = "max_turns";
    } else if (span_is(type, "result")) {
        read_result(thread, event, at);
    } else {
        transcript_count_unknown(&output->transcript, type, at.line);
    }
}

static bool is_stream_start(struct span record)
{
    return says(record, "type", "init") && span_member(record, "model").start &&
           span_is_string(span_member(record, "session_id"));
}

static bool is_summary(struct span record)
{
    if (span_member(record, "type").start)
        return false;
    return (span_member(record, "stats.models").start &&
            span_member(record, "stats.tools.totalCalls").start) ||
           (span_member(record, "session_id").start && span_member(record, "error.type").start &&
            is_known(count_in(record, "error.code")));
}

static void start_session(struct output *output, struct span record, struct moment at)
{
    struct arena *scratch = &output->transcript.scratch;
    const char *made_up = hash_label(scratch, hash_bytes(0, record.start, record.length));
    struct thread *thread = transcript_thread(
        &output->transcript, text_or(text_in(scratch, record, "session_id"), made_up));

    output->thread = thread;
    output->is_in_turn = false;
    thread->origin = "headless";
    thread->is_echo = false;
    thread_touch(thread, at);
    thread_prompt(thread, at, false);
    thread->run.model = text_in(thread->lasting, record, "model");
    if (is_summary(record))
        read_result(thread, record, at);
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct output *output = context;
    const struct span record = scan_value(scan);
    const struct moment at = moment_of(&output->transcript, span_member(record, "timestamp"), line);

    if (scan->has_failed)
        return;
    if (is_summary(record) || is_stream_start(record))
        start_session(output, record, at);
    else if (output->thread)
        read_event(output, record, at);
    else
        import_warn(output->transcript.import, line, "a record before the session's first");
}

bool gemini_is_output(struct scan *scan)
{
    const struct span record = scan_value(scan);

    return is_stream_start(record) || is_summary(record);
}

int gemini_load_output(struct import *import, struct error *err)
{
    struct output output = { { import, GEMINI_AGENT } };

    return transcript_load(&output.transcript, read_record, &output, err);
}
