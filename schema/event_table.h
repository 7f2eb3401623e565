/*
 * The facts of one type as a JSON Lines table. Its rows are events, but readers such as DuckDB
 * guess the columns from the first rows and fail on a later one that differs. So each row has
 * every key, and each long column has one form of time.
 */
#ifndef SCHEMA_EVENT_TABLE_H
#define SCHEMA_EVENT_TABLE_H

#include <stdio.h>

#include "schema/store.h"

int event_table_write(FILE *out, sqlite3 *db, const struct fact_type *type,
                      const struct fact_filter *filter, struct error *err);

/* The types that --type takes. */
struct strings event_table_names(struct arena *arena);

#endif
