/* OpenCode: what `opencode export` and `opencode run --format json` print, and its database. */
#include "ingest/formats/transcript/opencode.h"

#include "ingest/formats/formats.h"

/* A line of headless output. */
struct event {
    struct span type, timestamp, session, part, error;
};

static const struct scan_field event_fields[] = {
    SCAN_FIELD("type", struct event, type),
    SCAN_FIELD("timestamp", struct event, timestamp),
    SCAN_FIELD("sessionID", struct event, session),
    SCAN_FIELD("part", struct event, part),
    SCAN_FIELD("error", struct event, error),
    { 0 },
};

static void read_messages(struct opencode *opencode, struct scan *scan)
{
    struct transcript *transcript = &opencode->transcript;
    struct arena *scratch = &transcript->scratch;

    if (!scan_enter(scan, '['))
        return;
    for (struct span message; next_item(scan, &message); arena_reset(scratch)) {
        const struct span info = span_member(message, "info");
        struct scan parts = scan_inside(span_member(message, "parts"), '[');

        if (!opencode_begin_message(opencode, text_in(scratch, info, "id"), info,
                                    transcript_line_at(transcript, message.start)))
            continue;
        for (struct span part; next_item(&parts, &part);)
            opencode_read_part(opencode, text_in(scratch, part, "id"), part,
                               transcript_line_at(transcript, part.start));
        opencode_end_message(opencode);
    }
}

/* It prints no prompts: whatever follows a run's end is the next run. */
static void follow_run(struct opencode *opencode, const char *session, struct moment at,
                       bool may_begin)
{
    struct transcript *transcript = &opencode->transcript;
    bool is_new = false;
    struct thread *thread = transcript_thread(transcript, session, &is_new);

    if (thread != opencode->thread)
        opencode->run_cost_usd = NAN;
    opencode->thread = thread;
    thread_touch(thread, at);
    if (is_new) {
        /* It names no folder either. That of the project which gets its facts stands in. */
        transcript->cwd = transcript->import->provenance.origin->top;
        thread->origin = "headless";
        thread->is_echo = true;
    }
    if (is_new || (may_begin && thread->run.outcome)) {
        thread_prompt(thread, at, false);
        opencode->run_cost_usd = 0;
    }
}

static void read_event(struct opencode *opencode, const struct event *event, int64_t line)
{
    struct arena *scratch = &opencode->transcript.scratch;
    struct opencode_message *message = &opencode->message;
    const char *session = span_text(scratch, event->session);
    const struct moment at = moment_of(&opencode->transcript, event->timestamp, line);
    const bool starts_step = span_is(event->type, "step_start");
    struct run_report report = UNKNOWN_REPORT;

    if (!session || (!event->part.start && !event->error.start)) {
        transcript_count_unknown(&opencode->transcript, event->type, line);
        return;
    }
    follow_run(opencode, session, at, starts_step);
    *message = (struct opencode_message){
        .id = text_or(text_in(scratch, event->part, "messageID"),
                      arena_printf(scratch, "%s@%" PRId64, session, at.time_ms)),
        .start = at,
        .end = at,
        .was_refused = message->was_refused && !starts_step,
    };
    if (event->error.start)
        opencode_fail(opencode, event->error);
    else
        opencode_read_part(opencode, text_in(scratch, event->part, "id"), event->part, line);
    if (span_is(event->type, "step_finish"))
        opencode->run_cost_usd += span_real(span_member(event->part, "cost"));
    /* Headless output names no model, so its own figure is all that can price it. */
    report.cost_usd = opencode->run_cost_usd;
    if (opencode->thread->run.outcome && report.cost_usd > 0)
        put_run(opencode->thread, &report);
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct opencode *opencode = context;
    struct event event = { 0 };
    bool is_wanted = false;

    scan_enter(scan, '{');
    for (struct span key; scan_key(scan, &key);) {
        if (span_is(key, "info"))
            is_wanted = opencode_begin_session(opencode, scan_value(scan), line);
        else if (span_is(key, "messages") && is_wanted)
            read_messages(opencode, scan);
        else
            scan_keep(scan, key, event_fields, &event);
    }
    if (event.type.start && !scan->has_failed)
        read_event(opencode, &event, line);
}

static bool is_export_or_event(struct scan *scan)
{
    struct event event = { 0 };

    scan_enter(scan, '{');
    for (struct span key; scan_key(scan, &key);) {
        if (!span_is(key, "info"))
            scan_keep(scan, key, event_fields, &event);
        else if (span_starts_with(span_member(scan_value(scan), "id"), "ses_"))
            return true;
    }
    return span_starts_with(event.session, "ses_") && event.timestamp.start &&
           (event.part.start || event.error.start);
}

static bool recognises(struct source *source)
{
    return opencode_is_database(source) || transcript_recognises(source, is_export_or_event);
}

static int load(struct import *import, struct error *err)
{
    struct opencode opencode = { { import, "opencode" }, .file_origin = import->provenance.origin };

    if (opencode_is_database(import->source))
        return opencode_read_database(&opencode, err);
    return transcript_load(&opencode.transcript, read_record, &opencode, err);
}

const struct importer opencode_importer = {
    .name = "opencode", .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
};
