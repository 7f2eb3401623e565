/* The half of store.h that reads. */
#include "base/buf.h"
#include "schema/layout.h"
#include "schema/rows.h"
#include "schema/store.h"
#include "schema/test_results.h"

int store_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err)
{
    struct buf sql = { 0 };

    buf_puts(&sql, "SELECT name FROM names WHERE key IN (SELECT NULL");
    for (size_t i = 0; i < fact_type_count; i++)
        buf_printf(&sql, " UNION SELECT DISTINCT project FROM %s_facts", fact_types[i].name);
    buf_puts(&sql, ")");
    struct query query = query_open(db, buf_text(&sql));

    while (query_next(&query))
        strings_add(arena, projects, query_take_text(&query, arena));
    buf_free(&sql);
    return query_close(&query, err);
}

static int unpack_tests(struct test_reader *reader, struct fact *fact, struct arena *arena,
                        struct error *err)
{
    const int index = row_packed_field(fact->type);

    if (index < 0)
        return 0;
    const int64_t hash = row_hash(fact);
    struct value *tests = &fact->values[index];
    const int result = test_results_list(reader, hash, arena, &tests->text, err);

    tests->is_known = tests->text != NULL;
    return result;
}

int store_each(sqlite3 *db, const struct fact_type *type, const struct fact_filter *filter,
               fact_visitor *visit, void *context, struct error *err)
{
    static const char filter_sql[] =
        "WHERE (:project IS NULL OR project_value = :project)"
        " AND (:since IS NULL OR f.time >= :since OR f.observed >= :observed"
        " OR f.after_export >= :export) AND (:until IS NULL OR f.time < :until)"
        " ORDER BY project_value, f.time, f.id";
    struct arena arena = { 0 };
    struct query query = query_open(db, layout_select_sql(&arena, type, filter_sql));
    struct test_reader *reader = test_reader_open(db);
    int result = 0;

    query_bind_text(&query, ":project", filter->project);
    query_bind_integer(&query, ":since", filter->since_ms);
    query_bind_integer(&query, ":until", filter->until_ms);
    query_bind_integer(&query, ":observed", filter->observed_since_ms);
    query_bind_integer(&query, ":export", filter->changed_after_export);
    while (result == 0 && query_next(&query)) {
        arena_reset(&arena);
        struct fact fact = row_read(&query, type, &arena);

        result = unpack_tests(reader, &fact, &arena, err);
        if (result == 0)
            visit(context, &fact);
    }
    if (query_close(&query, err) < 0)
        result = -1;
    test_reader_close(reader);
    arena_free(&arena);
    return result;
}
