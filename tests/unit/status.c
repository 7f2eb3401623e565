#include "analyze/policy/status.h"

#include "unit.h"

static void words_are_known_in_any_spelling(void **state)
{
    static const struct {
        const char *status;
        enum progress progress;
    } cases[] = {
        { "Done.", PROGRESS_DONE },
        { "COMPLETED", PROGRESS_DONE },
        { "Ready-For-Dev", PROGRESS_OPEN },
        { "in review", PROGRESS_OPEN },
        { "contexted", PROGRESS_OPEN },
        { "drafted", PROGRESS_OPEN },
        { "moved-to-epic-4", PROGRESS_SKIPPED },
        { "deferred_post_mvp", PROGRESS_SKIPPED },
        { "merged-into-4-2", PROGRESS_SKIPPED },
        { "cancelled", PROGRESS_STOPPED },
        { "Review-Failed", PROGRESS_FAILED },
        { "max_retries", PROGRESS_FAILED },
        { "opened_twice", PROGRESS_UNKNOWN },
        { NULL, PROGRESS_UNKNOWN },
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(progress_of(cases[i].status), cases[i].progress);
}

static void stages_are_known_in_any_spelling(void **state)
{
    (void)state;
    assert_true(status_is_only_planned("To Do"));
    assert_true(status_is_only_planned("not-started"));
    assert_false(status_is_only_planned("ready-for-review"));
    assert_true(status_is_being_written("In Progress"));
    assert_false(status_is_being_written("code-review"));
    assert_true(status_is_under_way("code-review"));
    assert_false(status_is_under_way("contexted"));
    assert_true(status_is_failed_review("Needs Rework"));
    assert_false(status_is_failed_review("timeout"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_known_in_any_spelling),
        cmocka_unit_test(stages_are_known_in_any_spelling),
    };

    return cmocka_run_group_tests_name("status", tests, NULL, NULL);
}
