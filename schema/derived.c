#include "schema/derived.h"

#include <math.h>

/* The files of schema/derived/, in the order of their names. */
static const unsigned char derived_sql[] = {
#include "schema/derived.sql.inc"
    0
};

static int add_price(sqlite3 *db, const struct price *price, struct error *err)
{
    const double amounts[] = { price->input, price->cache_write_5m, price->cache_write_1h,
                               price->cache_read, price->output };
    struct query query = query_open(
        db, "INSERT INTO configured_price VALUES (:id, 'input', ?), (:id, 'cache_write_5m', ?),"
            " (:id, 'cache_write_1h', ?), (:id, 'cache_read', ?), (:id, 'output', ?)");

    query_bind_text(&query, ":id", price->model);
    /* SQLite stores NAN as null. */
    for (int i = 0; i < (int)COUNT_OF(amounts); i++)
        sqlite3_bind_double(query.statement, 2 + i, amounts[i]);
    return query_finish(&query, err);
}

static int add_prices(sqlite3 *db, const struct settings *settings, struct error *err)
{
    const struct price cheap = { settings->delegation.cheap_model, NAN, NAN, NAN, NAN, NAN };

    for (size_t i = 0; i < settings->prices.count; i++) {
        if (add_price(db, &settings->prices.items[i], err) < 0)
            return -1;
    }
    return cheap.model ? add_price(db, &cheap, err) : 0;
}

int derived_create(sqlite3 *db, const struct settings *settings, struct error *err)
{
    struct query query = query_open(db, "SELECT 1 FROM sqlite_temp_master");
    const bool are_there = query_next(&query);

    if (query_close(&query, err) < 0)
        return -1;
    if (are_there)
        return 0;
    return sql_execute(db, (const char *)derived_sql, err) < 0 ? -1 : add_prices(db, settings, err);
}
