/* From cases as they were written to one result for each test. */
#ifndef INGEST_JUNIT_RESULTS_H
#define INGEST_JUNIT_RESULTS_H

#include "ingest/formats/junit/report.h"
#include "ingest/import.h"

/* A new array, for the `tests` of a test_run. The commit may be NULL. */
json_t *junit_results(struct import *import, const struct junit_report *report, const char *commit);

#endif
