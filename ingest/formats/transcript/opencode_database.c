/* opencode.db, which holds the sessions of every project, and credentials too. */
#include "ingest/formats/transcript/opencode.h"
#include "schema/database.h"
#include "schema/query.h"

enum {
    LONGEST_WAIT_MS = 2000
};

/* Each session as an export's `info` has it. */
static const char sessions_sql[] =
    "SELECT json_object('id', id, 'parentID', parent_id, 'directory', directory,"
    "  'version', version, 'time', json_object('created', time_created),"
    "  'permission', json(iif(json_valid(permission), permission, NULL)))"
    " FROM session ORDER BY rowid";
static const char messages_sql[] =
    "SELECT id, rowid, data FROM message WHERE session_id = :id ORDER BY time_created, id";
static const char parts_sql[] = "SELECT id, data FROM part WHERE message_id = :id ORDER BY id";

/* Unused so far, but it may take the place of the other two. */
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
bool opencode_is_database(const struct source *source)
{
    if (!source->path || !text_equal(source_head(source), "SQLite format 3"))
        return false;
    struct tables tables = open_tables(source->path);

    return close_tables(&tables) != SQLITE_ERROR;
}

static int read_parts(struct opencode *opencode, struct query *parts, struct error *err)
{
    query_bind_text(parts, ":id", opencode->message.id);
    while (query_next(parts)) {
        const char *id = query_peek_text(parts);

        arena_reset(&opencode->transcript.scratch);
        opencode_read_part(opencode, id, span_of(query_peek_text(parts)),
                           opencode->message.start.line);
    }
    opencode_end_message(opencode);
    return query_rewind(parts, err);
}

/* A message's row number stands for its line. */
static int read_messages(struct opencode *opencode, struct tables *tables, struct error *err)
{
    struct query *messages = &tables->messages;

    query_bind_text(messages, ":id", opencode->thread->id);
    while (query_next(messages)) {
        const char *id = query_peek_text(messages);
        const int64_t row = import_line_number(query_take_integer(messages));

        if (opencode_begin_message(opencode, id, span_of(query_peek_text(messages)), row) &&
            read_parts(opencode, &tables->parts, err) < 0)
            return -1;
    }
    return query_rewind(messages, err);
}

static void count_newer_messages(struct opencode *opencode, struct query *newer)
{
    struct error ignored; /* older databases lack the table */

    query_bind_text(newer, ":id", opencode->thread->id);
    while (query_next(newer))
        transcript_count_unknown(&opencode->transcript, span_of(query_peek_text(newer)), 0);
    query_rewind(newer, &ignored);
}

int opencode_read_database(struct opencode *opencode, struct error *err)
{
    struct import *import = opencode->transcript.import;
    struct tables tables = open_tables(import->source->path);
    int result = 0;

    while (result == 0 && query_next(&tables.sessions)) {
        if (!opencode_begin_session(opencode, span_of(query_peek_text(&tables.sessions)), 0))
            continue;
        count_newer_messages(opencode, &tables.newer_messages);
        result = read_messages(opencode, &tables, err);
    }
    const int failure = close_tables(&tables);

    if (failure == SQLITE_OK)
        return result;
    import->is_ours = true; /* for all we know, so the failure must be told */
    return error_set(err, "cannot read the database: %s", sqlite3_errstr(failure));
}
