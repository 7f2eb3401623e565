/* What a test runner's output says of the run. */
#ifndef INGEST_TRANSCRIPT_TEST_OUTPUT_H
#define INGEST_TRANSCRIPT_TEST_OUTPUT_H

#include "base/arena.h"

/* Where lines disagree, the later one here holds. */
enum test_verdict {
    TESTS_UNKNOWN,
    TESTS_NOT_RUN,
    TESTS_PART_PASSED, /* one package or binary, of perhaps several */
    TESTS_PASSED,
    TESTS_FAILED
};

struct test_outcome {
    enum test_verdict verdict;
    const char *test;      /* of those that failed, the first by name; may be NULL */
    const char *signature; /* of that test's error, else of the first error; may be NULL */
    int64_t passing;       /* by the last summary that counts them; may be UNKNOWN */
};

struct test_outcome test_output_read(struct arena *arena, const char *output);

#endif
