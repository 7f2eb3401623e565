#include "analyze/policy/review.h"
#include "unit.h"

static enum review_decision decide(struct review_round round)
{
    return review_decide(&round, &default_settings.workflow);
}

static struct grades one(enum grade grade)
{
    struct grades grades = { 0 };

    grades.of[grade] = 1;
    return grades;
}

TEST(a_pull_request_passes_when_both_find_nothing)
{
    struct review_round round = { .number = 1, .is_pull_request = true, .answers = 1 };

    assert_int_equal(decide(round), REVIEW_INCOMPLETE);
    round.is_joint = true;
    assert_int_equal(decide(round), REVIEW_PASSES);
    round.is_joint = false;
    round.answers = 2;
    assert_int_equal(decide(round), REVIEW_PASSES);
    round.open = one(GRADE_LOW);
    assert_int_equal(decide(round), REVIEW_NEEDS_FIXES);
}

TEST(a_story_passes_without_severe_issues)
{
    struct review_round round = { .answers = 1, .open = one(GRADE_MEDIUM) };

    assert_int_equal(decide(round), REVIEW_PASSES);
    round.breakdowns = 1;
    assert_int_equal(decide(round), REVIEW_INCOMPLETE);
    round.open = one(GRADE_HIGH);
    assert_int_equal(decide(round), REVIEW_NEEDS_FIXES);
}

TEST(a_third_round_that_fails_escalates)
{
    struct review_round round = { .number = UNKNOWN, .answers = 1, .is_refused = true };

    assert_int_equal(decide(round), REVIEW_NEEDS_FIXES);
    round.number = 2;
    assert_int_equal(decide(round), REVIEW_NEEDS_FIXES);
    round.number = 3;
    assert_int_equal(decide(round), REVIEW_ESCALATES);
    round.is_refused = false;
    assert_int_equal(decide(round), REVIEW_PASSES);
}

TEST(an_override_needs_low_issues_and_a_reason)
{
    const struct grades low = one(GRADE_LOW);
    const struct grades medium = one(GRADE_MEDIUM);
    const struct grades ungraded = one(GRADE_UNKNOWN);

    assert_int_equal(override_decide(&low, "wording"), OVERRIDE_ALLOWED);
    assert_int_equal(override_decide(&low, " "), OVERRIDE_UNJUSTIFIED);
    assert_int_equal(override_decide(NULL, NULL), OVERRIDE_UNJUSTIFIED);
    assert_int_equal(override_decide(&medium, "wording"), OVERRIDE_BLOCKED);
    assert_int_equal(override_decide(&ungraded, "wording"), OVERRIDE_UNPROVEN);
    assert_int_equal(override_decide(NULL, "wording"), OVERRIDE_UNPROVEN);
}

TEST(a_fresh_context_is_due_at_either_limit)
{
    const struct workflow_settings *limits = &default_settings.workflow;

    assert_false(rework_streak_is_too_long(2, limits));
    assert_true(rework_streak_is_too_long(3, limits));
    assert_false(rework_context_is_full(149, limits));
    assert_true(rework_context_is_full(150, limits));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pull_request_passes_when_both_find_nothing),
        cmocka_unit_test(a_story_passes_without_severe_issues),
        cmocka_unit_test(a_third_round_that_fails_escalates),
        cmocka_unit_test(an_override_needs_low_issues_and_a_reason),
        cmocka_unit_test(a_fresh_context_is_due_at_either_limit),
    };

    return cmocka_run_group_tests_name("review rules", tests, NULL, NULL);
}
