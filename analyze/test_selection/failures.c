/* Setting aside the failures that no selection could be blamed for. */
#include "analyze/test_selection/suite.h"

bool runs_pass(const struct suite_runs *runs, const struct test *test)
{
    for (size_t i = 0; i < runs->count; i++) {
        const struct result *result = run_result(runs->items[i], test->index);

        if (result && (result->status == TEST_PASSED || result->status == TEST_FLAKY))
            return true;
    }
    return false;
}

static struct suite_runs runs_of_commit(const struct suite *suite, const char *commit)
{
    struct suite_runs runs = { 0 };

    for (size_t i = 0; i < suite->runs.count; i++) {
        if (commits_are_same(suite->runs.items[i].commit, commit))
            *ARRAY_PUSH(suite->arena, &runs) = &suite->runs.items[i];
    }
    return runs;
}

/* A test that was skipped or absent has no result there. */
static const struct suite_run *last_run_with_result(const struct suite_run *run, uint32_t test)
{
    for (const struct suite_run *earlier = run->previous; earlier; earlier = earlier->previous) {
        const struct result *result = run_result(earlier, test);

        if (result && result->status != TEST_SKIPPED)
            return earlier;
    }
    return NULL;
}

static int by_test(const void *a, const void *b)
{
    return compare_integers(((const struct failure *)a)->test->index,
                            ((const struct failure *)b)->test->index);
}

struct failure *run_failure(const struct suite_run *run, const struct test *test)
{
    const struct failure wanted = { test };
    const struct result *result = run_result(run, test->index);

    if (run->failures.count == 0 || !result || result->status != TEST_FAILED)
        return NULL;
    return bsearch(&wanted, run->failures.items, run->failures.count, sizeof wanted, by_test);
}

static struct failure class_failure(const struct suite *suite, const struct suite_run *run,
                                    const struct result *result, const struct suite_runs *of_commit)
{
    struct failure failure = { suite->tests.items[result->test], suite->files.items[result->file] };
    const struct suite_run *last = last_run_with_result(run, result->test);
    struct failure *earlier = last ? run_failure(last, failure.test) : NULL;

    if (result->status == TEST_FLAKY || failure.test->is_listed_flaky ||
        runs_pass(of_commit, failure.test)) {
        failure.class = FAILURE_FLAKY;
    } else if (earlier) {
        failure.class = FAILURE_ALREADY_FAILING;
        earlier->is_confirmed = true;
    } else if (run->knows_changes && run->changed.count == 0) {
        failure.class = FAILURE_NO_CHANGE;
    }
    failure.last_good_commit = last ? last->commit : NULL;
    return failure;
}

static void class_failures_of(const struct suite *suite, struct suite_run *run, bool *has_failed)
{
    struct suite_runs of_commit = { 0 };

    for (size_t i = 0; i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];

        if (result->status != TEST_FAILED && result->status != TEST_FLAKY)
            continue;
        if (run->failures.count == 0)
            of_commit = runs_of_commit(suite, run->commit);
        struct failure failure = class_failure(suite, run, result, &of_commit);

        failure.is_first = !has_failed[result->test];
        has_failed[result->test] = true;
        *ARRAY_PUSH(suite->arena, &run->failures) = failure;
    }
}

void suite_class_failures(struct suite *suite)
{
    bool *has_failed = arena_array(suite->arena, suite->tests.count, sizeof *has_failed);

    for (size_t i = 0; i < suite->runs.count; i++) {
        if (suite->runs.items[i].is_full)
            class_failures_of(suite, &suite->runs.items[i], has_failed);
    }
}
