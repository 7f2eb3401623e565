#include "analyze/policy/loop.h"

#include "base/timestamp.h"
#include "unit.h"

static const struct loop_rule rule = { 5, 30 * MINUTE_MS };

/* A letter is a failure with that error, "?" one without, "!" another test's, "+" and "-" passes.
 */
static bool is_stuck_after(struct arena *arena, const char *story, int64_t step_ms)
{
    struct loop_count count = { 0 };

    for (int64_t i = 0; story[i]; i++) {
        const struct trial trial = {
            .test = strchr("!-", story[i]) ? "other" : "ours",
            .signature = story[i] == '?' ? NULL : arena_strndup(arena, story + i, 1),
            .time_ms = is_known(step_ms) ? i * step_ms : UNKNOWN,
            .has_passed = strchr("+-", story[i]) != NULL,
        };

        loop_count_add(&count, &rule, &trial);
    }
    return loop_is_stuck(&count, &rule);
}

TEST(five_failures_within_the_window_are_stuck)
{
    assert_false(is_stuck_after(arena, "AAAA", MINUTE_MS));
    assert_true(is_stuck_after(arena, "AAAAA", rule.window_ms / 4));
    assert_false(is_stuck_after(arena, "AAAAA", rule.window_ms / 4 + 1));
    assert_true(is_stuck_after(arena, "?????", UNKNOWN));
}

TEST(its_own_pass_or_another_failing_test_resets_the_count)
{
    assert_false(is_stuck_after(arena, "AAAAA+", MINUTE_MS));
    assert_false(is_stuck_after(arena, "AAA+AAAA", MINUTE_MS));
    assert_false(is_stuck_after(arena, "AAA!AAAA", MINUTE_MS));
    assert_true(is_stuck_after(arena, "AAA-AA", MINUTE_MS));
}

TEST(errors_that_come_back_are_stuck)
{
    assert_true(is_stuck_after(arena, "ABA", MINUTE_MS));
    assert_true(is_stuck_after(arena, "ABBA", MINUTE_MS));
    assert_false(is_stuck_after(arena, "ABC", MINUTE_MS));
    assert_false(is_stuck_after(arena, "A?A", MINUTE_MS));
    assert_false(is_stuck_after(arena, "AB+A", MINUTE_MS));
    assert_false(is_stuck_after(arena, "ABA", 20 * MINUTE_MS));
}

static bool covers(const char *passed, bool is_command, const char *test)
{
    return loop_pass_covers(&(struct trial){ .test = passed, .is_command = is_command }, test);
}

TEST(a_pass_covers_what_it_may_have_run)
{
    assert_true(covers("t/test_a.py", false, "t/test_a.py::test_b"));
    assert_false(covers("test_b", false, "test_big"));
    assert_true(covers("pytest", true, "t/test_a.py::test_b"));
    assert_true(covers("test_a.py::test_b", true, "t/test_a.py::test_b[x/y]"));
    assert_false(covers("t/test_a.py::test_c", true, "t/test_a.py::test_b"));
    assert_false(covers("src/a.test.ts", true, "src/b.test.ts > adds"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_failures_within_the_window_are_stuck),
        cmocka_unit_test(its_own_pass_or_another_failing_test_resets_the_count),
        cmocka_unit_test(errors_that_come_back_are_stuck),
        cmocka_unit_test(a_pass_covers_what_it_may_have_run),
    };

    return cmocka_run_group_tests_name("loop", tests, NULL, NULL);
}
