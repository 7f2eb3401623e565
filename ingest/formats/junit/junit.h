/*
 * JUnit XML. A report is mended (mend.c) and parsed (report.c). Each case is traced to its file
 * (locate.c), and equal cases become one result (results.c). Those are stored with the commit,
 * branch and scope of their run (run.c), which is one report or is joined from many (junit.c).
 */
#ifndef INGEST_JUNIT_JUNIT_H
#define INGEST_JUNIT_JUNIT_H

#include "ingest/import.h"
#include "ingest/reading.h"

/* Where the first element begins, after declarations, comments and a DTD. NULL if none does. */
const char *xml_first_element(const char *text);

/*
 * Appends terminated text from its first element on, as UTF-8 that keeps its line numbers and may
 * stand inside another element. True if it held characters or references that XML forbids.
 */
bool xml_mend(struct buf *out, const char *text, size_t length);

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

/* For each case its file from the repository's top, or NULL. The commit may be NULL. */
const char **junit_locate(struct import *import, const struct junit_report *report,
                          const char *commit);

/* A new array, for the `tests` of a test_run. The commit may be NULL. */
json_t *junit_results(struct import *import, const struct junit_report *report, const char *commit);

enum run_field {
    RUN_COMMIT,
    RUN_BRANCH,
    RUN_SCOPE,
    RUN_CHANGED_FILES, /* a canonical list */
    RUN_FIELD_COUNT
};

/* What a report does not say of its run. Each is NULL or UNKNOWN where nothing tells. */
struct run_context {
    const char *of[RUN_FIELD_COUNT];
    int64_t flag_time_ms;
    int64_t pull_request; /* or 0 */
};

/* From the flags, else from the side file. Fails if there is a side file and it is broken. */
int context_read(struct run_context *context, struct import *import, struct error *err);

/* Fills the gaps from the report's `commit` property, which may be NULL, and then from CI. */
void context_complete(struct run_context *context, struct import *import, const char *property);

/* Gives the run's id. Without cases that is NULL, except for a targeted run that selected none. */
const char *run_put(struct import *import, const struct junit_report *report,
                    const struct run_context *context);

/* Notes in a file's record that the file, as it was at that mtime, belongs to the run. */
void run_remember(struct file_record *record, struct arena *arena, const char *id,
                  const struct run_context *context, int64_t mtime_ns);

/*
 * A file that has not been written since it was stored stays with its run, and the context only
 * fills that run's gaps: runners leave old reports lying beside new ones. False if it must be read,
 * with the context as it is left.
 */
bool run_revisit(struct import *import, struct run_context *context, int64_t mtime_ns,
                 bool is_part);

/* What the reports of one ingest share. It starts zeroed, and the origins' lock guards it. */
struct junit_shared {
    struct arena arena;
    struct map checkouts; /* by their top */
    ARRAY(struct junit_part) parts;
    ARRAY(struct junit_part) broken_parts;
};

/* Whether runners give this name to one file among the many of a run. */
bool junit_is_part_name(const char *path);

/* Says that a file could not be read, so that the run around it is incomplete. */
void junit_add_broken_part(struct junit_shared *shared, struct file_record *record,
                           int64_t mtime_ns);

/* Joins the parts into runs and stores those. No other thread may be reading. */
void junit_join_parts(const struct reading *reading, struct arena *record_arena);

#endif
