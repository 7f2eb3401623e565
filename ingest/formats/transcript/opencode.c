/* OpenCode: what `opencode export` and `opencode run --format json` print, and its database. */
#include "ingest/formats/transcript/opencode.h"

#include <math.h>

#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/transcript/facts.h"

/* A line of headless output. */
struct event {
    struct span type;
    struct span timestamp;
    struct span session;
    struct span part;
    struct span error;
};

static const struct scan_field event_fields[] = {
    SCAN_FIELD("type", struct event, type),
    SCAN_FIELD("timestamp", struct event, timestamp),
    SCAN_FIELD("sessionID", struct event, session),
    SCAN_FIELD("part", struct event, part),
    SCAN_FIELD("error", struct event, error),
    { 0 },
};

/* Counts an export's lines as it is read. */
struct place {
    const char *at;
    int64_t line;
};

static int64_t line_of(struct place *place, struct span span)
{
    for (; place->at < span.start; place->at++)
        place->line += *place->at == '\n';
    return place->line;
}

static void read_message(struct opencode *opencode, struct span message, struct place *place)
{
    struct arena *scratch = &opencode->reader.transcript.scratch;
    const struct span info = span_member(message, "info");
    struct scan parts = scan_of(span_member(message, "parts"));

    arena_reset(scratch);
    if (!opencode_begin_message(opencode, span_text(scratch, span_member(info, "id")), info,
                                line_of(place, message)))
        return;
    for (const bool has_parts = scan_enter(&parts, '['); has_parts && scan_item(&parts);) {
        const struct span part = scan_value(&parts);

        if (!parts.has_failed)
            opencode_read_part(opencode, span_text(scratch, span_member(part, "id")), part,
                               line_of(place, part));
    }
    opencode_end_message(opencode);
}

static void read_messages(struct opencode *opencode, struct scan *scan, struct place *place)
{
    if (!scan_enter(scan, '['))
        return;
    while (scan_item(scan)) {
        const struct span message = scan_value(scan);

        if (!scan->has_failed)
            read_message(opencode, message, place);
    }
}

/* Headless output names no model, so its own figure is all that can price it. */
static void report_cost(struct opencode *opencode)
{
    const struct run_report report = {
        .turns = UNKNOWN,
        .duration_ms = UNKNOWN,
        .usage = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
        .main_output = UNKNOWN,
        .cost_usd = opencode->run_cost_usd,
    };

    if (opencode->thread->run.outcome && report.cost_usd > 0)
        put_run(&opencode->reader.transcript, opencode->thread, &report);
}

/* It prints no prompts: whatever follows a run's end is the next run. */
static void follow_run(struct opencode *opencode, const char *session, struct moment at,
                       bool may_begin)
{
    struct transcript *transcript = &opencode->reader.transcript;
    bool is_new = false;
    struct thread *thread = transcript_thread(transcript, session, &is_new);

    if (thread != opencode->thread)
        opencode->run_cost_usd = NAN;
    opencode->thread = thread;
    thread_touch(thread, at);
    if (is_new) {
        /* It names no folder either. That of the project which gets its facts stands in. */
        transcript->cwd = transcript->import->provenance.origin->top;
        thread->agent = "opencode";
        thread->origin = "headless";
        thread->is_echo = true;
    }
    if (is_new || (may_begin && thread->run.outcome)) {
        thread_prompt(transcript, thread, at, false);
        opencode->run_cost_usd = 0;
    }
}

static void read_event(struct opencode *opencode, const struct event *event, int64_t line)
{
    struct arena *scratch = &opencode->reader.transcript.scratch;
    struct opencode_message *message = &opencode->message;
    const char *session = span_text(scratch, event->session);
    const struct moment at = moment_of(opencode->reader.transcript.import, event->timestamp, line);
    const bool starts_step = span_is(event->type, "step_start");

    if (!session || (!event->part.start && !event->error.start)) {
        reader_count_unknown(&opencode->reader, event->type, line);
        return;
    }
    follow_run(opencode, session, at, starts_step);
    *message = (struct opencode_message){
        .id = text_or(span_text(scratch, span_member(event->part, "messageID")),
                      arena_printf(scratch, "%s@%" PRId64, session, at.time_ms)),
        .start = at,
        .end = at,
        .was_refused = message->was_refused && !starts_step,
    };
    if (event->error.start)
        opencode_fail(opencode, event->error);
    else
        opencode_read_part(opencode, span_text(scratch, span_member(event->part, "id")),
                           event->part, line);
    if (span_is(event->type, "step_finish"))
        opencode->run_cost_usd += span_real(span_member(event->part, "cost"));
    report_cost(opencode);
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct opencode *opencode = context;
    struct place place = { scan->at, line };
    struct event event = { 0 };
    bool is_wanted = false;
    struct span key;

    if (!scan_enter(scan, '{'))
        return;
    while (scan_key(scan, &key)) {
        if (span_is(key, "info"))
            is_wanted = opencode_begin_session(opencode, scan_value(scan), line);
        else if (span_is(key, "messages") && is_wanted)
            read_messages(opencode, scan, &place);
        else
            scan_keep(scan, key, event_fields, &event);
    }
    if (event.type.start && !scan->has_failed)
        read_event(opencode, &event, line);
}

static bool is_export_or_event(struct scan *scan)
{
    struct event event = { 0 };
    struct span key;

    if (!scan_enter(scan, '{'))
        return false;
    while (scan_key(scan, &key)) {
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
    return opencode_is_database(source) || reader_recognises(source, is_export_or_event);
}

static int load(struct import *import, struct error *err)
{
    struct opencode opencode = {
        .reader.transcript.import = import,
        .file_origin = import->provenance.origin,
    };
    const int result = opencode_is_database(import->source)
                           ? opencode_read_database(&opencode, err)
                           : reader_run(&opencode.reader, read_record, &opencode, err);

    reader_close(&opencode.reader);
    return result;
}

const struct importer opencode_importer = {
    .name = "opencode",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
