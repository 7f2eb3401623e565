/*
 * How a fact type lies in SQLite. The table `<type>_facts` has a hash of the fact's identity,
 * a column per field that is not packed, two for observation times, and `after_export` (exports.h).
 * The view `<type>` is what users query.
 */
#ifndef SCHEMA_LAYOUT_H
#define SCHEMA_LAYOUT_H

#include "schema/fact_types.h"
#include "schema/query.h"

/* Whether the column holds a key of the table `names` in place of the text. */
bool layout_is_named(const struct field *field);

/* Creates the fact tables, their columns and the table `exports`, as far as they are missing. */
int layout_extend_tables(sqlite3 *db, struct error *err);
int layout_rebuild_views(sqlite3 *db, struct error *err);

/* Parameters: the hash, each unpacked field, `observed`, `observed_earlier`, `after_export`. */
const char *layout_insert_sql(struct arena *arena, const struct fact_type *type,
                              const char *on_conflict);

/* Columns: each field with names resolved (NULL if packed), `observed`, `observed_earlier`. */
const char *layout_select_sql(struct arena *arena, const struct fact_type *type, const char *rest);

#endif
