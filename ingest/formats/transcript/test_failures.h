/* The failing tests and their errors, in the trimmed lines of a runner's output. */
#ifndef INGEST_TRANSCRIPT_TEST_FAILURES_H
#define INGEST_TRANSCRIPT_TEST_FAILURES_H

#include "base/arena.h"

/* The first by name, since tests that run in parallel end in any order. NULL if none is named. */
const char *failures_first_test(struct arena *arena, const struct strings *lines);

/* The type and a hash of the test's error, or for NULL of the first. NULL if it is not shown. */
const char *failures_signature(struct arena *arena, const struct strings *lines, const char *test);

#endif
