/* Axes, layout, and the way of a chart through gnuplot. */
#include "unit.h"

#include <math.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "report/chart/canvas.h"
#include "report/chart/gallery.h"

static const char awkward[] = "it's `id` \"q\" <b>&\033\n@x";

static const char *ticks(struct arena *arena, enum unit unit, double low, double high)
{
    const struct axis axis = axis_make(arena, unit, low, high, 5);
    struct strings labels = { 0 };

    for (size_t i = 0; i < axis.ticks.count; i++)
        strings_add(arena, &labels, axis.ticks.items[i].label);
    return strings_join(arena, &labels, "|");
}

static struct drawing draw(struct arena *arena, const struct chart *chart)
{
    struct gallery gallery = { 0 };

    gallery_add(arena, &gallery, chart);
    gallery_draw(arena, &gallery, 20 * SECOND_MS);
    assert_string_equal(text_or(gallery.problem, ""), "");
    return gallery.drawings.items[0];
}

TEST(ticks_are_round_in_each_unit)
{
    assert_string_equal(ticks(arena, UNIT_COUNT, 0, 43), "0|10|20|30|40|50");
    assert_string_equal(ticks(arena, UNIT_COUNT, 0, 2), "0|1|2");
    assert_string_equal(ticks(arena, UNIT_COUNT, 0, 0), "0|1");
    assert_string_equal(ticks(arena, UNIT_COUNT, -3, 3), "-4|-2|0|2|4");
    assert_string_equal(ticks(arena, UNIT_SHARE, 0, 0.6), "0%|20%|40%|60%");
    assert_string_equal(ticks(arena, UNIT_DOLLARS, 0, 27), "$0|$10|$20|$30");
    assert_string_equal(ticks(arena, UNIT_DOLLARS, 0, 0.12), "$0.00|$0.05|$0.10|$0.15");
    assert_string_equal(ticks(arena, UNIT_TOKENS, 0, 180000), "0|50k|100k|150k|200k");
}

TEST(no_tick_is_labelled_with_a_rounded_value)
{
    assert_string_equal(ticks(arena, UNIT_DURATION_MS, 0, 140 * SECOND_MS), "0|1 min|2 min|3 min");
    assert_string_equal(ticks(arena, UNIT_DURATION_MS, 0, 70 * HOUR_MS), "0|1 day|2 days|3 days");
    assert_string_equal(ticks(arena, UNIT_TOKENS, 10000, 12000), "10k|11k|12k");
}

TEST(long_text_is_cut_between_characters)
{
    assert_string_equal(measure_fit(arena, "short", 100), "short");
    assert_string_equal(measure_fit(arena, "日本語のテスト", 55), "日本語…");
}

TEST(columns_stack_and_unknown_values_do_not_count)
{
    struct chart chart = { 0 };
    struct chart_series *lower = chart_add_series(arena, &chart, "a", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *upper = chart_add_series(arena, &chart, "b", MARK_COLUMNS, TONE_GOOD);

    chart_add_point(arena, lower, 1, 3);
    chart_add_point(arena, lower, 2, 5);
    chart_add_point(arena, upper, 1, 4);
    chart_add_point(arena, upper, 9, NAN);
    const struct box extent = plot_extent(arena, &chart);

    assert_true(extent.top == 7 && extent.left == 0.5 && extent.right == 2.5);
}

TEST(text_reaches_the_picture_but_never_gnuplot)
{
    struct chart chart = { .kind = CHART_BARS, .title = awkward };
    struct chart_series *series = chart_add_series(arena, &chart, awkward, MARK_COLUMNS, TONE_BAD);
    struct canvas canvas = { arena, WIDE_PIXELS, .has_tooltips = true };
    struct buf script = { 0 };

    chart_add_point(arena, series, chart_add_bar(arena, &chart, awkward, awkward), 1);
    layout_rows(&canvas, &chart);
    canvas_finish(&canvas, &script);
    assert_null(strpbrk(buf_finish(&script, arena), "`\"<&@\033"));
    const char *shapes = draw(arena, &chart).wide.shapes;

    /* The name, the value, and a tooltip each on the name and the bar. */
    assert_int_equal(occurrences(shapes, ">it&#39;s `id` &quot;q&quot; &lt;b&gt;&amp;\uFFFD @x"),
                     4);
    assert_null(strstr(shapes, " id="));
}

TEST(only_coordinates_are_taken_from_gnuplot)
{
    struct canvas canvas = { arena };

    *ARRAY_PUSH(arena, &canvas.shapes) = (struct shape){ "line", TONE_GOOD };
    assert_string_equal(svg_rewrite(&canvas, "<desc>GNUPLOT</desc><path stroke='black' d='M0,0'/>"
                                             "<path stroke='rgb(0,0,2)' d='M0,0'/>"
                                             "<path id='a' stroke = 'rgb(  0,   0,   1)'"
                                             " d='M1,2\n\tL3,4  '/>"),
                        "<path d=\"M1,2 L3,4\" class=\"line good\"/>\n");
    assert_null(svg_rewrite(&canvas, "<svg><path stroke='rgb("));
}

TEST(every_mark_is_drawn_from_one_point_or_from_zeros)
{
    for (enum mark mark = MARK_LINE; mark <= MARK_BAND; mark++) {
        struct chart chart = { 0 };
        struct chart_series *series = chart_add_series(arena, &chart, NULL, mark, TONE_GOOD);

        chart_add_point(arena, series, 0, 0);
        assert_non_null(draw(arena, &chart).narrow.shapes);
        chart_add_point(arena, series, 1, 5);
        assert_non_null(strstr(draw(arena, &chart).narrow.shapes, " good\""));
    }
}

TEST(an_unknown_value_breaks_a_line)
{
    struct chart chart = { 0 };
    struct chart_series *series = chart_add_series(arena, &chart, NULL, MARK_LINE, TONE_GOOD);

    for (int x = 0; x < 5; x++)
        chart_add_point(arena, series, x, x == 2 ? NAN : 1.0);
    assert_int_equal(occurrences(draw(arena, &chart).wide.shapes, "line good"), 2);
}

TEST(a_highlight_may_be_open_ended)
{
    struct chart chart = { 0 };
    struct chart_series *series = chart_add_series(arena, &chart, NULL, MARK_POINTS, TONE_GOOD);

    chart_add_point(arena, series, 0, 1);
    chart_add_point(arena, series, 7, 1);
    *ARRAY_PUSH(arena, &chart.highlights) = (struct chart_highlight){ 3, INFINITY, "on", TONE_BAD };
    *ARRAY_PUSH(arena, &chart.highlights) = (struct chart_highlight){ NAN, 2, "lost", TONE_BAD };
    const char *shapes = draw(arena, &chart).wide.shapes;

    assert_int_equal(occurrences(shapes, "shade bad"), 1);
    assert_int_equal(occurrences(shapes, "caption bad"), 1);
}

TEST(a_crowded_plot_keeps_its_points_but_thins_labels_and_drops_tooltips)
{
    struct chart chart = { 0 };
    struct chart_series *series = chart_add_series(arena, &chart, NULL, MARK_POINTS, TONE_GOOD);

    for (int x = 0; x < 2000; x++) {
        chart_add_point(arena, series, x, x % 51)->tooltip = "run";
        *ARRAY_PUSH(arena, &chart.labels) = (struct chart_label){ x, "Mar 19" };
    }
    const struct drawing drawing = draw(arena, &chart);

    assert_int_equal(occurrences(drawing.wide.shapes, "<circle"), 2000);
    assert_int_equal(occurrences(drawing.wide.shapes, "<title>"), 0);
    assert_in_range(occurrences(drawing.wide.shapes, "Mar 19"), 6, 14);
    assert_in_range(occurrences(drawing.narrow.shapes, "Mar 19"), 3, 6);
}

TEST(a_timeline_draws_spans_and_moments_in_named_rows)
{
    struct chart chart = { CHART_TIMELINE, .unit = UNIT_DURATION_MS };
    struct chart_series *spans = chart_add_series(arena, &chart, "a", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *moments = chart_add_series(arena, &chart, "b", MARK_POINTS, TONE_PLAIN);

    chart_add_point(arena, spans, chart_add_bar(arena, &chart, "first", NULL), 0)->low = 0;
    chart_add_point(arena, spans, chart_add_bar(arena, &chart, "second", NULL), 3 * HOUR_MS)->low =
        HOUR_MS;
    chart_add_point(arena, moments, 1, 3 * HOUR_MS);
    const struct drawing drawing = draw(arena, &chart);

    assert_int_equal(occurrences(drawing.wide.shapes, "bar primary"), 2);
    assert_int_equal(occurrences(drawing.narrow.shapes, "<circle"), 1);
    assert_int_equal(occurrences(drawing.wide.shapes, ">second<"), 1);
    assert_int_equal(occurrences(drawing.wide.shapes, ">3 h<"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ticks_are_round_in_each_unit),
        cmocka_unit_test(no_tick_is_labelled_with_a_rounded_value),
        cmocka_unit_test(long_text_is_cut_between_characters),
        cmocka_unit_test(columns_stack_and_unknown_values_do_not_count),
        cmocka_unit_test(text_reaches_the_picture_but_never_gnuplot),
        cmocka_unit_test(only_coordinates_are_taken_from_gnuplot),
        cmocka_unit_test(every_mark_is_drawn_from_one_point_or_from_zeros),
        cmocka_unit_test(an_unknown_value_breaks_a_line),
        cmocka_unit_test(a_highlight_may_be_open_ended),
        cmocka_unit_test(a_crowded_plot_keeps_its_points_but_thins_labels_and_drops_tooltips),
        cmocka_unit_test(a_timeline_draws_spans_and_moments_in_named_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
