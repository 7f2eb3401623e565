/* The reference values are those of R. */
#include <math.h>

#include "analyze/stats/stats.h"
#include "unit.h"

static void assert_near(double actual, double expected)
{
    if (isnan(actual) || fabs(actual - expected) > 1e-6)
        fail_msg("%.9f is not %.9f", actual, expected);
}

static void assert_interval(struct interval interval, double low, double high)
{
    assert_near(interval.low, low);
    assert_near(interval.high, high);
}

TEST(fisher_matches_the_reference)
{
    assert_near(rate_rise_p((struct rate){ 1, 30 }, (struct rate){ 5, 10 }), 0.002024291);
    assert_near(rate_rise_p((struct rate){ 1, 30 }, (struct rate){ 3, 5 }), 0.005825057);
    assert_near(rate_rise_p((struct rate){ 0, 3 }, (struct rate){ 3, 3 }), 0.05);
    assert_near(rate_rise_p((struct rate){ 0, 30 }, (struct rate){ 0, 10 }), 1);
    assert_near(rate_rise_p((struct rate){ 100, 3000 }, (struct rate){ 60, 1000 }), 0.0002357526);
}

TEST(wilson_matches_the_reference)
{
    assert_interval(rate_interval((struct rate){ 0, 10 }), 0, 0.2775328);
    assert_interval(rate_interval((struct rate){ 1, 30 }), 0.00590859, 0.1667039);
    assert_interval(rate_interval((struct rate){ 5, 10 }), 0.2365931, 0.7634069);
    assert_interval(rate_interval((struct rate){ 3, 3 }), 0.438503, 1);
    assert_interval(rate_interval((struct rate){ 0, 73 }), 0, 0.04999201);
}

TEST(no_trials_give_no_rate_and_no_rise)
{
    assert_true(isnan(rate_share((struct rate){ 0 })));
    assert_true(isnan(rate_interval((struct rate){ 0 }).high));
    assert_near(rate_rise_p((struct rate){ 0 }, (struct rate){ 5, 5 }), 1);
}

static struct survival example(struct arena *arena)
{
    /* Out of order on purpose. A negative length stands for a run that was cut off. */
    static const int64_t lengths[] = { -50, -15, 47, 8,  11, 12, 12, 14, -15, 15,
                                       -15, 18,  21, 24, 27, 30, 30, 34, 41,  -50 };
    struct lifetime lifetimes[COUNT_OF(lengths)];

    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        lifetimes[i] = (struct lifetime){ imaxabs(lengths[i]), lengths[i] < 0 };
    return survival_estimate(arena, lifetimes, COUNT_OF(lifetimes));
}

TEST(kaplan_meier_matches_the_reference)
{
    static const struct survival_step expected[] = {
        { 14, 16, 0.750000, { 0.499944, 0.887471 } },
        { 15, 15, 0.700000, { 0.450546, 0.852518 } },
        { 27, 8, 0.445455, { 0.210308, 0.657437 } },
        { 47, 3, 0.127273, { 0.021348, 0.331319 } },
    };
    const struct survival survival = example(arena);

    assert_int_equal(survival.cut_off, 5);
    assert_int_equal(survival.longest, 50);
    assert_near(survival_at(&survival, 7).surviving, 1);
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct survival_step step = survival_at(&survival, expected[i].length);

        assert_int_equal(step.at_risk, expected[i].at_risk);
        assert_near(step.surviving, expected[i].surviving);
        assert_interval(step.band, expected[i].band.low, expected[i].band.high);
    }
}

TEST(a_share_is_tested_on_the_runs_that_could_show_it)
{
    const struct survival survival = example(arena);

    /* 3 * 0.1^2 * 0.9 + 0.1^3 */
    assert_near(rate_above_p((struct rate){ 2, 3 }, 0.1), 0.028);
    assert_near(survival_above_p(&survival, 14, 0.5), rate_above_half_p((struct rate){ 15, 20 }));
    /* The three that were cut off at 15 leave an effective count of 16. */
    assert_near(survival_above_p(&survival, 27, 0.5), rate_above_half_p((struct rate){ 7, 16 }));
}

TEST(quantiles_stay_open_where_the_data_ends)
{
    static const double probabilities[] = { 0.25, 0.5, 0.8, 0.9 };
    static const struct quantile expected[] = {
        { 14, 8, 24 }, { 27, 14, 34 }, { 41, 30, UNKNOWN }, { UNKNOWN, 34, UNKNOWN }
    };
    const struct survival survival = example(arena);

    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const struct quantile quantile = survival_quantile(&survival, probabilities[i]);

        assert_int_equal(quantile.estimate, expected[i].estimate);
        assert_int_equal(quantile.low, expected[i].low);
        assert_int_equal(quantile.high, expected[i].high);
    }
}

TEST(runs_that_were_all_cut_off_give_no_estimate)
{
    struct lifetime lifetimes[] = { { 10, true }, { 10, true } };
    const struct survival survival = survival_estimate(arena, lifetimes, COUNT_OF(lifetimes));

    assert_false(is_known(survival_quantile(&survival, 0.5).estimate));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fisher_matches_the_reference),
        cmocka_unit_test(wilson_matches_the_reference),
        cmocka_unit_test(no_trials_give_no_rate_and_no_rise),
        cmocka_unit_test(kaplan_meier_matches_the_reference),
        cmocka_unit_test(a_share_is_tested_on_the_runs_that_could_show_it),
        cmocka_unit_test(quantiles_stay_open_where_the_data_ends),
        cmocka_unit_test(runs_that_were_all_cut_off_give_no_estimate),
    };

    return cmocka_run_group_tests_name("stats", tests, NULL, NULL);
}
