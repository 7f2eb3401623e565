#include "schema/query.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

struct query query_open(sqlite3 *db, const char *sql)
{
    struct query query = { .db = db };

    query.status = sqlite3_prepare_v2(db, sql, -1, &query.statement, NULL);
    return query;
}

static int parameter(const struct query *query, const char *name)
{
    return query->status == SQLITE_OK ? sqlite3_bind_parameter_index(query->statement, name) : 0;
}

void query_bind_text(struct query *query, const char *name, const char *text)
{
    const int index = parameter(query, name);

    if (index > 0)
        query->status = sqlite3_bind_text(query->statement, index, text, -1, SQLITE_TRANSIENT);
}

void query_bind_integer(struct query *query, const char *name, int64_t value)
{
    const int index = parameter(query, name);

    if (index > 0)
        query->status = is_known(value) ? sqlite3_bind_int64(query->statement, index, value)
                                        : sqlite3_bind_null(query->statement, index);
}

bool query_next(struct query *query)
{
    if (query->status == SQLITE_OK || query->status == SQLITE_ROW)
        query->status = sqlite3_step(query->statement);
    query->column = 0;
    return query->status == SQLITE_ROW;
}

static bool is_null(const struct query *query, int column)
{
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

const char *query_peek_text(struct query *query)
{
    return (const char *)sqlite3_column_text(query->statement, query->column++);
}

const char *query_take_text(struct query *query, struct arena *arena)
{
    return arena_strdup(arena, query_peek_text(query));
}

int64_t query_take_integer(struct query *query)
{
    const int column = query->column++;
    const int64_t value = sqlite3_column_int64(query->statement, column);

    return value == 0 && is_null(query, column) ? UNKNOWN : value;
}

double query_take_real(struct query *query)
{
    const int column = query->column++;

    return is_null(query, column) ? NAN : sqlite3_column_double(query->statement, column);
}

int query_rewind(struct query *query, struct error *err)
{
    if (query->status != SQLITE_OK && query->status != SQLITE_ROW && query->status != SQLITE_DONE)
        return sql_error(query->db, err);
    query->status = sqlite3_reset(query->statement);
    return 0;
}

int query_close(struct query *query, struct error *err)
{
    const int result = query_rewind(query, err);

    sqlite3_finalize(query->statement);
    query->statement = NULL;
    return result;
}

int query_run(struct query *query, struct error *err)
{
    query_next(query);
    return query_rewind(query, err);
}

int query_finish(struct query *query, struct error *err)
{
    while (query_next(query))
        continue;
    return query_close(query, err);
}

int sql_execute(sqlite3 *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK ? 0 : sql_error(db, err);
}

int sql_begin_writing(sqlite3 *db, struct error *err)
{
    return sqlite3_get_autocommit(db) ? sql_execute(db, "BEGIN IMMEDIATE", err) : 0;
}

int sql_run(sqlite3 *db, const char *sql, const char *first, const char *second, struct error *err)
{
    struct query query = query_open(db, sql);

    query_bind_text(&query, "?1", first);
    query_bind_text(&query, "?2", second);
    return query_finish(&query, err);
}

int sql_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *err)
{
    struct query query = query_open(db, sql);

    *value = query_next(&query) ? query_take_integer(&query) : UNKNOWN;
    return query_close(&query, err);
}

int sql_texts(sqlite3 *db, const char *sql, struct arena *arena, struct strings *texts,
              struct error *err)
{
    struct query query = query_open(db, sql);

    while (query_next(&query)) {
        while (query.column < sqlite3_column_count(query.statement))
            strings_add(arena, texts, query_take_text(&query, arena));
    }
    return query_close(&query, err);
}

void sql_leave_untouched(sqlite3 *db)
{
    const char *path = sqlite3_db_filename(db, "main");
    struct stat log;

    /* An empty log has nothing to copy, and only an ordinary closing removes it. */
    if (path && *path && stat(sqlite3_filename_wal(path), &log) == 0 && log.st_size > 0)
        sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
}

int sql_damage_error(sqlite3 *db, const char *sign, struct error *err)
{
    sql_leave_untouched(db);
    return error_set(err,
                     "'%s' is damaged (%s) and was left as it is; restore a backup, or move it "
                     "away and import again",
                     sqlite3_db_filename(db, "main"), sign);
}

static int blame_system(const char *path, int cause, struct error *err)
{
    errno = cause;
    return error_system(err, "'%s'", path);
}

int sql_opening_error(sqlite3 *db, const char *path, struct error *err)
{
    const int cause = sqlite3_system_errno(db);

    /* When SQLite cannot create a file it tries to read it, and keeps only that second error. */
    if (cause != ENOENT && cause != 0)
        return blame_system(path, cause, err);
    return error_set(err, "'%s': its folder is read-only, or the disk is full", path);
}

int sql_error(sqlite3 *db, struct error *err)
{
    const char *path = sqlite3_db_filename(db, "main");

    switch (sqlite3_errcode(db)) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return sql_damage_error(db, sqlite3_errmsg(db), err);
    case SQLITE_FULL:
        return blame_system(path, ENOSPC, err);
    case SQLITE_IOERR:
        /* SQLite does not keep the cause of a failed commit, but errno still holds it. */
        if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EROFS)
            return blame_system(path, errno, err);
        return blame_system(path, sqlite3_system_errno(db) ? sqlite3_system_errno(db) : EIO, err);
    case SQLITE_CANTOPEN:
        return sql_opening_error(db, path, err);
    case SQLITE_READONLY:
        return error_set(err, "'%s' or its folder is read-only", path);
    case SQLITE_BUSY:
        return error_set(err, "'%s' is locked by another writer; try again when that has ended",
                         path);
    default:
        return error_set(err, "%s", sqlite3_errmsg(db));
    }
}
