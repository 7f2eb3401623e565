/*
 * How the results of a test run lie in SQLite: one JSON array in `test_lists`, in the order of
 * the canonical list. A result is [test, status, duration_ms, error_signature], less any nulls at
 * its end. `test` is a key of the table `tests`, and `status` an index into `test_statuses`.
 */
#ifndef SCHEMA_TEST_LAYOUT_H
#define SCHEMA_TEST_LAYOUT_H

#include "base/buf.h"

enum {
    TEST_STATUS_COUNT = 5
};

/* Append only: databases hold the indexes. Ends with NULL. */
extern const char *const test_statuses[TEST_STATUS_COUNT + 1];

/* Appends the expression that unpacks the list of the row `f` of test_run_facts. */
void test_layout_add_list(struct buf *sql);

/* Appends the columns and tables of the view with a row per result. */
void test_layout_add_rows(struct buf *sql);

#endif
