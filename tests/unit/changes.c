/* The reference values are those of R, but for the p of the scan, which was simulated. */
#include <math.h>

#include "analyze/stats/changes_stretch.h"
#include "analyze/stats/stats.h"
#include "unit.h"

static const double doubled[] = { 22, 25, 19, 31, 24, 27, 22, 20, 29,
                                  26, 23, 28, 48, 41, 55, 50, 44, 52 };
static const double hits[26] = { [3] = 1, [20] = 1, 1, 0, 1, 1, 1 };
static const double dipped[] = { 22, 25, 19, 31, 24, 27, 22, 20, 29, 26, 5,  6,
                                 4,  5,  7,  5,  23, 28, 21, 30, 24, 26, 20, 27 };

static const struct reference {
    const double *values;
    size_t count;
    enum series_kind kind;
    struct part part;
    double p;
    double p_tolerance;
} references[] = {
    { doubled, COUNT_OF(doubled), SERIES_AMOUNTS, { 12, 18, 10.76739, true }, 0.0003, 0.0002 },
    { hits, COUNT_OF(hits), SERIES_RATES, { 20, 26, 14.74327, true }, 0.004, 0.001 },
    { dipped, COUNT_OF(dipped), SERIES_AMOUNTS, { 10, 16, 9.699216, false }, 0.0055, 0.001 },
    { doubled, 12, SERIES_AMOUNTS, { 3, 12, 2.348149, true }, 0.44, 0.01 },
};

static void assert_near(double actual, double expected, double tolerance)
{
    if (isnan(actual) || fabs(actual - expected) > tolerance)
        fail_msg("%.10f is not %.10f", actual, expected);
}

static struct stretch stretch_of(struct arena *arena, const struct reference *reference)
{
    struct stretch stretch = { 0 };

    assert_true(
        stretch_prepare(&stretch, arena, reference->values, reference->count, reference->kind));
    return stretch;
}

TEST(scores_match_the_reference)
{
    const double *scores = ranks_normal_scores(arena, doubled, COUNT_OF(doubled));

    assert_near(scores[0], -0.8994349, 5e-8);
    assert_near(scores[1], -0.3360381, 5e-8);
}

TEST(the_strongest_parts_match_the_reference)
{
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        struct stretch stretch = stretch_of(arena, &references[i]);
        const struct part part = stretch_strongest(&stretch);

        assert_int_equal(part.start, references[i].part.start);
        assert_int_equal(part.end, references[i].part.end);
        assert_int_equal(part.is_rise, references[i].part.is_rise);
        assert_near(part.strength, references[i].part.strength, 5e-6);
    }
}

TEST(shuffles_are_as_strong_as_often_as_in_the_reference)
{
    const int shuffles = 200000;

    for (size_t i = 0; i < COUNT_OF(references); i++) {
        struct stretch stretch = stretch_of(arena, &references[i]);
        struct generator generator = { 0 };
        const double strength = stretch_strongest(&stretch).strength;
        double rivals = 0;

        for (int done = 0; done < shuffles; done++) {
            generator_shuffle(&generator, stretch.scores, stretch.count);
            rivals += stretch_reaches(&stretch, strength);
        }
        assert_near(rivals / shuffles, references[i].p, references[i].p_tolerance);
    }
}

static double plain_fit(double hit_count, double runs)
{
    if (hit_count == 0 || hit_count == runs)
        return 0;
    return hit_count * log(hit_count / runs) + (runs - hit_count) * log(1 - hit_count / runs);
}

static double plain_strength(const struct stretch *stretch, size_t start, size_t end)
{
    const double n = (double)stretch->count;
    const double length = (double)(end - start);
    double sum = 0;
    double variance = 0;

    for (size_t i = start; i < end; i++)
        sum += stretch->scores[i];
    if (stretch->kind == SERIES_RATES)
        return 2 * (plain_fit(sum, length) + plain_fit(stretch->total - sum, n - length) -
                    plain_fit(stretch->total, n));
    for (size_t i = 0; i < stretch->count; i++)
        variance += pow(stretch->scores[i] - stretch->mean, 2) / (n - 1);
    return pow(sum - length * stretch->mean, 2) * n / (length * (n - length) * variance);
}

static void keep_stronger(struct part *best, struct part part)
{
    if (part.strength > best->strength + 1e-9)
        *best = part;
}

/* Tries every candidate, with no table and no bound. */
static struct part plain_strongest(const struct stretch *stretch)
{
    const size_t n = stretch->count;
    struct part best = { .strength = -INFINITY };

    for (size_t start = 3; start + 3 <= n; start++)
        keep_stronger(&best, (struct part){ start, n, plain_strength(stretch, start, n) });
    for (size_t length = 3; length <= 30; length++) {
        for (size_t start = 3; start + length + 3 <= n; start++) {
            const double strength = plain_strength(stretch, start, start + length) - log((double)n);

            keep_stronger(&best, (struct part){ start, start + length, strength });
        }
    }
    return best;
}

static double fraction(struct generator *generator)
{
    return generator_below(generator, 1000000) / 1e6;
}

/* Few distinct values, so that candidates tie; and one part at another level. */
static void fill_with_episode(struct generator *generator, double *values, uint32_t count,
                              enum series_kind kind)
{
    const size_t start = generator_below(generator, count);
    const size_t end = start + generator_below(generator, 35);
    const double levels[] = { fraction(generator), fraction(generator) };

    for (size_t i = 0; i < count; i++) {
        const double value = levels[i >= start && i < end] + fraction(generator);

        values[i] = floor(kind == SERIES_RATES ? value : 3 * value);
    }
}

TEST(the_shortcuts_change_no_answer)
{
    struct generator generator = { 0 };

    for (int trial = 0; trial < 2000; trial++) {
        const enum series_kind kind = trial % 2 ? SERIES_RATES : SERIES_AMOUNTS;
        const uint32_t count = 6 + generator_below(&generator, 70);
        double *values = arena_array(arena, count, sizeof *values);
        struct stretch stretch;

        fill_with_episode(&generator, values, count, kind);
        if (!stretch_prepare(&stretch, arena, values, count, kind))
            continue;
        const struct part expected = plain_strongest(&stretch);
        const struct part part = stretch_strongest(&stretch);

        assert_int_equal(part.start, expected.start);
        assert_int_equal(part.end, expected.end);
        assert_true(stretch_reaches(&stretch, part.strength));
        assert_false(stretch_reaches(&stretch, part.strength + 1e-6));
    }
}

TEST(the_scan_reports_what_is_significant)
{
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        const struct reference *expected = &references[i];
        const struct changes changes =
            changes_find(arena, expected->values, expected->count, expected->kind, 0.01);

        assert_int_equal(changes.count, expected->p < 0.01);
        if (changes.count == 0)
            continue;
        assert_int_equal(changes.items[0].start, expected->part.start);
        assert_int_equal(changes.items[0].end, expected->part.end);
        assert_true(changes.items[0].p >= 0.001 && changes.items[0].p <= 0.01);
        assert_near(changes.first_p, changes.items[0].p, 0);
    }
}

TEST(a_scan_that_finds_nothing_still_gives_its_p)
{
    const struct changes quiet = changes_find(arena, hits, COUNT_OF(hits), SERIES_RATES, 0.0002);

    assert_int_equal(quiet.count, 0);
    assert_true(quiet.first_p > 0.001 && quiet.first_p < 0.02);
    assert_near(changes_find(arena, doubled, 12, SERIES_AMOUNTS, 0.01).first_p, 1, 0);
}

TEST(short_and_constant_series_have_no_change)
{
    const double constant[40] = { 0 };
    const struct changes results[] = {
        changes_find(arena, NULL, 0, SERIES_AMOUNTS, 0.01),
        changes_find(arena, doubled + 9, 5, SERIES_AMOUNTS, 0.01),
        changes_find(arena, constant, COUNT_OF(constant), SERIES_AMOUNTS, 0.01),
        changes_find(arena, constant, COUNT_OF(constant), SERIES_RATES, 0.01),
    };

    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_int_equal(results[i].count, 0);
        assert_near(results[i].first_p, 1, 0);
    }
}

TEST(each_piece_is_scanned_again)
{
    static const double levels[] = { 20, 10, 50, 50 };
    double values[160];

    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = levels[i / 40] + (double)(i * 3 % 5);
    const struct changes changes =
        changes_find(arena, values, COUNT_OF(values), SERIES_AMOUNTS, 0.01);

    assert_int_equal(changes.count, 2);
    assert_int_equal(changes.items[0].start, 40);
    assert_int_equal(changes.items[0].to, 80);
    assert_false(changes.items[0].is_rise);
    assert_int_equal(changes.items[1].start, 80);
    assert_int_equal(changes.items[1].to, 160);
    assert_true(changes.items[1].is_rise);
}

TEST(a_trend_is_no_change_but_a_clean_step_is)
{
    double trend[100];
    double step[100];

    for (size_t i = 0; i < COUNT_OF(trend); i++) {
        trend[i] = (double)i;
        step[i] = i < 70 ? 50 : 15;
    }
    const struct changes changes = changes_find(arena, step, COUNT_OF(step), SERIES_AMOUNTS, 0.01);

    assert_int_equal(changes.count, 1);
    assert_near(changes.items[0].strength, 99, 1e-6);
    assert_int_equal(changes_find(arena, trend, COUNT_OF(trend), SERIES_AMOUNTS, 0.01).count, 0);
}

TEST(the_rank_sum_matches_the_reference)
{
    assert_near(ranks_rise_p(arena, doubled, COUNT_OF(doubled), 12), 0.0003711626, 5e-11);
}

TEST(the_rank_sum_needs_two_sides_and_a_rise)
{
    assert_near(ranks_rise_p(arena, doubled, COUNT_OF(doubled), 0), 1, 0);
    assert_near(ranks_rise_p(arena, doubled, 12, 12), 1, 0);
    assert_near(ranks_rise_p(arena, hits + 4, 16, 8), 1, 0);
    assert_true(ranks_rise_p(arena, dipped, 16, 10) > 0.99);
}

TEST(benjamini_hochberg_matches_the_reference)
{
    /* Out of order on purpose. */
    double p[] = { 0.9, 0.041, 0.001, 0.212, 0.039, 0.008, 0.074, 0.042, 0.205, 0.06 };
    static const double expected[] = { 0.9,  0.084,     0.01,  0.2355556, 0.084,
                                       0.04, 0.1057143, 0.084, 0.2355556, 0.1 };

    adjust_for_many(arena, p, COUNT_OF(p));
    for (size_t i = 0; i < COUNT_OF(p); i++)
        assert_near(p[i], expected[i], 5e-8);
    adjust_for_many(arena, NULL, 0);
}

TEST(the_generator_is_splitmix64)
{
    struct generator generator = { 0 };

    assert_int_equal(generator_next(&generator), UINT64_C(0xe220a8397b1dcdaf));
    assert_int_equal(generator_next(&generator), UINT64_C(0x6e789e6aa1b965f4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_match_the_reference),
        cmocka_unit_test(the_strongest_parts_match_the_reference),
        cmocka_unit_test(shuffles_are_as_strong_as_often_as_in_the_reference),
        cmocka_unit_test(the_shortcuts_change_no_answer),
        cmocka_unit_test(the_scan_reports_what_is_significant),
        cmocka_unit_test(a_scan_that_finds_nothing_still_gives_its_p),
        cmocka_unit_test(short_and_constant_series_have_no_change),
        cmocka_unit_test(each_piece_is_scanned_again),
        cmocka_unit_test(a_trend_is_no_change_but_a_clean_step_is),
        cmocka_unit_test(the_rank_sum_matches_the_reference),
        cmocka_unit_test(the_rank_sum_needs_two_sides_and_a_rise),
        cmocka_unit_test(benjamini_hochberg_matches_the_reference),
        cmocka_unit_test(the_generator_is_splitmix64),
    };

    return cmocka_run_group_tests_name("changes", tests, NULL, NULL);
}
