/* The rule applied to the latest commits, and to the tree of the newest. */
#ifndef ANALYZE_TEST_SELECTION_SURVEY_H
#define ANALYZE_TEST_SELECTION_SURVEY_H

#include "analyze/analysis.h"

enum commit_runs {
    RUNS_EVERYTHING,
    RUNS_SOMETHING,
    RUNS_NOTHING_FOR_CODE,
    RUNS_NOTHING_ELSE, /* it changed no code */
    COMMIT_RUNS_COUNT
};

/* Code that a commit changed without selecting a test, and that would still select none. */
struct untested_file {
    const char *path;
    const char *latest_commit;
    int64_t commits;
};

struct survey {
    int64_t commits;
    int64_t by_runs[COMMIT_RUNS_COUNT];
    int64_t test_files;
    int64_t helper_files;                 /* code in test folders that is not taken for a test */
    ARRAY(struct untested_file) untested; /* the most often changed first */
    struct strings unreachable; /* test files that no source selects, short of running all */
    bool code_can_run_all;      /* some code is under `full_on` */
};

/* Needs a repository. All that it gives lives in the arena. */
int survey_make(const struct analysis *analysis, struct arena *arena, struct survey *survey,
                struct error *err);

#endif
