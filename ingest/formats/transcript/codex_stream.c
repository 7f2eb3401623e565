/*
 * The events of `codex exec --json`. They have no times, model or requests, and their usage is
 * the thread's running total, so a thread is one run: the first of its rollout, which knows
 * better. Tool calls are left out, since nothing would match them with the rollout's.
 */
#include "ingest/formats/transcript/codex.h"

struct stream {
    struct transcript transcript;
    struct thread *thread; /* NULL before the first event */
    bool has_answered;
};

/* A rollout names its first run after its first request. */
static void put_stream_run(struct stream *stream, struct span event, const char *outcome,
                           int64_t line)
{
    const struct thread *thread = stream->thread;
    const struct usage usage = codex_usage(span_member(event, "usage"));
    const bool has_failed = text_equal(outcome, "error");
    const char *first = arena_printf(thread->scratch, "%s#1", thread->id);
    struct fact run =
        fact_new("run", has_failed && !stream->has_answered ? reported_run_id(thread, 0) : first);

    fact_set_text(&run, "thread", thread->id);
    fact_set_text(&run, "path", "headless");
    fact_set_text(&run, "outcome", outcome);
    fact_set_usage(&run, &usage);
    if (has_failed) {
        const char *message = text_in(thread->scratch, event, "error.message");
        const struct failure failure = failure_of(thread, (struct error_signs){ .text = message });

        fact_set_text(&run, "cause", failure.cause);
        fact_set_text(&run, "detail", failure.detail);
    }
    /* The total stands in for a clock: it only grows, and stays below any real time. */
    import_observed_at(stream->transcript.import, known_or(usage_context(&usage), 0));
    import_put(stream->transcript.import, &run, line);
}

static bool starts_thread(struct span event)
{
    return says(event, "type", "thread.started") &&
           span_measure(span_member(event, "thread_id")).bytes > 0;
}

static void read_event(void *context, struct scan *scan, int64_t line)
{
    struct stream *stream = context;
    struct transcript *transcript = &stream->transcript;
    const struct span event = scan_value(scan);
    const struct span type = span_member(event, "type");

    if (scan->has_failed)
        return;
    if (starts_thread(event)) {
        stream->thread =
            transcript_thread(transcript, text_in(&transcript->scratch, event, "thread_id"));
        stream->thread->origin = "headless";
        stream->thread->is_echo = true;
        stream->has_answered = false;
        thread_touch(stream->thread, (struct moment){ UNKNOWN, line });
    } else if (!stream->thread) {
        import_warn(transcript->import, line, "an event outside any thread");
    } else if (span_is_among(type, "turn.completed turn.failed")) {
        put_stream_run(stream, event, span_is(type, "turn.failed") ? "error" : "success", line);
    } else if (!span_starts_with(type, "item.")) {
        if (!span_is_among(type, "turn.started error"))
            transcript_count_unknown(transcript, type, line);
    } else if (!stream->has_answered && !says(event, "item.type", "error")) {
        stream->has_answered = true;
        put_stream_run(stream, event, "unknown", line); /* it may be killed before its end */
    }
}

static bool is_first_event(struct scan *scan)
{
    return starts_thread(scan_value(scan));
}

static bool recognises(struct source *source)
{
    return transcript_recognises(source, is_first_event);
}

static int load(struct import *import, struct error *err)
{
    struct stream stream = { { import, "codex" } };

    return transcript_load(&stream.transcript, read_event, &stream, err);
}

const struct importer codex_stream_importer = { .name = "codex-stream",
                                                .recognises = recognises,
                                                .load = load };
