#include "schema/query.h"

#include <math.h>

#include "schema/trouble.h"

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

    return is_null(query, column) ? UNKNOWN : sqlite3_column_int64(query->statement, column);
}

double query_take_real(struct query *query)
{
    const int column = query->column++;

    return is_null(query, column) ? NAN : sqlite3_column_double(query->statement, column);
}

static bool is_fine(const struct query *query)
{
    return query->status == SQLITE_OK || query->status == SQLITE_ROW ||
           query->status == SQLITE_DONE;
}

int query_rewind(struct query *query, struct error *err)
{
    if (!is_fine(query))
        return sql_error(query->db, err);
    query->status = sqlite3_reset(query->statement);
    return 0;
}

int query_close(struct query *query, struct error *err)
{
    const int result = is_fine(query) ? 0 : sql_error(query->db, err);

    sqlite3_finalize(query->statement);
    query->statement = NULL;
    return result;
}

int query_run(struct query *query, struct error *err)
{
    query_next(query);
    if (query->status != SQLITE_DONE)
        return sql_error(query->db, err);
    query->status = sqlite3_reset(query->statement);
    return 0;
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

int sql_error(sqlite3 *db, struct error *err)
{
    return trouble_explain(db, err);
}
