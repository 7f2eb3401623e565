#include "analyze/rules/status.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_known_in_any_spelling),
    };

    return cmocka_run_group_tests_name("status", tests, NULL, NULL);
}
