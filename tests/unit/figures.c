#include "analyze/figures.h"

#include "base/text.h"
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
    assert_string_equal(text_or(results->figures.items[0].comparison, ""), first);
    assert_string_equal(text_or(results->figures.items[1].comparison, ""), second);
    results_free(results);
}

TEST(figures_share_a_period_and_say_which_way_they_went)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 10, 0 }, (struct day){ 20, 6 });
    add(arena, &figures, &cost, (struct day){ 10, 3 }, (struct day){ 17, 2 });
    assert_comparisons(&figures, UNKNOWN, "75% in the week to Jan 20, up from 0% the week before",
                       "$2.00 in the week to Jan 20, down from $3.00 the week before");
}

TEST(a_longer_period_is_taken_if_it_suits_more_figures)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 20, 1 }, (struct day){ 55, 1 });
    add(arena, &figures, &cost, (struct day){ 20, 3 }, (struct day){ 40, 4 });
    figure_count_many(arena, figures.items[1], (struct figure_sample){ -9 * DAY_MS, true, 1, 1 });
    assert_comparisons(&figures, UNKNOWN,
                       "13% in the month to Feb 24, the same as the month before",
                       "$4.00 in the month to Feb 24, up from $3.00 the month before");
}

TEST(a_sum_is_not_stretched_over_days_before_its_records)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 20, 1 }, (struct day){ 55, 1 });
    add(arena, &figures, &cost, (struct day){ 45, 3 }, (struct day){ 55, 3 });
    figure_count_many(arena, figures.items[1], (struct figure_sample){ 24 * DAY_MS, true, 1, 8 });
    assert_comparisons(&figures, UNKNOWN, "",
                       "$3.00 in the week to Feb 24, the same as the week before");
}

TEST(a_figure_that_ended_long_ago_is_not_compared)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 10, 2 }, (struct day){ 20, 1 });
    add(arena, &figures, &cost, (struct day){ 355, 3.001 }, (struct day){ 365, 3 });
    assert_comparisons(&figures, UNKNOWN, "",
                       "$3.00 in the week to Dec 31, the same as the week before");
}

TEST(a_window_is_compared_with_the_one_before)
{
    struct figures figures = { 0 };

    add(arena, &figures, &hits, (struct day){ 10, 2 }, (struct day){ 20, 5 });
    add(arena, &figures, &cost, (struct day){ 10, 3 }, (struct day){ 20, 3 });
    assert_comparisons(&figures, 14 * DAY_MS, "Up from 25% in the 7 days before",
                       "The same as in the 7 days before");
}

TEST(few_cases_give_no_rate_and_no_comparison)
{
    const struct settings settings = { .since_ms = UNKNOWN, .until_ms = UNKNOWN };
    struct results *results = results_new(0);
    struct figures figures = { 0 };

    figures_add(arena, &figures, &hits);
    figures_add(arena, &figures, &cost);
    for (size_t i = 0; i < figures.count; i++) {
        figure_count_many(arena, figures.items[i],
                          (struct figure_sample){ 10 * DAY_MS, true, 1, 2 });
        figure_count_many(arena, figures.items[i],
                          (struct figure_sample){ 20 * DAY_MS, true, 2, 2 });
    }
    figures_publish(&figures, &settings, results);
    assert_int_equal(results->figures.count, 1);
    assert_string_equal(results->figures.items[0].value, "$3.00");
    assert_null(results->figures.items[0].comparison);
    results_free(results);
}

TEST(a_project_has_only_its_own_cases)
{
    const struct settings settings = { .since_ms = UNKNOWN, .until_ms = UNKNOWN };
    struct figures figures = { 0 };
    struct figure *figure = figures_add(arena, &figures, &hits);

    figure_count_many(arena, figure, (struct figure_sample){ DAY_MS, true, 4, 5, "shop" });
    figure_count_many(arena, figure, (struct figure_sample){ DAY_MS, true, 0, 4, "blog" });
    const struct key_figures shop = figures_of_project(arena, &figures, &settings, "shop");

    assert_string_equal(shop.items[0].value, "80%");
    assert_string_equal(shop.items[0].detail, "4 of 5 runs");
    assert_int_equal(figures_of_project(arena, &figures, &settings, "blog").count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_share_a_period_and_say_which_way_they_went),
        cmocka_unit_test(a_longer_period_is_taken_if_it_suits_more_figures),
        cmocka_unit_test(a_sum_is_not_stretched_over_days_before_its_records),
        cmocka_unit_test(a_figure_that_ended_long_ago_is_not_compared),
        cmocka_unit_test(a_window_is_compared_with_the_one_before),
        cmocka_unit_test(few_cases_give_no_rate_and_no_comparison),
        cmocka_unit_test(a_project_has_only_its_own_cases),
    };

    setenv("TZ", "UTC0", 1);
    return cmocka_run_group_tests_name("figures", tests, NULL, NULL);
}
