/* Failures that a merge or a fork brought along from another line of history. */
#include "analyze/test_selection/suite.h"

enum {
    MOST_RUNS_APART = 100
};

struct window {
    size_t first;
    size_t end;
};

/* Later runs count too: that of the fork point may finish after the branch's. */
static struct window window_around(const struct suite *suite, size_t index)
{
    const size_t end = index + MOST_RUNS_APART;

    return (struct window){ index > MOST_RUNS_APART ? index - MOST_RUNS_APART : 0,
                            end < suite->runs.count ? end : suite->runs.count };
}

static bool shares_a_counted_failure(const struct suite_run *run, const struct suite_run *source)
{
    for (size_t i = 0; source->failures.count > 0 && i < run->failures.count; i++) {
        const struct failure *failure = &run->failures.items[i];

        if (failure->class == FAILURE_COUNTED && run_failure(source, failure->test))
            return true;
    }
    return false;
}

/* In the run's history, but not in the part that its previous run has tested. */
static bool is_brought_in(const struct suite *suite, const struct suite_run *source,
                          const struct suite_run *run)
{
    if (commits_are_same(source->commit, run->commit))
        return source < run;
    if (run->previous && suite_precedes(suite, source->commit, run->previous->commit))
        return false;
    return suite_precedes(suite, source->commit, run->commit);
}

static struct suite_runs runs_between(struct arena *arena, const struct suite *suite,
                                      const struct suite_run *source, size_t index)
{
    const struct window window = window_around(suite, index);
    struct suite_runs between = { 0 };

    for (size_t i = window.first; i < window.end; i++) {
        const struct suite_run *other = &suite->runs.items[i];

        if (other->is_full && suite_precedes(suite, source->commit, other->commit) &&
            suite_precedes(suite, other->commit, suite->runs.items[index].commit))
            *ARRAY_PUSH(arena, &between) = other;
    }
    return between;
}

static void inherit(struct suite *suite, size_t index, const struct suite_run *source)
{
    struct arena scratch = { 0 };
    const struct suite_run *run = &suite->runs.items[index];
    const struct suite_runs between = runs_between(&scratch, suite, source, index);

    for (size_t i = 0; i < run->failures.count; i++) {
        struct failure *failure = &run->failures.items[i];
        struct failure *original = run_failure(source, failure->test);

        if (failure->class == FAILURE_COUNTED && original && !runs_pass(&between, failure->test)) {
            failure->class = FAILURE_ALREADY_FAILING;
            original->is_confirmed = true;
        }
    }
    arena_free(&scratch);
}

void suite_set_aside_inherited(struct suite *suite)
{
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        const struct window window = window_around(suite, i);

        for (size_t j = window.first; j < window.end; j++) {
            const struct suite_run *source = &suite->runs.items[j];

            if (j != i && shares_a_counted_failure(run, source) &&
                is_brought_in(suite, source, run))
                inherit(suite, i, source);
        }
    }
}
