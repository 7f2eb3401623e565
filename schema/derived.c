#include "schema/derived.h"

/* The files of schema/derived/, in the order of their names. */
static const unsigned char derived_sql[] = {
#include "schema/derived.sql.inc"
    0
};

int derived_create(sqlite3 *db, struct error *err)
{
    struct query query = query_open(db, "SELECT 1 FROM sqlite_temp_master");
    const bool are_there = query_next(&query);

    if (query_close(&query, err) < 0)
        return -1;
    return are_there ? 0 : sql_execute(db, (const char *)derived_sql, err);
}
