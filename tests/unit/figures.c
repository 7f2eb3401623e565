#include "analyze/figures.h"

#include "base/timestamp.h"
#include "unit.h"

static const struct figure_kind hits = { "Hits", UNIT_SHARE, "run", LOWER_IS_BETTER, 1 };
static const struct figure_kind cost = { "Cost", UNIT_DOLLARS, NULL, NEITHER_IS_BETTER, 2 };

/* Days count from 1 January 1970. */
struct day {
    int64_t number;
    double amount;
};

static void add(struct arena *arena, struct figures *figures, const struct figure_kind *kind,
                struct day earlier, struct day later)
{
    struct figure *figure = figures_add(arena, figures, kind);
    const struct day days[] = { earlier, later };

    for (size_t i = 0; i < COUNT_OF(days); i++) {
        const int64_t noon_ms = days[i].number * DAY_MS - DAY_MS / 2;

        figure_count_many(arena, figure,
                          (struct figure_sample){ noon_ms, true, days[i].amount, 8 });
    }
}

static void assert_comparisons(struct figures *figures, int64_t since_ms, const char *first,
                               const char *second)
{
    const struct settings settings = { .since_ms = since_ms,
                                       .until_ms = UNKNOWN,
                                       .now_ms = 21 * DAY_MS };
    struct results *results = results_new(0);

    figures_publish(figures, &settings, results);
    assert_int_equal(results->figures.count, 2);
    assert_string_equal(results->figures.items[0].comparison, first);
    assert_string_equal(results->figures.items[1].comparison, second);
    results_free(results);
}

TEST(figures_share_a_period_and_say_which_way_they_went)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 10, 0 }, (struct day){ 20, 6 });
    add(arena, &figures, &cost, (struct day){ 10, 3 }, (struct day){ 17, 2 });
    assert_comparisons(&figures, UNKNOWN, "Week to Jan 20: 6 of 8, up from 0 of 8",
                       "Week to Jan 20: $2.00, down from $3.00");
}

TEST(a_longer_period_is_taken_if_it_suits_more_figures)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 20, 1 }, (struct day){ 55, 1 });
    add(arena, &figures, &cost, (struct day){ 20, 3 }, (struct day){ 40, 4 });
    assert_comparisons(&figures, UNKNOWN, "Month to Feb 24: 1 of 8, as before",
                       "Month to Feb 24: $4.00, up from $3.00");
}

TEST(a_sum_is_not_stretched_over_days_before_its_records)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 20, 1 }, (struct day){ 55, 1 });
    add(arena, &figures, &cost, (struct day){ 45, 3 }, (struct day){ 55, 3 });
    figure_count_many(arena, figures.items[1], (struct figure_sample){ 24 * DAY_MS, true, 1, 1 });
    assert_comparisons(&figures, UNKNOWN, "Month to Feb 24: 1 of 8, as before",
                       "Week to Feb 24: $3.00, as before");
}

TEST(a_figure_that_ended_long_ago_keeps_its_own_period)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 10, 2 }, (struct day){ 20, 1 });
    add(arena, &figures, &cost, (struct day){ 355, 3.001 }, (struct day){ 365, 3 });
    assert_comparisons(&figures, UNKNOWN, "Week to Jan 20: 1 of 8, down from 2 of 8",
                       "Week to Dec 31: $3.00, as before");
}

TEST(a_window_is_compared_with_the_one_before)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 10, 2 }, (struct day){ 20, 5 });
    add(arena, &figures, &cost, (struct day){ 10, 3 }, (struct day){ 20, 3 });
    assert_comparisons(&figures, 14 * DAY_MS, "Up from 2 of 8 in the 7 days before",
                       "As in the 7 days before");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_share_a_period_and_say_which_way_they_went),
        cmocka_unit_test(a_longer_period_is_taken_if_it_suits_more_figures),
        cmocka_unit_test(a_sum_is_not_stretched_over_days_before_its_records),
        cmocka_unit_test(a_figure_that_ended_long_ago_keeps_its_own_period),
        cmocka_unit_test(a_window_is_compared_with_the_one_before),
    };

    setenv("TZ", "UTC0", 1);
    return cmocka_run_group_tests_name("figures", tests, NULL, NULL);
}
