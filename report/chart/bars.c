/* Horizontal bars. Each ends in its value, so they need no axis. */
#include <math.h>

#include "base/text.h"
#include "report/chart/layout.h"
#include "report/chart/rows.h"
#include "report/measure.h"

struct bar {
    const char *value_text;
    double total; /* NAN if nothing is recorded */
    double drawn;
};

static void add_up(struct bar *bars, const struct rows *rows, const struct chart *chart)
{
    for (size_t i = 0; i < rows->count; i++)
        bars[i].total = NAN;
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        for (size_t j = 0; j < series->points.count; j++) {
            const struct chart_point *point = &series->points.items[j];

            if (!rows_hold(rows, point))
                continue;
            struct bar *bar = &bars[(size_t)point->x];

            bar->total = fmax(bar->total, 0) + fmax(point->y, 0);
        }
    }
}

static struct bar *make_bars(const struct canvas *canvas, const struct chart *chart,
                             const struct rows *rows)
{
    struct arena *arena = canvas->arena;
    struct bar *bars = arena_array(arena, rows->count, sizeof *bars);

    add_up(bars, rows, chart);
    for (size_t i = 0; i < rows->count; i++) {
        const char *value = text_or(chart->labels.items[i].value_text,
                                    unit_format(arena, chart->unit, bars[i].total));

        bars[i].value_text = measure_fit(arena, value, fmin(canvas->width * 0.6, 300));
    }
    return bars;
}

/* The tightest that leaves each bar room for its value. */
static void choose_x_range(struct canvas *canvas, const struct bar *bars, size_t count)
{
    const double frame_pixels = canvas->frame.right - canvas->frame.left;

    for (size_t i = 0; i < count; i++) {
        const double room = frame_pixels - measure_pixels(bars[i].value_text) - EDGE_PIXELS - 2;

        canvas->range.right = fmax(canvas->range.right, bars[i].total * frame_pixels / room);
    }
    if (canvas->range.right == 0)
        canvas->range.right = 1;
}

static const char *segment_tooltip(struct arena *arena, const struct chart *chart,
                                   const struct chart_series *series,
                                   const struct chart_point *point)
{
    if (point->tooltip || !series->name)
        return point->tooltip;
    return arena_printf(arena, "%s: %s", series->name, unit_format(arena, chart->unit, point->y));
}

static void draw_segments(struct canvas *canvas, const struct chart *chart,
                          const struct chart_series *series, struct bar *bars,
                          const struct rows *rows)
{
    for (size_t i = 0; i < series->points.count; i++) {
        const struct chart_point *point = &series->points.items[i];

        if (!rows_hold(rows, point) || point->y <= 0)
            continue;
        const size_t row = (size_t)point->x;
        const char *tooltip = segment_tooltip(canvas->arena, chart, series, point);

        canvas_box(canvas, (struct shape){ "bar", series->tone, tooltip },
                   rows_bar(canvas, rows, row, bars[row].drawn, bars[row].drawn + point->y));
        bars[row].drawn += point->y;
    }
}

void layout_bars(struct canvas *canvas, const struct chart *chart)
{
    const struct rows rows = rows_begin(canvas, chart);
    struct bar *bars = make_bars(canvas, chart, &rows);

    choose_x_range(canvas, bars, rows.count);
    if (!rows_have_names_above(&rows)) {
        const double bottom = rows_middle(&rows, rows.count - 1) + rows_middle(&rows, 0);

        canvas_rule(canvas, (struct shape){ "baseline", TONE_MUTED },
                    (struct box){ canvas->frame.left, canvas->frame.left, 1, bottom - 1 });
    }
    for (size_t i = 0; i < chart->series.count; i++)
        draw_segments(canvas, chart, chart->series.items[i], bars, &rows);
    rows_draw_names(canvas, chart, &rows);
    for (size_t i = 0; i < rows.count; i++)
        canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = bars[i].value_text },
                     canvas_x(canvas, bars[i].drawn) + EDGE_PIXELS, rows_middle(&rows, i),
                     ANCHOR_START);
}
