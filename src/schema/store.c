/* The half of store.h that writes: transactions, and which way each fact goes. */
#include "schema/store.h"

#include "schema/exports.h"
#include "schema/heirs.h"
#include "schema/rows.h"
#include "schema/test_writer.h"

struct store {
    sqlite3 *db;
    struct rows rows;
    struct heirs *heirs; /* opened on first use, like the next */
    struct test_writer *tests;
    int64_t added_at_mark;
};

struct store *store_new(sqlite3 *db)
{
    struct store *store = xcalloc(1, sizeof *store);

    store->db = db;
    store->rows = rows_open(db);
    return store;
}

static int flush_tests(struct store *store, struct error *err)
{
    return store->tests ? test_writer_flush(store->tests, err) : 0;
}

static void close_writers(struct store *store)
{
    if (store->heirs)
        heirs_close(store->heirs);
    if (store->tests)
        test_writer_close(store->tests);
    store->heirs = NULL;
    store->tests = NULL;
}

void store_free(struct store *store)
{
    close_writers(store);
    rows_close(&store->rows);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    free(store);
}

int store_begin(struct store *store, struct error *err)
{
    if (!sqlite3_get_autocommit(store->db))
        return 0;
    if (sql_execute(store->db, "BEGIN IMMEDIATE", err) < 0)
        return -1;
    struct query query = query_open(store->db, "SELECT " LAST_EXPORT_SQL);

    if (query_next(&query))
        store->rows.last_export = query_take_integer(&query);
    return query_close(&query, err);
}

int store_commit(struct store *store, struct error *err)
{
    if (flush_tests(store, err) < 0)
        return -1;
    return sqlite3_get_autocommit(store->db) ? 0 : sql_execute(store->db, "COMMIT", err);
}

int store_mark(struct store *store, struct error *err)
{
    store->added_at_mark = store->rows.added;
    if (store_begin(store, err) < 0 || flush_tests(store, err) < 0)
        return -1;
    return sql_execute(store->db, "SAVEPOINT file", err);
}

int store_release_mark(struct store *store, bool undo, struct error *err)
{
    if (!undo)
        return sql_execute(store->db, "RELEASE file", err);
    store->rows.added = store->added_at_mark;
    rows_forget_names(&store->rows);
    close_writers(store);
    return sql_execute(store->db, "ROLLBACK TO file; RELEASE file", err);
}

int64_t store_added(const struct store *store)
{
    return store->rows.added;
}

static int put_test_run(struct store *store, const struct fact *fact, int tests_index,
                        struct error *err)
{
    const int64_t hash = row_hash(fact);
    struct fact rest = *fact;

    rest.values[tests_index].is_known = false;
    if (rows_put(&store->rows, &rest, err) < 0)
        return -1;
    if (!store->tests)
        store->tests = test_writer_open(store->db);
    return test_writer_add(store->tests, hash, fact->values[tests_index].text, err);
}

static int put_replaceable(struct store *store, const struct fact *fact, struct error *err)
{
    if (!store->heirs)
        store->heirs = heirs_open(&store->rows);
    return heirs_put(store->heirs, fact, err);
}

int store_put(struct store *store, const struct fact *fact, struct error *err)
{
    const int tests_index = row_packed_field(fact->type);

    arena_reset(&store->rows.scratch);
    if (tests_index >= 0 && fact->values[tests_index].is_known)
        return put_test_run(store, fact, tests_index, err);
    if (heirs_apply_to(fact->type))
        return put_replaceable(store, fact, err);
    return rows_put(&store->rows, fact, err);
}
