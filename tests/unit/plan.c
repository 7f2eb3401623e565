#include "analyze/policy/plan.h"

#include "unit.h"

static const struct planning_settings rules = { 4, 8, 3, 4, 3 };

TEST(each_threshold_counts_from_its_own_value)
{
    static const struct {
        struct plan_size size;
        enum split split;
        enum plan_review review;
        int64_t parts;
    } cases[] = {
        { { 239, 2 }, SPLIT_NO, PLAN_REVIEW_QUICK, 0 },
        { { 239, 3 }, SPLIT_NO, PLAN_REVIEW_DEEP, 0 },
        { { 240, 2 }, SPLIT_ADVISED, PLAN_REVIEW_DEEP, 2 },
        { { 240, 3 }, SPLIT_REQUIRED, PLAN_REVIEW_DEEP, 3 },
        { { 479, UNKNOWN }, SPLIT_ADVISED, PLAN_REVIEW_DEEP, 2 },
        { { 480, 1 }, SPLIT_REQUIRED, PLAN_REVIEW_DEEP, 3 },
        { { UNKNOWN, 2 }, SPLIT_UNKNOWN, PLAN_REVIEW_UNKNOWN, 0 },
        { { UNKNOWN, 3 }, SPLIT_UNKNOWN, PLAN_REVIEW_DEEP, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(plan_split(&rules, cases[i].size), cases[i].split);
        assert_int_equal(plan_review(&rules, cases[i].size), cases[i].review);
        assert_int_equal(plan_part_count(&rules, cases[i].size), cases[i].parts);
    }
}

TEST(a_split_limit_below_the_advised_one_still_holds)
{
    const struct planning_settings strict = { 4, 2, 3, 4, 3 };
    const struct plan_size size = { 150, UNKNOWN };

    assert_int_equal(plan_split(&strict, size), SPLIT_REQUIRED);
    assert_int_equal(plan_part_count(&strict, size), 2);
}

TEST(a_part_is_named_after_its_task)
{
    assert_string_equal(plan_part_id(arena, "P1T4", 2), "P1T4-F2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_threshold_counts_from_its_own_value),
        cmocka_unit_test(a_split_limit_below_the_advised_one_still_holds),
        cmocka_unit_test(a_part_is_named_after_its_task),
    };

    return cmocka_run_group_tests_name("plan", tests, NULL, NULL);
}
