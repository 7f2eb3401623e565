#include "schema/exports.h"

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
