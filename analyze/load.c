#include "analyze/load.h"

#include "base/buf.h"

#define PLACE_SQL "project, id, time_ms, time_basis, \"order\", source_file, source_line"

struct query load_query(const struct analysis *analysis, const struct column *columns,
                        const char *from)
{
    struct buf sql = { 0 };

    for (const struct column *column = columns; column->sql; column++)
        buf_printf(&sql, "%s %s", column == columns ? "SELECT" : ",",
                   column->kind == COLUMN_PLACE ? PLACE_SQL : column->sql);
    buf_printf(&sql, " FROM %s", from);
    const struct query query = analysis_query(analysis, buf_text(&sql));

    buf_free(&sql);
    return query;
}

static void take_row(struct query *query, const struct column *columns, struct arena *arena,
                     char *item)
{
    for (const struct column *column = columns; column->sql; column++) {
        void *member = item + column->offset;

        if (column->kind == COLUMN_TEXT)
            *(const char **)member = query_take_text(query, arena);
        else if (column->kind == COLUMN_INTEGER)
            *(int64_t *)member = query_take_integer(query);
        else if (column->kind == COLUMN_REAL)
            *(double *)member = query_take_real(query);
        else if (column->kind == COLUMN_BOOL)
            *(bool *)member = known_or(query_take_integer(query), 0) != 0;
        else
            *(struct place *)member = place_take(query, arena);
    }
}

bool load_next(struct query *query, const struct column *columns, struct arena *arena, void *item)
{
    if (!query_next(query))
        return false;
    take_row(query, columns, arena, item);
    return true;
}

int load_all(const struct analysis *analysis, const struct column *columns, const char *from,
             struct load_target target, struct error *err)
{
    struct query query = load_query(analysis, columns, from);
    char *items = NULL;

    memcpy(&items, target.items, sizeof items);
    for (; query_next(&query); ++*target.count) {
        items =
            arena_make_room(analysis->arena, items, *target.count, target.capacity, target.size);
        take_row(&query, columns, analysis->arena, items + *target.count * target.size);
    }
    memcpy(target.items, &items, sizeof items);
    return query_close(&query, err);
}
