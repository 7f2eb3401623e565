/* Opening the SQLite file, and bringing it up to this version's format. */
#ifndef SCHEMA_DATABASE_H
#define SCHEMA_DATABASE_H

#include "model/settings.h"
#include "schema/query.h"

/*
 * Opens the file, creating it if it is missing, and applies the migrations it lacks. A file
 * from a newer version or another program is refused untouched, and so is a small one that is
 * damaged. One that cannot be written is opened read-only. Close it with sqlite3_close.
 */
int database_open(const char *path, sqlite3 **out, struct error *err);

/* The same, but looks for damage whatever the size, which takes time in proportion to it. */
int database_open_checked(const char *path, sqlite3 **out, struct error *err);

/* Adds all that the database at the path holds. */
int database_take_in(sqlite3 *db, const char *path, struct error *err);

/* Call it between two transactions: a writer that is waiting then gets its turn. */
void database_give_way(void);

/* Any SQLite file, with its log, making no file beside it. Close *db even if this gives false. */
bool database_connect_read_only(const char *path, sqlite3 **db);

/*
 * Creates the views of schema/derived/ with the settings' prices, unless this connection has them.
 * They are temporary: changing one needs no migration, and a read-only database has them too.
 */
int derived_create(sqlite3 *db, const struct settings *settings, struct error *err);

#endif
