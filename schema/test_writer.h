/*
 * Packing the results of test runs into the database. Lists are held back and united in bulk,
 * because a run can arrive in thousands of parts, and each write rewrites all its results.
 */
#ifndef SCHEMA_TEST_WRITER_H
#define SCHEMA_TEST_WRITER_H

#include "schema/query.h"

struct test_writer;

struct test_writer *test_writer_open(sqlite3 *db);

/* Drops what was not flushed. After a rollback, close the writer and open another. */
void test_writer_close(struct test_writer *writer);

/* Unites a canonical list with that of the run, at the next flush or sooner. */
int test_writer_add(struct test_writer *writer, int64_t run_hash, const char *list,
                    struct error *err);
int test_writer_flush(struct test_writer *writer, struct error *err);

/* Removes the results of a run, held back or written. */
int test_writer_drop(struct test_writer *writer, int64_t run_hash, struct error *err);

#endif
