/* The tables and views of the fact types, as SQL. */
#include "base/buf.h"
#include "schema/rows.h"
#include "schema/test_results.h"

static const char *column_type(const struct field *field)
{
    if (field_form(field) == VALUE_REAL)
        return "REAL";
    return field_form(field) == VALUE_INTEGER || field_is_named(field) ? "INTEGER" : "TEXT";
}

/* `present` has the table's columns, and is empty if it is missing. */
static void add_table(struct buf *sql, const struct fact_type *type, const struct strings *present)
{
    if (present->count == 0)
        buf_printf(sql,
                   "CREATE TABLE %s_facts (hash INTEGER NOT NULL UNIQUE,"
                   " observed INTEGER NOT NULL, observed_earlier TEXT, after_export INTEGER",
                   type->name);
    else if (!strings_contain(present, "after_export"))
        buf_printf(sql, "ALTER TABLE %s_facts ADD COLUMN after_export INTEGER", type->name);
    for (size_t i = 0; i < fact_field_count(type); i++) {
        const struct field *field = fact_field(type, i);

        if (field_is_packed(field) || strings_contain(present, field->name))
            continue;
        if (present->count == 0)
            buf_puts(sql, ",");
        else
            buf_printf(sql, "; ALTER TABLE %s_facts ADD COLUMN", type->name);
        buf_printf(sql, " \"%s\" %s", field->name, column_type(field));
    }
    buf_puts(sql, present->count == 0 ? ");" : ";");
}

int layout_extend_tables(sqlite3 *db, struct error *err)
{
    struct arena arena = { 0 };
    struct buf sql = { 0 };
    int result = 0;

    for (size_t i = 0; result == 0 && i < fact_type_count; i++) {
        const char *columns_sql = arena_printf(
            &arena, "SELECT name FROM pragma_table_info('%s_facts')", fact_types[i].name);
        struct strings present = { 0 };

        result = sql_texts(db, columns_sql, &arena, &present, err);
        add_table(&sql, &fact_types[i], &present);
    }
    buf_puts(&sql, "CREATE TABLE IF NOT EXISTS exports"
                   " (number INTEGER PRIMARY KEY, time_ms INTEGER NOT NULL)");
    if (result == 0)
        result = sql_execute(db, buf_text(&sql), err);
    buf_free(&sql);
    arena_free(&arena);
    return result;
}

/* A subquery costs nothing in the many queries that do not use the column. */
static void add_stored_value(struct buf *sql, const struct field *field)
{
    if (field_is_packed(field))
        buf_puts(sql, "NULL");
    else if (field_is_named(field))
        buf_printf(sql, "(SELECT name FROM names WHERE names.key = f.\"%s\")", field->name);
    else
        buf_printf(sql, "f.\"%s\"", field->name);
}

/* The second is left for the caller to name. */
static void add_time_columns(struct buf *sql, const char *name)
{
    buf_printf(sql, "strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ', f.%s / 1000, 'unixepoch') AS %s, f.%s",
               name, name, name);
}

static void begin_view(struct buf *sql, const char *name)
{
    buf_printf(sql, "DROP VIEW IF EXISTS \"%s\"; CREATE VIEW \"%s\" AS SELECT ", name, name);
}

static void add_item_view(struct buf *sql, const struct fact_type *type, const struct field *list)
{
    begin_view(sql, list->item_view);
    if (field_is_packed(list)) {
        buf_puts(sql, test_rows_sql);
        return;
    }
    buf_printf(sql, "f.project AS project, f.id AS %s", type->name);
    for (const struct field *member = list->members; member->name; member++)
        buf_printf(sql, ", json_extract(item.value, '$.%s') AS \"%s\"", member->name, member->name);
    buf_printf(sql, " FROM \"%s\" AS f, json_each(f.\"%s\") AS item;", type->name, list->name);
}

static void add_views(struct buf *sql, const struct fact_type *type)
{
    begin_view(sql, type->name);
    for (size_t i = 0; i < fact_field_count(type); i++) {
        const struct field *field = fact_field(type, i);

        if (field->kind == FIELD_TIME)
            add_time_columns(sql, field->name);
        else if (field_is_packed(field))
            buf_puts(sql, test_list_sql);
        else if (field->kind == FIELD_SCALAR)
            buf_printf(sql, "json_extract(f.\"%s\", '$')", field->name);
        else
            add_stored_value(sql, field);
        buf_printf(sql, " AS \"%s%s\", ", field->name, field->kind == FIELD_TIME ? "_ms" : "");
    }
    add_time_columns(sql, "observed");
    buf_printf(sql, " AS observed_ms FROM %s_facts AS f;", type->name);
    for (size_t i = 0; i < type->own_field_count; i++) {
        if (type->fields[i].item_view)
            add_item_view(sql, type, &type->fields[i]);
    }
}

int layout_rebuild_views(sqlite3 *db, struct error *err)
{
    struct buf sql = { 0 };

    for (size_t i = 0; i < fact_type_count; i++)
        add_views(&sql, &fact_types[i]);
    const int result = sql_execute(db, buf_text(&sql), err);

    buf_free(&sql);
    return result;
}

const char *layout_insert_sql(struct arena *arena, const struct fact_type *type,
                              const char *on_conflict)
{
    struct buf sql = { 0 };
    struct buf marks = { 0 };

    buf_printf(&sql, "INSERT OR %s INTO %s_facts (hash, observed, observed_earlier, after_export",
               on_conflict, type->name);
    for (size_t i = 0; i < fact_field_count(type); i++) {
        if (!field_is_packed(fact_field(type, i))) {
            buf_printf(&sql, ", \"%s\"", fact_field(type, i)->name);
            buf_printf(&marks, ", ?%zu", LAYOUT_FIRST_FIELD + i);
        }
    }
    buf_printf(&sql, ") VALUES (?1, ?2, ?3, ?4%s)", buf_finish(&marks, arena));
    return buf_finish(&sql, arena);
}

const char *layout_select_sql(struct arena *arena, const struct fact_type *type, const char *rest)
{
    struct buf sql = { 0 };

    buf_puts(&sql, "SELECT ");
    for (size_t i = 0; i < fact_field_count(type); i++) {
        add_stored_value(&sql, fact_field(type, i));
        buf_printf(&sql, " AS \"%s_value\", ", fact_field(type, i)->name);
    }
    buf_printf(&sql, "observed, observed_earlier FROM %s_facts AS f %s", type->name, rest);
    return buf_finish(&sql, arena);
}
