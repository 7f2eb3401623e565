/* Ranking test files for a change, by their paths and by what failed before. */
#ifndef ANALYZE_TEST_SELECTION_RANKING_H
#define ANALYZE_TEST_SELECTION_RANKING_H

#include "analyze/test_selection/suite.h"

/* What earlier runs have taught. Set the suite and leave the rest zeroed. */
struct experience {
    const struct suite *suite;
    int64_t runs;
    struct map by_changed_file;
    struct map by_test_file;
};

/* Full runs, in order. */
void experience_learn(struct experience *experience, const struct suite_run *run);

struct candidate {
    const struct test_file *file;
    int64_t tests; /* in it; at least 1 */

    /* Set by candidates_rank. */
    double score;
    const char *reason; /* the strongest sign, as a clause */
    bool is_taken;      /* within the budget */
};

struct candidates {
    struct candidate *items;
    size_t count;
    size_t capacity;
};

/* The files of a run's tests. */
struct candidates candidates_of(struct arena *arena, const struct suite *suite,
                                const struct suite_run *run);

/* Puts the likeliest to fail first, and takes as many as the rule's budget allows. */
void candidates_rank(struct arena *arena, struct candidates *candidates,
                     const struct experience *experience, const struct strings *changed);

#endif
