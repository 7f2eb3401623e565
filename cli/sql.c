#include "base/inert.h"
#include "base/member.h"
#include "cli/cli.h"
#include "schema/database.h"
#include "schema/query.h"

/* SQLite counts these as read-only, though the first creates files. */
static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)context;
    (void)first;
    (void)second;
    (void)database;
    (void)view;
    return action == SQLITE_ATTACH || action == SQLITE_TRANSACTION ? SQLITE_DENY : SQLITE_OK;
}

static int prepare(struct query *query, const char *sql, struct error *err)
{
    const char *rest = NULL;
    sqlite3_stmt *second = NULL;

    sqlite3_set_authorizer(query->db, authorise, NULL);
    if (sqlite3_prepare_v2(query->db, sql, -1, &query->statement, &rest) != SQLITE_OK)
        return error_usage(err, "bad query: %s (docs/facts.md lists the views)",
                           sqlite3_errmsg(query->db));
    const bool has_more =
        sqlite3_prepare_v2(query->db, rest, -1, &second, NULL) != SQLITE_OK || second;

    sqlite3_finalize(second);
    if (!query->statement || has_more)
        return error_usage(err, "bad query: give exactly one statement");
    if (!sqlite3_stmt_readonly(query->statement))
        return error_usage(err, "bad query: 'debrief sql' is read-only");
    return 0;
}

static void add_column(json_t *row, sqlite3_stmt *statement, int column)
{
    const char *name = sqlite3_column_name(statement, column);

    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER)
        json_object_set_new(row, name, json_integer(sqlite3_column_int64(statement, column)));
    else if (sqlite3_column_type(statement, column) == SQLITE_FLOAT)
        member_set_real(row, name, sqlite3_column_double(statement, column));
    else
        member_set_text(row, name, (const char *)sqlite3_column_text(statement, column));
}

static void print_json(struct query *query)
{
    const char *separator = "";

    putchar('[');
    while (query_next(query)) {
        json_t *row = json_object();

        for (int i = 0; i < sqlite3_column_count(query->statement); i++)
            add_column(row, query->statement, i);
        fputs(separator, stdout);
        inert_print_json(stdout, row, JSON_COMPACT | JSON_REAL_PRECISION(15));
        json_decref(row);
        separator = ",\n";
    }
    puts("]");
}

static void print_line(struct query *query, bool is_header)
{
    struct buf line = { 0 };

    for (int i = 0; i < sqlite3_column_count(query->statement); i++) {
        const char *text =
            is_header ? sqlite3_column_name(query->statement, i) : query_peek_text(query);

        if (i > 0)
            buf_putc(&line, '\t');
        text_add_printable(&line, text_or(text, ""));
    }
    inert_print_line(stdout, buf_text(&line));
    buf_free(&line);
}

int command_sql(struct invocation *invocation, struct error *err)
{
    if (invocation_open_database(invocation, false, err) < 0 ||
        derived_create(invocation->db, &invocation->settings, err) < 0 ||
        sql_execute(invocation->db, "PRAGMA query_only = ON", err) < 0)
        return -1;
    struct query query = { .db = invocation->db };

    if (prepare(&query, invocation->operands.items[0], err) < 0) {
        sqlite3_finalize(query.statement);
        return -1;
    }
    if (invocation->wants_json)
        print_json(&query);
    else if (!invocation->is_quiet)
        print_line(&query, true);
    while (!invocation->wants_json && query_next(&query))
        print_line(&query, false);
    return query_close(&query, err) < 0 ? error_wrap(err, "the query failed") : 0;
}
