/*
 * What `export --since` needs to lose nothing. A fact's own times do not tell when it reached
 * this database, so exports are numbered, and each row keeps the number of the last export
 * before it changed. No import consults a clock, and none can slip between two exports.
 */
#ifndef SCHEMA_EXPORTS_H
#define SCHEMA_EXPORTS_H

#include "schema/query.h"

#define EXPORTS_TABLE_SQL \
    "CREATE TABLE IF NOT EXISTS exports (number INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL);"

/* The value of `after_export` for a row that is written now. */
#define LAST_EXPORT_SQL "(SELECT coalesce(max(number), 0) FROM exports)"

/* The last export up to that time, or else the first. UNKNOWN if there has been none. */
int exports_find(sqlite3 *db, int64_t time_ms, int64_t *number, struct error *err);

/* Call it outside a transaction, and before reading the facts. */
int exports_record(sqlite3 *db, int64_t now_ms, struct error *err);

#endif
