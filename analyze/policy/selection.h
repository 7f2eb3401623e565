/* The workflow's rule for which tests a change runs. */
#ifndef ANALYZE_POLICY_SELECTION_H
#define ANALYZE_POLICY_SELECTION_H

#include "base/map.h"
#include "model/settings.h"

/* Tests that an `also` entry adds, with what its `when` captured put in. */
struct further_tests {
    regex_t pattern;
    const char *source;
    const char *because; /* the changed file */
};

/* The test files that there are to select from. */
struct test_set {
    struct map paths;
    struct map modules;
};

/* What the rule makes of one change. */
struct selection {
    const char *full_because;        /* as a clause, if it runs everything; else NULL */
    const char *unaccounted_because; /* a changed file that the rule says nothing of, or NULL */
    const char *wide_because; /* the same, where no ranking of tests for code could do with less */
    const char *problem;      /* if the rule could not be applied; it then runs everything */
    struct map changed;
    struct map modules; /* to a file that changed in each */
    ARRAY(struct further_tests *) further;
};

enum selected_as {
    NOT_SELECTED,
    SELECTED_AS_CHANGED,
    SELECTED_WITH_ALL,
    SELECTED_BY_MODULE,
    SELECTED_BY_ALSO
};

bool selection_is_configured(const struct selection_settings *rule);

/* NULL if no pattern matches. */
const char *selection_module_of(struct arena *arena, const struct selection_settings *rule,
                                const char *path);

/* Whether `full_on` matches it. */
bool selection_runs_all_for(const struct selection_settings *rule, const char *path);

/* The module may be NULL. Both must outlive the set. */
void test_set_add(struct arena *arena, struct test_set *tests, const char *path,
                  const char *module);

/* The paths must outlive it. Free it before its arena. */
struct selection selection_of(struct arena *arena, const struct selection_settings *rule,
                              const struct test_set *tests, const struct strings *changed);

/* The same, but a file that the rule does not account for selects nothing. */
struct selection selection_by_rule_alone(struct arena *arena, const struct selection_settings *rule,
                                         const struct test_set *tests,
                                         const struct strings *changed);
void selection_free(struct selection *selection);

/* The module is the test file's own, and may be NULL. */
enum selected_as selection_takes(const struct selection *selection, const char *test_file,
                                 const char *module);

/* The changed file for whose sake it is taken by module or by `also`; else NULL. */
const char *selection_because(const struct selection *selection, const char *test_file,
                              const char *module);

/* A pattern that matches just this text. */
const char *pattern_quote(struct arena *arena, const char *text);

#endif
