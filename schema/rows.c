#include "schema/rows.h"

#include "base/member.h"
#include "base/text.h"
#include "schema/layout.h"
#include "schema/merge.h"

/* The statements of one fact type, prepared on first use. */
enum statement {
    INSERT_NEW,
    OVERWRITE,
    SELECT_ONE,
    DELETE_ONE,
    STATEMENT_COUNT
};

/* The update changes nothing, but makes RETURNING give the key of a known name too. */
static const char add_name_sql[] = "INSERT INTO names (name) VALUES (?1)"
                                   " ON CONFLICT DO UPDATE SET name = name RETURNING key";

struct rows rows_open(sqlite3 *db)
{
    return (struct rows){
        .db = db,
        .statements = xcalloc(fact_type_count * STATEMENT_COUNT, sizeof(sqlite3_stmt *)),
    };
}

void rows_close(struct rows *rows)
{
    for (size_t i = 0; i < fact_type_count * STATEMENT_COUNT; i++)
        sqlite3_finalize(rows->statements[i]);
    sqlite3_finalize(rows->add_name);
    arena_free(&rows->names_arena);
    arena_free(&rows->scratch);
    free(rows->statements);
}

static const char *statement_sql(struct arena *arena, const struct fact_type *type,
                                 enum statement which)
{
    switch (which) {
    case INSERT_NEW:
        return layout_insert_sql(arena, type, "IGNORE");
    case OVERWRITE:
        return layout_insert_sql(arena, type, "REPLACE");
    case SELECT_ONE:
        return layout_select_sql(arena, type, "WHERE hash = ?1");
    default:
        return arena_printf(arena, "DELETE FROM %s_facts WHERE hash = ?1", type->name);
    }
}

/* With the hash bound. NULL if it cannot be prepared, which the next step reports. */
static sqlite3_stmt *statement_for(struct rows *rows, const struct fact_type *type,
                                   enum statement which, int64_t hash)
{
    sqlite3_stmt **slot = &rows->statements[(size_t)(type - fact_types) * STATEMENT_COUNT + which];

    if (!*slot)
        sqlite3_prepare_v2(rows->db, statement_sql(&rows->scratch, type, which), -1, slot, NULL);
    if (*slot && sqlite3_clear_bindings(*slot) == SQLITE_OK)
        sqlite3_bind_int64(*slot, 1, hash);
    return *slot;
}

static int run_once(struct rows *rows, sqlite3_stmt *statement, struct error *err)
{
    const bool is_done = statement && sqlite3_step(statement) == SQLITE_DONE;
    const int result = is_done ? 0 : sql_error(rows->db, err);

    sqlite3_reset(statement);
    return result;
}

/* UNKNOWN on failure. */
static int64_t name_key(struct rows *rows, const char *name)
{
    int64_t *key = map_get(&rows->name_keys, name);

    if (key)
        return *key;
    if (!rows->add_name &&
        sqlite3_prepare_v2(rows->db, add_name_sql, -1, &rows->add_name, NULL) != SQLITE_OK)
        return UNKNOWN;
    sqlite3_bind_text(rows->add_name, 1, name, -1, SQLITE_STATIC);
    if (sqlite3_step(rows->add_name) == SQLITE_ROW) {
        key = arena_alloc(&rows->names_arena, sizeof *key);
        *key = sqlite3_column_int64(rows->add_name, 0);
        map_put(&rows->names_arena, &rows->name_keys, arena_strdup(&rows->names_arena, name), key);
    }
    return sqlite3_reset(rows->add_name) == SQLITE_OK && key ? *key : UNKNOWN;
}

static bool bind_value(struct rows *rows, sqlite3_stmt *statement, int parameter,
                       const struct field *field, const struct value *value)
{
    if (!value->is_known)
        return true;
    if (layout_is_named(field)) {
        const int64_t key = name_key(rows, value->text);

        return is_known(key) && sqlite3_bind_int64(statement, parameter, key) == SQLITE_OK;
    }
    switch (field_form(field)) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, parameter, value->integer) == SQLITE_OK;
    case VALUE_REAL:
        return sqlite3_bind_double(statement, parameter, value->real) == SQLITE_OK;
    default:
        return sqlite3_bind_text(statement, parameter, value->text, -1, SQLITE_STATIC) == SQLITE_OK;
    }
}

static int write_row(struct rows *rows, enum statement which, int64_t hash, const struct fact *fact,
                     struct error *err)
{
    sqlite3_stmt *statement = statement_for(rows, fact->type, which, hash);
    int parameter = 2;

    for (size_t i = 0; i < fact_field_count(fact->type); i++) {
        if (field_is_packed(fact_field(fact->type, i)))
            continue;
        if (!statement ||
            !bind_value(rows, statement, parameter++, fact_field(fact->type, i), &fact->values[i]))
            return sql_error(rows->db, err);
    }
    json_t *earlier = fact_earlier_observations(fact);
    const char *earlier_text = earlier ? value_canonical(&rows->scratch, earlier) : NULL;

    json_decref(earlier);
    sqlite3_bind_int64(statement, parameter, fact_observed(fact));
    sqlite3_bind_text(statement, parameter + 1, earlier_text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(statement, parameter + 2, rows->last_export);
    return run_once(rows, statement, err);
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
    struct query row = { rows->db, statement_for(rows, type, SELECT_ONE, hash) };
    const bool is_found = row.statement && query_next(&row);

    if (is_found)
        *fact = row_read(&row, type, &rows->scratch);
    if (!row.statement || sqlite3_reset(row.statement) != SQLITE_OK)
        return sql_error(rows->db, err);
    return is_found;
}

int rows_delete(struct rows *rows, const struct fact_type *type, int64_t hash, struct error *err)
{
    return run_once(rows, statement_for(rows, type, DELETE_ONE, hash), err);
}

static int merge_row(struct rows *rows, int64_t hash, const struct fact *fact, struct error *err)
{
    const char *id = fact->values[FACT_ID].text;
    struct fact stored = { 0 };
    const int found = rows_get(rows, fact->type, hash, &stored, err);

    if (found <= 0)
        return found < 0 ? -1 : error_set(err, "the fact '%s' was not stored", id);
    if (!text_equal(stored.values[FACT_ID].text, id))
        return error_set(err, "the ids '%s' and '%s' have the same hash", id,
                         stored.values[FACT_ID].text);
    if (!fact_merge(&stored, fact, &rows->scratch))
        return 0;
    return write_row(rows, OVERWRITE, hash, &stored, err);
}

int rows_put(struct rows *rows, const struct fact *fact, struct error *err)
{
    const int64_t hash = row_hash(fact);

    if (write_row(rows, INSERT_NEW, hash, fact, err) < 0)
        return -1;
    if (sqlite3_changes(rows->db) == 0)
        return merge_row(rows, hash, fact, err);
    rows->added++;
    return 0;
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
