/* One project's tests and their runs, with each failure of a full run classed. */
#ifndef ANALYZE_TEST_SELECTION_SUITE_H
#define ANALYZE_TEST_SELECTION_SUITE_H

#include "analyze/analysis.h"
#include "analyze/policy/selection.h"
#include "analyze/test_selection/likeness.h"

/* What a selection takes or leaves. A test without a file stands in for its own. */
struct test_file {
    const char *path;
    const char *module; /* may be NULL */
    bool is_mapped;
    size_t index;
    struct path_words words;
};

struct test {
    const char *id;
    uint32_t index;
    bool is_listed_flaky;
};

enum test_status {
    TEST_SKIPPED, /* or not recorded */
    TEST_PASSED,
    TEST_FAILED,
    TEST_FLAKY,
    TEST_LISTED /* by a targeted run, without a result */
};

/* Small, as there may be ten million. */
struct result {
    uint32_t test;
    unsigned file : 29;
    unsigned status : 3;
    int32_t duration_ms; /* negative if it is not recorded */
};

enum failure_class {
    FAILURE_COUNTED,
    FAILURE_FLAKY,
    FAILURE_ALREADY_FAILING,
    FAILURE_NO_CHANGE,
    FAILURE_CLASS_COUNT
};

struct failure {
    const struct test *test;
    const struct test_file *file;
    enum failure_class class;
    bool is_first;                /* the test had never failed before */
    bool is_confirmed;            /* it failed in the next full run too */
    const char *last_good_commit; /* may be NULL */
};

struct suite_run {
    struct place place;
    const char *commit; /* may be NULL, like the next two */
    const char *branch;
    const char *task;
    bool is_full;
    bool is_targeted; /* neither, if its scope is not recorded */
    bool is_shown;
    bool knows_changes;
    bool lacks_tests; /* a targeted run that does not say what it ran; an empty list does */
    struct strings changed;
    const struct suite_run *previous; /* the full run before it on its line of history */
    ARRAY(struct result) results;     /* by test */
    ARRAY(struct failure) failures;   /* only of a full run */
};

struct suite_runs {
    const struct suite_run **items;
    size_t count;
    size_t capacity;
};

struct suite {
    struct arena *arena;
    const char *project;
    const struct selection_settings *rule;
    const struct repo *repo;      /* may be NULL */
    ARRAY(struct suite_run) runs; /* in order */
    ARRAY(struct test *) tests;
    ARRAY(struct test_file *) files;
    struct map files_by_path;
    struct test_set test_set; /* the same files, for the rule */
};

/* All runs up to --until, into the arena; their text lives in the results' own. */
int suite_load(const struct analysis *analysis, struct arena *arena, const char *project,
               struct suite *suite, struct error *err);

/* Adds the file if it is new. */
struct test_file *suite_file(struct suite *suite, const char *path);

/* NULL if the run does not list the test. */
const struct result *run_result(const struct suite_run *run, uint32_t test);

/* NULL unless the test failed in that full run, and did not pass on a retry. */
struct failure *run_failure(const struct suite_run *run, const struct test *test);

/* Whether the test passed in any of the runs. */
bool runs_pass(const struct suite_runs *runs, const struct test *test);

/* Each module of a build may report by itself, and then has a line of history of its own. */
bool is_full_run_of_same_tests(const struct suite_run *other, const struct suite_run *run);

/* Either may be abbreviated. False if either is NULL. */
bool commits_are_same(const char *a, const char *b);

/* Whether the first commit is the second or comes before it. False if git cannot tell. */
bool suite_precedes(const struct suite *suite, const char *earlier, const char *later);

/* The steps of suite_load: each run's previous one and changed files, and then its failures. */
void suite_trace_lines(struct suite *suite, struct arena *text);
void suite_class_failures(struct suite *suite);
void suite_set_aside_inherited(struct suite *suite);

#endif
