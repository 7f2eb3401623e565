/* Setting aside the failures that no selection could be blamed for. */
#include "analyze/test_selection/suite.h"
#include "base/text.h"

static bool passed_on_the_same_commit(const struct suite *suite, const struct suite_run *run,
                                      uint32_t test)
{
    for (size_t i = 0; run->commit && i < suite->runs.count; i++) {
        const struct suite_run *other = &suite->runs.items[i];
        const struct result *result =
            text_equal(other->commit, run->commit) ? run_result(other, test) : NULL;

        if (result && (result->status == TEST_PASSED || result->status == TEST_FLAKY))
            return true;
    }
    return false;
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

static struct failure *failure_of(const struct suite_run *run, const struct test *test)
{
    for (size_t i = 0; run && i < run->failures.count; i++) {
        struct failure *failure = &run->failures.items[i];

        if (failure->test == test && run_result(run, test->index)->status == TEST_FAILED)
            return failure;
    }
    return NULL;
}

static struct failure class_failure(const struct suite *suite, const struct suite_run *run,
                                    const struct result *result)
{
    struct failure failure = { suite->tests.items[result->test], suite->files.items[result->file] };
    const struct suite_run *last = last_run_with_result(run, result->test);
    struct failure *earlier = failure_of(last, failure.test);

    if (result->status == TEST_FLAKY || failure.test->is_listed_flaky ||
        passed_on_the_same_commit(suite, run, result->test)) {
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

void suite_class_failures(struct suite *suite)
{
    bool *has_failed = arena_array(suite->arena, suite->tests.count, sizeof *has_failed);

    for (size_t i = 0; i < suite->runs.count; i++) {
        struct suite_run *run = &suite->runs.items[i];

        for (size_t j = 0; run->is_full && j < run->results.count; j++) {
            const struct result *result = &run->results.items[j];

            if (result->status != TEST_FAILED && result->status != TEST_FLAKY)
                continue;
            struct failure failure = class_failure(suite, run, result);

            failure.is_first = !has_failed[result->test];
            has_failed[result->test] = true;
            *ARRAY_PUSH(suite->arena, &run->failures) = failure;
        }
    }
}
