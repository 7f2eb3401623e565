/*
 * The notions that analyzers share, derived from the facts by the SQL in schema/derived/. They are
 * temporary views: changing one needs no migration, and a read-only database has them too.
 */
#ifndef SCHEMA_DERIVED_H
#define SCHEMA_DERIVED_H

#include "schema/query.h"

/* Creates them, unless this connection has them. */
int derived_create(sqlite3 *db, struct error *err);

#endif
