/*
 * The notions that analyzers share, derived from the facts by the SQL in schema/derived/. They are
 * temporary views: changing one needs no migration, and a read-only database has them too.
 */
#ifndef SCHEMA_DERIVED_H
#define SCHEMA_DERIVED_H

#include "model/settings.h"
#include "schema/query.h"

/* Creates them with the prices of the settings, unless this connection has them. */
int derived_create(sqlite3 *db, const struct settings *settings, struct error *err);

#endif
