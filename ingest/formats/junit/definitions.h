/* Which source file defines a test, for runners that name none: Go, cmocka and GoogleTest. */
#ifndef INGEST_JUNIT_DEFINITIONS_H
#define INGEST_JUNIT_DEFINITIONS_H

#include "ingest/formats/junit/report.h"
#include "ingest/formats/junit/tree.h"

/* Each maps a name to the struct strings of its files. */
struct definitions {
    struct map go_tests;
    struct map cmocka_tests;
    struct map cmocka_groups;
    struct map google_tests; /* Suite.Name */
};

/* Reads the test sources of a working tree. */
struct definitions definitions_read(const struct tree *tree, const char *top, struct arena *arena);

/* NULL if no file defines the test, or several do. */
const char *definitions_find(const struct definitions *definitions, const struct junit_case *test,
                             struct arena *scratch);

#endif
