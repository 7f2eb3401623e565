#include "analyze/advice.h"

#include "unit.h"

/* Twenty runs that need 10 to 200, under a limit. */
static struct advice advice_under(struct arena *arena, int64_t limit, const char *unit)
{
    struct lifetime lifetimes[20];

    for (size_t i = 0; i < COUNT_OF(lifetimes); i++) {
        const int64_t need = 10 * ((int64_t)i + 1);

        lifetimes[i] = (struct lifetime){ need > limit ? limit : need, need > limit };
    }
    return advice_from(survival_estimate(arena, lifetimes, COUNT_OF(lifetimes)), unit);
}

TEST(advice_is_worded_in_the_unit_of_the_limit)
{
    const struct advice advice = advice_under(arena, 100, "second");

    assert_int_equal(advice.kind, ADVICE_NOT_REACHED);
    assert_non_null(strstr(advice_sentence(arena, &advice), "need more than 100 seconds"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(advice_is_worded_in_the_unit_of_the_limit),
    };

    return cmocka_run_group_tests_name("advice", tests, NULL, NULL);
}
