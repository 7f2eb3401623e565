/* A prepared statement that remembers its first failure, so that callers check only once. */
#ifndef SCHEMA_QUERY_H
#define SCHEMA_QUERY_H

#include <sqlite3.h>

#include "base/arena.h"
#include "base/error.h"

struct query {
    sqlite3 *db;
    sqlite3_stmt *statement;
    int status;
    int column; /* the next one that a query_take function reads */
};

struct query query_open(sqlite3 *db, const char *sql);

/* By name, such as ":since". NULL and UNKNOWN bind NULL. A name the SQL lacks is passed over. */
void query_bind_text(struct query *query, const char *name, const char *text);
void query_bind_integer(struct query *query, const char *name, int64_t value);

/* Moves to the next row; false at the end or after a failure. */
bool query_next(struct query *query);

/*
 * Each reads the next column of the row, so call them in the order of the SELECT and one to a
 * statement. SQL NULL gives NULL, UNKNOWN or NAN.
 */
const char *query_take_text(struct query *query, struct arena *arena);
int64_t query_take_integer(struct query *query);
double query_take_real(struct query *query);

/* Text that holds only until the next row. */
const char *query_peek_text(struct query *query);

/* Reports the first failure since query_open. */
int query_close(struct query *query, struct error *err);

/* Runs a statement that gives no rows, and leaves it ready to be bound and run again. */
int query_run(struct query *query, struct error *err);

/* Leaves the statement ready to be bound and run again, unless it has failed. */
int query_rewind(struct query *query, struct error *err);

/* Runs the statement to its end and closes it. */
int query_finish(struct query *query, struct error *err);

/* Runs statements that take no parameters. */
int sql_execute(sqlite3 *db, const char *sql, struct error *err);

/* Starts a transaction that may write, unless one is open. */
int sql_begin_writing(sqlite3 *db, struct error *err);

/* Runs one with the texts as ?1 and ?2. */
int sql_run(sqlite3 *db, const char *sql, const char *first, const char *second, struct error *err);

/* The first value that the query gives, or UNKNOWN; and all that it gives, row by row. */
int sql_integer(sqlite3 *db, const char *sql, int64_t *value, struct error *err);
int sql_texts(sqlite3 *db, const char *sql, struct arena *arena, struct strings *texts,
              struct error *err);

/* These return -1, and tell the file's name, the cause and what to do. */
int sql_error(sqlite3 *db, struct error *err);
int sql_opening_error(sqlite3 *db, const char *path, struct error *err);
int sql_damage_error(sqlite3 *db, const char *sign, struct error *err);

/* Keeps closing from copying the write-ahead log into the file. */
void sql_leave_untouched(sqlite3 *db);

#endif
