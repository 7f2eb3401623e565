/*
 * The results of a test run lie in SQLite as one JSON array in `test_lists`, in the order of the
 * canonical list. A result is [test, status, duration_ms, error_signature], less any nulls at its
 * end. `test` is a key of the table `tests`, and `status` an index into `test_statuses`.
 */
#ifndef SCHEMA_TEST_RESULTS_H
#define SCHEMA_TEST_RESULTS_H

#include "base/buf.h"
#include "base/scan.h"
#include "schema/query.h"

enum {
    TEST_STATUS_COUNT = 5
};

/* Append only: databases hold the indexes. Ends with NULL. */
extern const char *const test_statuses[TEST_STATUS_COUNT + 1];

/* The expression that unpacks the list of the row `f` of test_run_facts. */
extern const char test_list_sql[];

/* The columns and tables of the view with a row per result. */
extern const char test_rows_sql[];

struct stored_test {
    int64_t key;    /* of its id and file in every run; small and positive, to index an array */
    const char *id; /* both hold until the call returns; file may be NULL */
    const char *file;
    const char *status;          /* may be NULL */
    int64_t duration_ms;         /* may be UNKNOWN */
    struct span error_signature; /* for span_text, until the call returns */
};

typedef void result_visitor(void *context, const struct stored_test *test);

/* Much faster than the views. It remembers the tests it has met, so close it after a rollback. */
struct test_reader *test_reader_open(sqlite3 *db);
void test_reader_close(struct test_reader *reader);

/* Calls `visit` for each test of one run that has an id. `visit` must not use the reader. */
int test_results_each(struct test_reader *reader, const char *project, const char *run_id,
                      result_visitor *visit, void *context, struct error *err);

/* The canonical list of the run with that identity hash; *list is NULL if it has none. */
int test_results_list(struct test_reader *reader, int64_t run_hash, struct arena *arena,
                      const char **list, struct error *err);

/* Closing drops what was not flushed. After a rollback, close the writer and open another. */
struct test_writer *test_writer_open(sqlite3 *db);
void test_writer_close(struct test_writer *writer);

/* Unites a canonical list with that of the run, at the next flush or sooner. */
int test_writer_add(struct test_writer *writer, int64_t run_hash, const char *list,
                    struct error *err);
int test_writer_flush(struct test_writer *writer, struct error *err);

/* Removes the results of a run, held back or written. */
int test_writer_drop(struct test_writer *writer, int64_t run_hash, struct error *err);

#endif
