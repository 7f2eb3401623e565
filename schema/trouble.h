/* Trouble with the database file, told with its name, the cause and what to do. */
#ifndef SCHEMA_TROUBLE_H
#define SCHEMA_TROUBLE_H

#include <sqlite3.h>

#include "base/error.h"

/* These return -1. The first two explain SQLite's last failure. */
int trouble_explain(sqlite3 *db, struct error *err);
int trouble_with_opening(sqlite3 *db, const char *path, struct error *err);
int trouble_with_damage(sqlite3 *db, const char *sign, struct error *err);

/* Keeps closing from copying the write-ahead log into the file. */
void trouble_leave_untouched(sqlite3 *db);

#endif
