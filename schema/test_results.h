/* Reading the results of test runs, much faster than through the views. */
#ifndef SCHEMA_TEST_RESULTS_H
#define SCHEMA_TEST_RESULTS_H

#include "base/scan.h"
#include "schema/query.h"

struct stored_test {
    /* The same for the same id and file in every run; small and positive, to index an array. */
    int64_t key;
    const char *id; /* both hold until the call returns; file may be NULL */
    const char *file;
    const char *status;          /* may be NULL */
    int64_t duration_ms;         /* may be UNKNOWN */
    struct span error_signature; /* for span_text, until the call returns */
};

struct test_reader;

/* Never NULL. It remembers the tests it has met, so close it if a write is rolled back. */
struct test_reader *test_reader_open(sqlite3 *db);
void test_reader_close(struct test_reader *reader);

/* Calls `visit` for each test of one run that has an id. `visit` must not use the reader. */
int test_results_each(struct test_reader *reader, const char *project, const char *run_id,
                      void (*visit)(void *context, const struct stored_test *test), void *context,
                      struct error *err);

/* The canonical list of the run with that identity hash; *list is NULL if it has none. */
int test_results_list(struct test_reader *reader, int64_t run_hash, struct arena *arena,
                      const char **list, struct error *err);

#endif
