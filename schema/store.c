/* The half of store.h that writes: transactions, and which way each fact goes. */
#include "schema/store.h"

#include "schema/exports.h"
#include "schema/heirs.h"
#include "schema/listings.h"
#include "schema/rows.h"
#include "schema/test_results.h"

struct store {
    sqlite3 *db;
    struct rows rows;
    struct heirs *heirs; /* opened on first use, like the next */
    struct test_writer *tests;
    struct listings listings;
};

struct store *store_new(sqlite3 *db)
{
    struct store *store = xcalloc(1, sizeof *store);

    /* Writing jumps about in the indexes, while reading goes straight through. */
    sqlite3_exec(db, "PRAGMA cache_size = -40000", NULL, NULL, NULL);
    store->db = db;
    store->rows = rows_open(db);
    return store;
}

int store_flush(struct store *store, struct error *err)
{
    return store->tests ? test_writer_flush(store->tests, err) : 0;
}

void store_free(struct store *store)
{
    if (store->heirs)
        heirs_close(store->heirs);
    if (store->tests)
        test_writer_close(store->tests);
    rows_close(&store->rows);
    sqlite3_exec(store->db, "PRAGMA cache_size = -8000; PRAGMA shrink_memory", NULL, NULL, NULL);
    arena_free(&store->listings.arena);
    free(store);
}

int store_begin(struct store *store, struct error *err)
{
    if (sql_begin_writing(store->db, err) < 0)
        return -1;
    struct query query = query_open(store->db, "SELECT " LAST_EXPORT_SQL);

    if (query_next(&query))
        store->rows.last_export = query_take_integer(&query);
    return query_close(&query, err);
}

int store_commit(struct store *store, struct error *err)
{
    if (store_flush(store, err) < 0)
        return -1;
    return sqlite3_get_autocommit(store->db) ? 0 : sql_execute(store->db, "COMMIT", err);
}

int64_t store_added(const struct store *store)
{
    return store->rows.added;
}

static int put_replaceable(struct store *store, const struct fact *fact, struct error *err)
{
    const int tests_index = row_packed_field(fact->type);
    const bool has_tests = tests_index >= 0 && fact->values[tests_index].is_known;
    struct fact row = *fact;

    if (!store->heirs) {
        store->tests = test_writer_open(store->db);
        store->heirs = heirs_open(&store->rows, store->tests);
    }
    if (has_tests)
        row.values[tests_index].is_known = false;
    const int kept = heirs_put(store->heirs, &row, err);

    if (kept <= 0 || !has_tests)
        return kept < 0 ? -1 : 0;
    return test_writer_add(store->tests, row_hash(fact), fact->values[tests_index].text, err);
}

int store_put(struct store *store, const struct fact *fact, struct error *err)
{
    arena_reset(&store->rows.scratch);
    if (heirs_apply_to(fact->type))
        return put_replaceable(store, fact, err);
    return rows_put(&store->rows, fact, err);
}

int store_fold(struct store *store, const char *id, const struct fact *into, struct error *err)
{
    struct rows *rows = &store->rows;
    const int64_t hash = row_hash_beside(into, id);
    struct fact fact;

    arena_reset(&rows->scratch);
    const int found = rows_get(rows, into->type, hash, &fact, err);

    if (found <= 0)
        return found;
    for (size_t i = 0; i < fact_field_count(into->type); i++) {
        if (into->values[i].is_known)
            fact.values[i].text = into->values[i].text;
    }
    const int result =
        rows_delete(rows, into->type, hash, err) < 0 ? -1 : rows_put(rows, &fact, err);

    rows->added -= rows->added > 0;
    return result;
}

struct listings *store_listings(struct store *store)
{
    return &store->listings;
}
