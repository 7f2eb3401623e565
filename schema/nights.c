#include "schema/nights.h"

static const char load_sql[] =
    "SELECT date, errors, warnings, news, figures FROM nights WHERE scope = :scope ORDER BY date";

static const char save_sql[] =
    "INSERT INTO nights (scope, date, errors, warnings, news, figures)"
    " VALUES (:scope, :date, :errors, :warnings, :news, :figures)"
    " ON CONFLICT (scope, date) DO UPDATE SET errors = :errors, warnings = :warnings,"
    " news = coalesce(:news, news), figures = :figures";

int nights_load(sqlite3 *db, struct arena *arena, const char *scope, struct nights *nights,
                struct error *err)
{
    struct query query = query_open(db, load_sql);

    query_bind_text(&query, ":scope", scope);
    while (query_next(&query)) {
        struct night *night = ARRAY_PUSH(arena, nights);

        night->date = query_take_text(&query, arena);
        night->errors = query_take_integer(&query);
        night->warnings = query_take_integer(&query);
        night->news = query_take_text(&query, arena);
        night->figures = query_take_text(&query, arena);
    }
    return query_close(&query, err);
}

int nights_save(sqlite3 *db, const char *scope, const struct night *night, struct error *err)
{
    struct query query = query_open(db, save_sql);

    query_bind_text(&query, ":scope", scope);
    query_bind_text(&query, ":date", night->date);
    query_bind_integer(&query, ":errors", night->errors);
    query_bind_integer(&query, ":warnings", night->warnings);
    query_bind_text(&query, ":news", night->news);
    query_bind_text(&query, ":figures", night->figures);
    return query_finish(&query, err);
}
