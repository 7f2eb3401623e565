#include "schema/rows.h"

#include "base/member.h"
#include "base/text.h"

/* The statements of one fact type, prepared on first use. */
enum statement {
    INSERT_NEW,
    OVERWRITE,
    SELECT_ONE,
    DELETE_ONE,
    STATEMENT_COUNT
};

struct rows rows_open(sqlite3 *db)
{
    return (struct rows){ db, .statements = xcalloc(fact_type_count * STATEMENT_COUNT,
                                                    sizeof(struct query)) };
}

void rows_close(struct rows *rows)
{
    for (size_t i = 0; i < fact_type_count * STATEMENT_COUNT; i++)
        sqlite3_finalize(rows->statements[i].statement);
    sqlite3_finalize(rows->find_name.statement);
    sqlite3_finalize(rows->add_name.statement);
    arena_free(&rows->names_arena);
    arena_free(&rows->scratch);
    free(rows->statements);
}

static const char *statement_sql(struct arena *arena, const struct fact_type *type,
                                 enum statement which)
{
    if (which == SELECT_ONE)
        return layout_select_sql(arena, type, "WHERE hash = ?1");
    if (which == DELETE_ONE)
        return arena_printf(arena, "DELETE FROM %s_facts WHERE hash = ?1", type->name);
    return layout_insert_sql(arena, type, which == OVERWRITE ? "REPLACE" : "IGNORE");
}

/* With the hash bound. If it cannot be prepared, running it reports that. */
static struct query *statement_for(struct rows *rows, const struct fact_type *type,
                                   enum statement which, int64_t hash)
{
    struct query *query = &rows->statements[(size_t)(type - fact_types) * STATEMENT_COUNT + which];

    if (!query->statement || query->status != SQLITE_OK) {
        sqlite3_finalize(query->statement);
        *query = query_open(rows->db, statement_sql(&rows->scratch, type, which));
    }
    if (query->statement && sqlite3_clear_bindings(query->statement) == SQLITE_OK)
        sqlite3_bind_int64(query->statement, 1, hash);
    return query;
}

/* UNKNOWN on failure. One upsert would do, but SQLite copies each page that it may have to undo. */
static int64_t store_name(struct rows *rows, const char *name)
{
    struct error ignored;

    if (!rows->find_name.statement) {
        rows->find_name = query_open(rows->db, "SELECT key FROM names WHERE name = ?1");
        rows->add_name = query_open(rows->db, "INSERT OR FAIL INTO names (name) VALUES (?1)");
    }
    query_bind_text(&rows->find_name, "?1", name);
    const int64_t key =
        query_next(&rows->find_name) ? query_take_integer(&rows->find_name) : UNKNOWN;

    if (query_rewind(&rows->find_name, &ignored) < 0 || is_known(key))
        return key;
    query_bind_text(&rows->add_name, "?1", name);
    return query_run(&rows->add_name, &ignored) < 0 ? UNKNOWN : sqlite3_last_insert_rowid(rows->db);
}

/* Gives an SQLite result code, like the next. */
static int bind_name(struct rows *rows, sqlite3_stmt *statement, int parameter, const char *name)
{
    int64_t *key = map_get(&rows->name_keys, name);

    if (!key) {
        key = map_counter(&rows->names_arena, &rows->name_keys,
                          arena_strdup(&rows->names_arena, name));
        *key = store_name(rows, name);
    }
    return is_known(*key) ? sqlite3_bind_int64(statement, parameter, *key) : SQLITE_ERROR;
}

static int bind_value(struct rows *rows, sqlite3_stmt *statement, int parameter,
                      const struct field *field, const struct value *value)
{
    if (field_is_named(field))
        return bind_name(rows, statement, parameter, value->text);
    if (field_form(field) == VALUE_INTEGER)
        return sqlite3_bind_int64(statement, parameter, value->integer);
    if (field_form(field) == VALUE_REAL)
        return sqlite3_bind_double(statement, parameter, value->real);
    if (field_is_packed(field))
        return SQLITE_OK;
    return sqlite3_bind_text(statement, parameter, value->text, -1, SQLITE_STATIC);
}

static int write_row(struct rows *rows, enum statement which, int64_t hash, const struct fact *fact,
                     struct error *err)
{
    struct query *query = statement_for(rows, fact->type, which, hash);
    sqlite3_stmt *statement = query->statement;

    for (size_t i = 0; query->status == SQLITE_OK && i < fact_field_count(fact->type); i++) {
        if (fact->values[i].is_known)
            query->status = bind_value(rows, statement, LAYOUT_FIRST_FIELD + (int)i,
                                       fact_field(fact->type, i), &fact->values[i]);
    }
    if (query->status != SQLITE_OK)
        return sql_error(rows->db, err);
    json_t *earlier = fact_earlier_observations(fact);
    const char *earlier_text = earlier ? value_canonical(&rows->scratch, earlier) : NULL;

    json_decref(earlier);
    sqlite3_bind_int64(statement, 2, fact_observed(fact));
    sqlite3_bind_text(statement, 3, earlier_text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, 4, rows->last_export);
    return query_run(query, err);
}

struct fact row_read(struct query *row, const struct fact_type *type, struct arena *arena)
{
    struct fact fact = { .type = type };

    for (size_t i = 0; i < fact_field_count(type); i++) {
        const enum value_form form = field_form(fact_field(type, i));
        struct value *value = &fact.values[i];

        value->is_known = sqlite3_column_type(row->statement, row->column) != SQLITE_NULL;
        if (form == VALUE_INTEGER)
            value->integer = query_take_integer(row);
        else if (form == VALUE_REAL)
            value->real = query_take_real(row);
        else
            value->text = query_take_text(row, arena);
    }
    const int64_t observed_ms = query_take_integer(row);
    const char *earlier_text = query_peek_text(row);
    json_t *earlier = earlier_text ? json_loads(earlier_text, 0, NULL) : NULL;

    fact_restore_observations(&fact, observed_ms, earlier);
    json_decref(earlier);
    return fact;
}

int rows_get(struct rows *rows, const struct fact_type *type, int64_t hash, struct fact *fact,
             struct error *err)
{
    struct query *row = statement_for(rows, type, SELECT_ONE, hash);
    const bool is_found = query_next(row);

    if (is_found)
        *fact = row_read(row, type, &rows->scratch);
    return query_rewind(row, err) < 0 ? -1 : is_found;
}

int rows_delete(struct rows *rows, const struct fact_type *type, int64_t hash, struct error *err)
{
    if (query_run(statement_for(rows, type, DELETE_ONE, hash), err) < 0)
        return -1;
    rows->removed += sqlite3_changes(rows->db);
    return 0;
}

int rows_put(struct rows *rows, const struct fact *fact, struct error *err)
{
    const int64_t hash = row_hash(fact);
    const char *id = fact->values[FACT_ID].text;

    if (write_row(rows, INSERT_NEW, hash, fact, err) < 0)
        return -1;
    if (sqlite3_changes(rows->db) > 0) {
        rows->added++;
        return 0;
    }
    struct fact stored = { 0 };
    const int found = rows_get(rows, fact->type, hash, &stored, err);

    if (found <= 0)
        return found < 0 ? -1 : error_set(err, "the fact '%s' was not stored", id);
    if (!text_equal(stored.values[FACT_ID].text, id))
        return error_set(err, "the ids '%s' and '%s' have the same hash", id,
                         stored.values[FACT_ID].text);
    return fact_merge(&stored, fact, &rows->scratch)
               ? write_row(rows, OVERWRITE, hash, &stored, err)
               : 0;
}

int64_t row_hash_beside(const struct fact *fact, const char *id)
{
    const struct value *project = &fact->values[FACT_PROJECT];
    const bool is_scoped = !fact->type->spans_projects && project->is_known;

    return fact_identity_hash(is_scoped ? project->text : NULL, id);
}

int64_t row_hash(const struct fact *fact)
{
    return row_hash_beside(fact, fact->values[FACT_ID].text);
}

int row_packed_field(const struct fact_type *type)
{
    for (size_t i = FACT_COMMON_FIELDS; i < fact_field_count(type); i++) {
        if (field_is_packed(fact_field(type, i)))
            return (int)i;
    }
    return -1;
}
