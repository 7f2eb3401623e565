/* One JUnit XML file, case by case as it was written. */
#ifndef INGEST_JUNIT_REPORT_H
#define INGEST_JUNIT_REPORT_H

#include "base/input.h"

/* Where a case says several things, the later one here holds. */
enum case_status {
    CASE_PASSED,
    CASE_SKIPPED,
    CASE_FAILED,
    CASE_ERROR
};

/* The runners whose cases need reading in a way of their own. */
enum runner {
    RUNNER_OTHER,
    RUNNER_PYTEST,
    RUNNER_GO,
    RUNNER_JVM,
    RUNNER_NODE
};

/* Text that is absent or empty is NULL. */
struct junit_case {
    const char *suite;      /* the nearest; the same pointer for all cases of one element */
    const char *suite_path; /* with those around it */
    const char *suite_file;
    const char *classname;
    const char *name;
    const char *file;
    const char *signature; /* of its failure, or else of its first failed attempt */
    enum case_status status;
    enum runner runner;
    bool is_suite;        /* it stands for a suite that failed outside any case */
    bool was_retried;     /* it has flakyFailure or flakyError */
    bool could_not_start; /* written as skipped, though the runner counts it as failed */
    double seconds;       /* NAN if not recorded */
};

struct junit_report {
    ARRAY(struct junit_case) cases;
    const char *first_suite;
    const char *commit;       /* from a property */
    const char *time_problem; /* why a timestamp was not read */
    int64_t suites;
    int64_t start_ms; /* the earliest timestamp, or UNKNOWN */
    double seconds;   /* the sum over its cases */
    uint64_t hash;    /* of its text */
    bool has_suite_as_root;
    bool claims_failures; /* by its count attributes */
    bool was_mended;      /* it is complete, but not well-formed */
};

bool junit_is_report(const char *head);

/* On failure the report holds what came before the fault. */
int junit_report_read(struct junit_report *report, struct input *input, struct arena *arena,
                      struct error *err);

#endif
