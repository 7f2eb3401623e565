/* Failures that a selection left out, gathered by the changed file that should have run them. */
#ifndef ANALYZE_TEST_SELECTION_MISSES_H
#define ANALYZE_TEST_SELECTION_MISSES_H

#include "analyze/test_selection/score.h"

struct miss {
    const struct suite_run *run;
    const struct failure *failure;
    const struct suite_run *targeted; /* NULL if it is only replayed */
};

/* Misses that one addition to the rule would catch. */
struct hole {
    const struct suite *suite;
    bool is_recorded;
    const char *changed_file; /* NULL if the change is not known */
    ARRAY(struct miss) misses;
    struct strings test_files; /* those that are known */
    int64_t escapes;           /* runs of which nothing else was caught */
    bool is_open;              /* the configured rule does not close it */
    const char *key;
};

struct holes {
    ARRAY(struct hole *) all;
    struct map by_key;
};

/* What a selection is held against. Each may be NULL. */
struct miss_context {
    const struct suite_run *targeted;
    const struct pick *by_rule;       /* for a recorded pick: what the rule takes today */
    const struct pick *already_noted; /* for a replayed one: the recorded pick */
};

void holes_add(struct holes *holes, const struct suite *suite, const struct pick *pick,
               struct miss_context context);

/* The worst first. */
void holes_sort(struct holes *holes);

/* An entry of `also`, and what it would have added to the runs so far. */
struct patch {
    const char *when; /* NULL if the change or the tests' files are not known */
    const char *run;
    struct rate added; /* tests, of all that those runs had */
};

struct patch hole_patch(struct arena *arena, const struct hole *hole);

/* Findings for the worst, a table, and `misses`. */
void holes_report(struct analysis *analysis, const struct holes *holes, struct section *section,
                  json_t *metrics);

#endif
