/* Changing stored facts in bulk. Each goes through the store again, so those that meet are merged.
 */
#ifndef SCHEMA_REWRITE_H
#define SCHEMA_REWRITE_H

#include "schema/query.h"

/* Each starts a transaction unless one is open, and leaves it open. */

/* Gives the facts of a project to another. */
int rewrite_project(sqlite3 *db, const char *former, const char *name, struct error *err);

/* The same, but only for the facts that the other project has too. */
int rewrite_twins(sqlite3 *db, const char *former, const char *name, struct error *err);

/* Redacts all that was stored without redaction. Free pages still hold it until a VACUUM. */
int rewrite_secrets(sqlite3 *db, struct error *err);

/* Adds the facts of another database. */
int rewrite_take_in(sqlite3 *db, sqlite3 *other, struct error *err);

#endif
