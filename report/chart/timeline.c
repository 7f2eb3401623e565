/* Rows of spans and moments, over one axis of time. */
#include <math.h>

#include "report/chart/frame.h"
#include "report/chart/rows.h"

enum {
    THINNEST_PIXELS = 3
};

static double latest(const struct chart *chart, const struct rows *rows)
{
    double end = 0;

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        for (size_t j = 0; j < series->points.count; j++) {
            if (rows_hold(rows, &series->points.items[j]))
                end = fmax(end, series->points.items[j].y);
        }
    }
    return end;
}

static void draw_grid(struct canvas *canvas, const struct axis *axis)
{
    for (size_t i = 0; i < axis->ticks.count; i++) {
        const double x = canvas_x(canvas, axis->ticks.items[i].value);

        canvas_rule(canvas, (struct shape){ "grid", TONE_MUTED },
                    (struct box){ x, x, 1, canvas->frame.bottom });
    }
}

static void draw_series(struct canvas *canvas, const struct chart_series *series,
                        const struct rows *rows, double per_pixel)
{
    for (size_t i = 0; i < series->points.count; i++) {
        const struct chart_point *point = &series->points.items[i];

        if (!rows_hold(rows, point))
            continue;
        const double end = fmax(point->y, point->low + THINNEST_PIXELS * per_pixel);
        const struct box bar = rows_bar(canvas, rows, (size_t)point->x, point->low, end);

        if (series->mark == MARK_POINTS)
            canvas_dot(canvas, (struct shape){ "dot", series->tone, point->tooltip, .radius = 4 },
                       point->y, (bar.top + bar.bottom) / 2);
        else
            canvas_box(canvas, (struct shape){ "bar", series->tone, point->tooltip }, bar);
    }
}

void layout_timeline(struct canvas *canvas, const struct chart *chart)
{
    const struct rows rows = rows_begin(canvas, chart);
    const struct axis axis = axis_make(canvas->arena, chart->unit, 0, latest(chart, &rows),
                                       frame_is_narrow(canvas) ? 4 : 8);
    const double end = axis.ticks.items[axis.ticks.count - 1].value;
    const double per_pixel = end / (canvas->frame.right - canvas->frame.left);

    canvas->range.left = -EDGE_PIXELS * per_pixel;
    canvas->range.right = end + EDGE_PIXELS * per_pixel;
    frame_draw_x_axis(canvas, &axis, chart->x_title);
    draw_grid(canvas, &axis);
    for (size_t i = 0; i < chart->series.count; i++)
        draw_series(canvas, chart->series.items[i], &rows, per_pixel);
    rows_draw_names(canvas, chart, &rows);
}
