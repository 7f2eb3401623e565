/* Reading facts back, as an export does. */
#include "schema/store.h"
#include "schema/test_results.h"

int store_projects(sqlite3 *db, struct arena *arena, struct strings *projects, struct error *err)
{
    struct buf sql = { 0 };

    buf_puts(&sql, "SELECT name FROM names WHERE key IN (SELECT NULL");
    for (size_t i = 0; i < fact_type_count; i++)
        buf_printf(&sql, " UNION SELECT DISTINCT project FROM %s_facts", fact_types[i].name);
    buf_puts(&sql, ")");
    return sql_texts(db, buf_finish(&sql, arena), arena, projects, err);
}

/* An mtime tells when a file was copied, not when the work was done. */
const char *store_activity_sql(struct arena *arena, const struct fact_type *type)
{
    return arena_printf(
        arena,
        "SELECT (SELECT name FROM names WHERE key = project),"
        " count(*) FILTER (WHERE :since IS NULL OR time >= :since),"
        " max(time) FILTER (WHERE time_basis IS NOT (SELECT key FROM names WHERE name = 'mtime')"
        "   OR time_basis IS NULL), max(ended) FILTER (WHERE :until IS NULL OR ended < :until)"
        " FROM (SELECT project, time, time_basis, %s AS ended FROM %s_facts)"
        " WHERE :until IS NULL OR time < :until GROUP BY project",
        fact_field_index(type, "end_time") >= 0 ? "end_time" : "NULL", type->name);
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
    const int tests = row_packed_field(type);
    int result = 0;

    query_bind_text(&query, ":project", filter->project);
    query_bind_integer(&query, ":since", filter->since_ms);
    query_bind_integer(&query, ":until", filter->until_ms);
    query_bind_integer(&query, ":observed", filter->observed_since_ms);
    query_bind_integer(&query, ":export", filter->changed_after_export);
    while (result == 0 && query_next(&query)) {
        arena_reset(&arena);
        struct fact fact = row_read(&query, type, &arena);

        if (tests >= 0) {
            result =
                test_results_list(reader, row_hash(&fact), &arena, &fact.values[tests].text, err);
            fact.values[tests].is_known = fact.values[tests].text != NULL;
        }
        if (result == 0)
            visit(context, &fact);
    }
    if (query_close(&query, err) < 0)
        result = -1;
    test_reader_close(reader);
    arena_free(&arena);
    return result;
}

static const char find_sql[] = "SELECT coalesce(max(number) FILTER (WHERE time_ms <= :time),"
                               " min(number)) FROM exports";

/* Times never fall, so that an export with an early --now cannot pass for an older one. */
static const char record_sql[] = "INSERT INTO exports (time_ms)"
                                 " SELECT max(:now, coalesce(max(time_ms), :now)) FROM exports";

int exports_find(sqlite3 *db, int64_t time_ms, int64_t *number, struct error *err)
{
    struct query query = query_open(db, find_sql);

    query_bind_integer(&query, ":time", time_ms);
    *number = query_next(&query) ? query_take_integer(&query) : UNKNOWN;
    return query_close(&query, err);
}

int exports_record(sqlite3 *db, int64_t now_ms, struct error *err)
{
    struct query query = query_open(db, record_sql);

    query_bind_integer(&query, ":now", now_ms);
    return query_finish(&query, err);
}
