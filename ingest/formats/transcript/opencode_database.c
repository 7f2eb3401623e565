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

int opencode_read_database(struct opencode *opencode, struct error *err)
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
