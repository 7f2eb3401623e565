/*
 * How facts lie in SQLite. The table `<type>_facts` has a hash of the fact's identity, a column
 * per field that is not packed, two for observation times, and `after_export` (store.h).
 * The view `<type>` is what users query.
 */
#ifndef SCHEMA_ROWS_H
#define SCHEMA_ROWS_H

#include "base/map.h"
#include "schema/fact.h"
#include "schema/query.h"

/* Whether the column holds a key of the table `names` in place of the text. */
static inline bool field_is_named(const struct field *field)
{
    return field->kind == FIELD_NAME || field->kind == FIELD_WORD;
}

/* Creates the fact tables, their columns and the table `exports`, as far as they are missing. */
int layout_extend_tables(sqlite3 *db, struct error *err);
int layout_rebuild_views(sqlite3 *db, struct error *err);

/* Parameters: the hash, `observed`, `observed_earlier`, `after_export`, and then the fields. */
#define LAYOUT_FIRST_FIELD 5
const char *layout_insert_sql(struct arena *arena, const struct fact_type *type,
                              const char *on_conflict);

/* Columns: each field with names resolved (NULL if packed), `observed`, `observed_earlier`. */
const char *layout_select_sql(struct arena *arena, const struct fact_type *type, const char *rest);

struct rows {
    sqlite3 *db;
    struct arena scratch; /* for the work on one fact; the caller resets it */
    int64_t last_export;  /* stamped on what is written; the caller sets it */
    int64_t added;
    int64_t removed;

    struct query *statements; /* a few for each type */
    struct query find_name;
    struct query add_name;
    struct arena names_arena;
    struct map name_keys; /* text to its key in `names` */
};

struct rows rows_open(sqlite3 *db);
void rows_close(struct rows *rows);

/* Adds the fact, or merges it into the row with its identity. */
int rows_put(struct rows *rows, const struct fact *fact, struct error *err);

/* 1 with the fact, whose text is in `scratch`; 0 if there is none; -1 on failure. */
int rows_get(struct rows *rows, const struct fact_type *type, int64_t hash, struct fact *fact,
             struct error *err);
int rows_delete(struct rows *rows, const struct fact_type *type, int64_t hash, struct error *err);

/* What the fact's row is found by. */
int64_t row_hash(const struct fact *fact);

/* The same for another fact of its type and project. */
int64_t row_hash_beside(const struct fact *fact, const char *id);

/* The fact in the current row of a layout_select_sql. */
struct fact row_read(struct query *row, const struct fact_type *type, struct arena *arena);

/* The index of the field that is kept outside the row (test_results.h), or -1. */
int row_packed_field(const struct fact_type *type);

#endif
