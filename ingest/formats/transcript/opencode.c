/* OpenCode: what `opencode export` and `opencode run --format json` print, and its database. */
#include "ingest/formats/transcript/opencode.h"

#include "schema/database.h"
#include "schema/query.h"

enum {
    LONGEST_WAIT_MS = 2000
};

/* A line of headless output, or with the last two an export. */
struct event {
    struct span type, timestamp, session, part, error, info, messages;
};

static const struct scan_field event_fields[] = {
    SCAN_FIELD("type", struct event, type),
    SCAN_FIELD("timestamp", struct event, timestamp),
    SCAN_FIELD("sessionID", struct event, session),
    SCAN_FIELD("part", struct event, part),
    SCAN_FIELD("error", struct event, error),
    SCAN_FIELD("info", struct event, info),
    SCAN_FIELD("messages", struct event, messages),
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
    const bool is_new = !map_get(&transcript->threads_by_id, session);
    struct thread *thread = transcript_thread(transcript, session);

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
    /* They had to wait, since they came before their session's `info`. */
    if (is_wanted && event.messages.start) {
        struct scan messages = scan_of(event.messages);

        read_messages(opencode, &messages);
    }
    if (event.type.start && !scan->has_failed)
        read_event(opencode, &event, line);
}

static bool is_export_or_event(struct scan *scan)
{
    struct event event = { 0 };

    scan_fields(scan, event_fields, &event);
    return span_starts_with(span_member(event.info, "id"), "ses_") ||
           (span_starts_with(event.session, "ses_") && event.timestamp.start &&
            (event.part.start || event.error.start));
}

/* Each session as an export's `info` has it. */
static const char sessions_sql[] =
    "SELECT json_object('id', id, 'parentID', parent_id, 'directory', directory,"
    "  'version', version, 'time', json_object('created', time_created),"
    "  'permission', json(iif(json_valid(permission), permission, NULL)))"
    " FROM session ORDER BY rowid";
static const char messages_sql[] =
    "SELECT id, rowid, data FROM message WHERE session_id = :id ORDER BY time_created, id";
static const char parts_sql[] = "SELECT id, data FROM part WHERE message_id = :id ORDER BY id";

/* Unused so far, and not in older databases, but it may take the place of the other two. */
static const char newer_messages_sql[] =
    "SELECT json_quote(type) FROM session_message WHERE session_id = :id"
    " AND NOT EXISTS (SELECT id FROM message WHERE session_id = :id)";

struct tables {
    sqlite3 *db;
    struct query sessions;
    struct query messages;
    struct query parts;
    struct query newer_messages;
};

/* opencode.db holds the sessions of every project, and credentials too. */
static int allow_only_sessions(void *context, int action, const char *table, const char *column,
                               const char *database, const char *view)
{
    (void)context;
    (void)column;
    (void)database;
    if (view)
        return SQLITE_DENY;
    if (action == SQLITE_READ)
        return lists("session message part session_message", table) ? SQLITE_OK : SQLITE_DENY;
    return action == SQLITE_SELECT || action == SQLITE_FUNCTION ? SQLITE_OK : SQLITE_DENY;
}

/* A failure stays in the queries. */
static struct tables open_tables(const char *path)
{
    struct tables tables = { 0 };

    database_connect_read_only(path, &tables.db);
    sqlite3_busy_timeout(tables.db, LONGEST_WAIT_MS);
    sqlite3_set_authorizer(tables.db, allow_only_sessions, NULL);
    tables.newer_messages = query_open(tables.db, newer_messages_sql);
    tables.sessions = query_open(tables.db, sessions_sql);
    tables.messages = query_open(tables.db, messages_sql);
    tables.parts = query_open(tables.db, parts_sql);
    return tables;
}

/* Gives SQLite's code for the first failure. The store's own messages advise moving a file away. */
static int close_tables(struct tables *tables)
{
    struct query *const needed[] = { &tables->parts, &tables->messages, &tables->sessions };
    struct error ignored;
    int failure = SQLITE_OK;

    query_close(&tables->newer_messages, &ignored);
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        const int status = needed[i]->status;

        if (query_close(needed[i], &ignored) < 0 && failure == SQLITE_OK)
            failure = status;
    }
    sqlite3_close(tables->db);
    return failure;
}

/* One that is damaged or locked is claimed too, so that the user hears why it cannot be read. */
static bool is_database(const struct source *source)
{
    if (!source->path || !text_equal(source_head(source), "SQLite format 3"))
        return false;
    struct tables tables = open_tables(source->path);

    return close_tables(&tables) != SQLITE_ERROR;
}

/* A message's row number stands for its line. */
static void read_rows(struct opencode *opencode, struct tables *tables)
{
    struct error ignored; /* it stays in the query */

    query_bind_text(&tables->newer_messages, ":id", opencode->thread->id);
    while (query_next(&tables->newer_messages))
        transcript_count_unknown(&opencode->transcript,
                                 span_of(query_peek_text(&tables->newer_messages)), 0);
    query_rewind(&tables->newer_messages, &ignored);
    query_bind_text(&tables->messages, ":id", opencode->thread->id);
    while (query_next(&tables->messages)) {
        const char *id = query_peek_text(&tables->messages);
        const int64_t row = import_line_number(query_take_integer(&tables->messages));

        if (!opencode_begin_message(opencode, id, span_of(query_peek_text(&tables->messages)), row))
            continue;
        query_bind_text(&tables->parts, ":id", id);
        while (query_next(&tables->parts)) {
            const char *part = query_peek_text(&tables->parts);

            arena_reset(&opencode->transcript.scratch);
            opencode_read_part(opencode, part, span_of(query_peek_text(&tables->parts)), row);
        }
        query_rewind(&tables->parts, &ignored);
        opencode_end_message(opencode);
    }
    query_rewind(&tables->messages, &ignored);
}

static int read_database(struct opencode *opencode, struct error *err)
{
    struct import *import = opencode->transcript.import;
    struct tables tables = open_tables(import->source->path);

    while (query_next(&tables.sessions)) {
        if (opencode_begin_session(opencode, span_of(query_peek_text(&tables.sessions)), 0))
            read_rows(opencode, &tables);
    }
    const int failure = close_tables(&tables);

    transcript_close(&opencode->transcript);
    if (failure == SQLITE_OK)
        return 0;
    import->is_ours = true; /* for all we know, so the failure must be told */
    return error_set(err, "cannot read the database: %s", sqlite3_errstr(failure));
}

static bool recognises(struct source *source)
{
    return is_database(source) || transcript_recognises(source, is_export_or_event);
}

static int load(struct import *import, struct error *err)
{
    struct opencode opencode = { { import, "opencode" }, .file_origin = import->provenance.origin };

    if (is_database(import->source))
        return read_database(&opencode, err);
    return transcript_load(&opencode.transcript, read_record, &opencode, err);
}

const struct importer opencode_importer = {
    .name = "opencode", .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
};
