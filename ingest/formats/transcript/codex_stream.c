/*
 * The events of `codex exec --json`. They have no times, model or requests, and their usage is
 * the thread's running total, so a thread is one run: the first of its rollout, which knows
 * better. Tool calls are left out, since nothing would match them with the rollout's.
 */
#include "ingest/formats/formats.h"
#include "ingest/formats/transcript/codex.h"
#include "ingest/formats/transcript/failure.h"

struct stream {
    struct reader reader;
    const char *thread; /* NULL before the first event */
    bool has_answered;
};

static void put_stream_thread(struct stream *stream, int64_t line)
{
    struct fact thread = fact_new("thread", stream->thread);

    fact_set_text(&thread, "agent", "codex");
    fact_set_text(&thread, "origin", "headless");
    import_observed_at(stream->reader.transcript.import, 0);
    import_put(stream->reader.transcript.import, &thread, line);
}

static void put_stream_run(struct stream *stream, struct span event, const char *outcome,
                           int64_t line)
{
    struct transcript *transcript = &stream->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const struct usage usage = codex_usage(span_member(event, "usage"));
    const bool has_failed = text_equal(outcome, "error");
    struct fact run = fact_new("run", has_failed && !stream->has_answered
                                          ? reported_run_id(scratch, stream->thread, 0)
                                          : codex_request_id(scratch, stream->thread, 1));

    fact_set_text(&run, "thread", stream->thread);
    fact_set_text(&run, "path", "headless");
    fact_set_text(&run, "outcome", outcome);
    fact_set_integer(&run, "input_tokens", usage.input);
    fact_set_integer(&run, "cache_creation_tokens", usage.cache_creation);
    fact_set_integer(&run, "cache_read_tokens", usage.cache_read);
    fact_set_integer(&run, "output_tokens", usage.output);
    if (has_failed) {
        const char *message = span_text(scratch, span_member(event, "error.message"));
        const struct failure failure =
            failure_of(transcript, (struct error_signs){ .text = message });

        fact_set_text(&run, "cause", failure.cause);
        fact_set_text(&run, "detail", failure.detail);
    }
    /* The total stands in for a clock: it only grows, and stays below any real time. */
    import_observed_at(transcript->import, known_or(usage_context(&usage), 0));
    import_put(transcript->import, &run, line);
}

static void read_item(struct stream *stream, struct span event, int64_t line)
{
    if (stream->has_answered || span_is(span_member(event, "item.type"), "error"))
        return;
    stream->has_answered = true;
    put_stream_run(stream, event, "unknown", line); /* it may be killed before its end */
}

static void read_event(void *context, struct scan *scan, int64_t line)
{
    struct stream *stream = context;
    const struct span event = scan_value(scan);
    const struct span type = span_member(event, "type");

    if (scan->has_failed)
        return;
    if (span_is(type, "thread.started")) {
        stream->thread =
            span_text(stream->reader.transcript.import->arena, span_member(event, "thread_id"));
        stream->has_answered = false;
    }
    if (!stream->thread)
        import_warn(stream->reader.transcript.import, line, "an event outside any thread");
    else if (span_is(type, "thread.started"))
        put_stream_thread(stream, line);
    else if (span_starts_with(type, "item."))
        read_item(stream, event, line);
    else if (span_is(type, "turn.completed"))
        put_stream_run(stream, event, "success", line);
    else if (span_is(type, "turn.failed"))
        put_stream_run(stream, event, "error", line);
    else if (!span_is(type, "turn.started") && !span_is(type, "error"))
        reader_count_unknown(&stream->reader, type, line);
}

static bool is_thread_start(struct scan *scan)
{
    const struct span event = scan_value(scan);

    return span_is(span_member(event, "type"), "thread.started") &&
           span_is_string(span_member(event, "thread_id"));
}

static bool recognises(struct source *source)
{
    return reader_recognises(source, is_thread_start);
}

static int load(struct import *import, struct error *err)
{
    struct stream stream = { .reader.transcript.import = import };
    const int result = reader_run(&stream.reader, read_event, &stream, err);

    reader_close(&stream.reader);
    return result;
}

const struct importer codex_stream_importer = {
    .name = "codex-stream",
    .recognises = recognises,
    .load = load,
};
