/*
 * Finds the failures that targeted test runs let through, and the rule that would catch them.
 * A miss shows only in a full run. So each full run, less its flaky and older failures, is held
 * against three selections: what the targeted runs of its change ran, what the configured rule
 * would have run, and the best of a ranking that has seen only earlier runs. Git alone shows the
 * rule's blind spots and what was merged without a full run. `check tests` applies the same rule
 * and ranking to a change that is yet to be made.
 */
#ifndef ANALYZE_TEST_SELECTION_TEST_SELECTION_H
#define ANALYZE_TEST_SELECTION_TEST_SELECTION_H

#include "analyze/analysis.h"

/* Hashes of words in lower case, in order and each once. */
struct word_set {
    ARRAY(uint64_t);
};

struct path_words {
    uint64_t stem; /* of the name without its ending, "test", "suite" and "spec"; 0 if empty */
    struct word_set name;
    struct word_set folders;
};

/* What a selection takes or leaves. A test without a file stands in for its own. */
struct test_file {
    const char *path;
    const char *module; /* may be NULL */
    size_t index;
    struct path_words words;
    bool is_mapped;      /* false for such a stand-in */
    bool is_present;     /* only then can it be selected */
    int64_t failures;    /* in the runs that the ranking has learnt from */
    int64_t last_failed; /* the number of the last such run */
};

/* Set the first two and leave the rest zeroed. */
struct test_files {
    struct arena *arena;
    const struct selection_settings *rule;
    ARRAY(struct test_file *);
    struct map by_path;
    struct map present_by_module; /* counters */
};

/* rule.c: which tests the configured rule runs for a change. */

struct selection {
    /* Why everything runs, each as a clause or NULL. */
    const char *problem;      /* the rule could not be applied */
    const char *full_because; /* that, or the rule asks for it */
    const char *all_because;  /* either, or it does not account for a changed file */
    const char *wide_because; /* a changed file for which no ranking could do with less */

    /* What runs otherwise, by file. */
    bool *takes;
    bool *is_changed;
    const char **because; /* the changed file for whose sake a module or `also` takes it */
    size_t taken;
    struct map modules;  /* that changed, each to one of its changed files */
    struct map patterns; /* of `also`, that have been applied */
};

/* Adds the file if it is new. */
struct test_file *test_files_put(struct test_files *files, const char *path, bool is_present);

/* The changed paths must outlive it. */
struct selection selection_of(struct arena *arena, const struct test_files *files,
                              const struct strings *changed);

bool selection_is_configured(const struct selection_settings *rule);

/* Whether `full_on` matches it. */
bool selection_runs_all_for(const struct selection_settings *rule, const char *path);

/* Whether the rule knows of a test for a change to this file. */
bool selection_has_tests(const struct test_files *files, const char *path);

/* A pattern that matches just this text. */
const char *pattern_quote(struct arena *arena, const char *text);

/* suite.c and lineage.c: one project's test runs, with each failure of a full run classed. */

struct test {
    const char *id;
    uint32_t index;
    bool has_failed; /* in the full runs that have been classed */
};

/* Where the jobs of one run disagree, the later one here holds. */
enum test_status {
    TEST_SKIPPED, /* or not recorded */
    TEST_LISTED,  /* by a targeted run, without a result */
    TEST_PASSED,
    TEST_FLAKY,
    TEST_FAILED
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
    struct test_file *file;
    enum failure_class class;
    bool is_first;     /* the test had never failed before */
    bool is_new;       /* no earlier full run lists it, as for a file that fails to load */
    bool is_confirmed; /* it failed in the next full run too */
    const char *last_good_commit; /* may be NULL */
};

struct suite_runs {
    ARRAY(const struct suite_run *);
};

/* A change that went into the default branch: a pull request, or a commit pushed there. */
struct merge {
    const char *commit; /* its last one there */
    struct strings changed;
    const struct suite_run *last; /* of the runs that tested it before; NULL if none is known */
    const struct suite_run *full; /* one of those, or NULL */
    struct suite_runs targeted;   /* newest first */
};

struct merges {
    ARRAY(struct merge);
};

/* With all its shards, modules and jobs. */
struct suite_run {
    struct place place;
    const char *commit; /* may be NULL, like the next five */
    const char *branch;
    const char *task;
    const char *listed_changes; /* a JSON array */
    const char *pull_request;
    const char *patch;
    uint64_t jobs; /* a bit for each browser or platform */
    uint64_t failed_jobs;
    bool is_on_trunk;
    bool is_full;
    bool is_targeted; /* neither, if its scope is not recorded */
    bool lacks_tests; /* a targeted run that does not say what it ran; an empty list does */
    bool is_shown;
    bool knows_changes;
    struct strings changed;
    int64_t duration_ms;              /* UNKNOWN if no test records its time */
    const struct suite_run *previous; /* the full run before it on its line of history */
    ARRAY(struct result) results;     /* by test */
    ARRAY(struct failure) failures;   /* only of a full run */
    struct merges merges;             /* since the previous run, newest first; prose is left out */
};

struct suite {
    struct arena *arena;
    struct arena *text; /* the results' own, for what may be shown */
    const char *project;
    const struct repo *repo; /* may be NULL */
    struct repo_trunk trunk;
    struct test_files files;
    ARRAY(struct test *) tests;
    ARRAY(struct suite_run) runs; /* in order */
    bool has_full_run;
    int64_t learnt_runs; /* by the ranking, like the next */
    struct map by_changed_file;
};

/* All runs up to --until. */
int suite_load(const struct analysis *analysis, struct arena *arena, const char *project,
               struct suite *suite, struct error *err);

/* Joins reports, asks git what changed, and classes the failures. A rule needs none of that. */
void suite_trace(struct suite *suite);

/* TEST_SKIPPED if the run does not list the test. */
enum test_status run_status(const struct suite_run *run, const struct test *test);

/* NULL if the run does not list the test. */
struct result *run_result(const struct suite_run *run, uint32_t test);
int results_by_test(const void *a, const void *b);
bool run_has_file(const struct suite_run *run, size_t file);

/* Sets aside what failed in the source too, unless it passed in one of the runs between. */
void run_inherit_failures(const struct suite_run *run, const struct suite_run *source,
                          struct suite_runs between);

/* A suite that runs on other commits than the rest has a line of history of its own. */
bool is_full_run_of_same_tests(const struct suite_run *other, const struct suite_run *run);

/* Either may be abbreviated. False if either is NULL. */
bool commits_are_same(const char *a, const char *b);

/* merges.c: the changes that went in between two full runs, across merge, squash and rebase. */

/* Sets `merges` for the full runs of the default branch. */
void merges_trace(struct suite *suite);

/* Those whose targeted runs left the test out. None if one was merged with the test failing. */
struct merges merges_suspected(struct arena *arena, const struct suite_run *full,
                               const struct failure *failure);

/* ranking.c: the test files that are likeliest to fail after a change. */

struct candidate {
    const struct test_file *file;
    int64_t tests;
    double score;
    const char *reason; /* the strongest sign, as a clause */
    bool is_taken;      /* within the rule's budget */
};

struct candidates {
    ARRAY(struct candidate);
};

struct path_words path_words_of(struct arena *arena, const char *path);

/* The words in both over the words in either. */
double word_overlap(const struct word_set *a, const struct word_set *b);

/* Give it the full runs in order. */
void ranking_learn(struct suite *suite, const struct suite_run *run);

/* The files that have tests, which `sizes` counts by file, with the likeliest to fail first. */
struct candidates ranking_of(struct arena *arena, const struct suite *suite, const int64_t *sizes,
                             const struct strings *changed, const struct selection *selection);

/* misses.c: failures that a selection left out, by the changed file that should have run them. */

struct miss {
    const struct suite_run *run;
    const struct failure *failure;
    const struct suite_run *targeted; /* NULL if it is only replayed */
    bool has_escaped;                 /* nothing else stopped the change */
    bool is_open;                     /* the configured rule would miss it too */
    struct merges suspects;           /* none unless the targeted runs came before a merge */
    struct strings changed;           /* by those, or else by the run; misses_add sets it */
};

struct misses {
    ARRAY(struct miss_group *) groups;
    struct map by_key;
};

void misses_add(struct misses *misses, const struct suite *suite, struct miss miss);

/* Findings for the worst, a table, and `misses`. */
void misses_report(struct analysis *analysis, struct misses *misses, struct section *section,
                   json_t *metrics);

/* scores.c: the three selections, each held against the full runs of every project. */

enum {
    CURVE_STEPS = 100
};

struct score {
    int64_t runs;
    struct rate failing_runs; /* those in which it caught a failure */
    struct rate failures;
    struct rate first_failures; /* runs whose failing tests had never failed before */
    struct rate selected;       /* tests that ran */
    struct rate time_ms;        /* of those that record it */
    /* Under FAILURE_COUNTED are the tests without a file, which no rule for paths can judge. */
    int64_t set_aside[FAILURE_CLASS_COUNT];
};

struct tally {
    struct score recorded;
    struct score replay;
    struct score replay_later; /* on the runs that score the recommendation */
    struct score recommended;
    struct rate targeted_time_ms; /* against as many full runs */
    struct misses misses;

    /* By percent of the tests: the failing runs that the ranking catches, and that chance does. */
    int64_t caught_by_ranking[CURVE_STEPS + 1];
    double caught_by_chance[CURVE_STEPS + 1];

    int64_t runs;
    int64_t full_runs;
    int64_t unscoped_runs;
    int64_t runs_without_changes; /* full ones */
    int64_t runs_with_untested_merges;
    struct rate unmapped; /* results without a file */
    int64_t failed_results;
};

/* The suite must outlive the tally. */
void tally_add(struct analysis *analysis, struct tally *tally, struct suite *suite);

/* safety_net.c: a finding for merged changes whose recorded runs were all targeted. */
void safety_net_check(struct analysis *analysis, const struct suite *suite);

/*
 * blind_spots.c: needs a repository and a configured rule. Adds findings and `blind_spots`, and
 * gives a sentence for the section, or NULL if there was nothing to look at.
 */
const char *blind_spots_add(struct analysis *analysis, json_t *metrics);

#endif
