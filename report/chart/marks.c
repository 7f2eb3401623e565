/* The series of a plot: how far they reach, and their shapes. */
#include "base/map.h"
#include "report/chart/layout.h"

enum {
    MOST_TOOLTIPS = 400,
    WIDEST_COLUMN_PIXELS = 56
};

struct painter {
    struct canvas *canvas;
    const struct chart *chart;
    struct map stacks; /* from x to the height of its columns so far */
    double dot_radius;
};

static bool is_drawable(const struct chart_series *series, const struct chart_point *point)
{
    return outline_is_drawable(point->x) && outline_is_drawable(point->y) &&
           (series->mark != MARK_BAND || outline_is_drawable(point->low));
}

/* Puts the point on the stack at its x, and gives the stack's new height. */
static double stack_up(struct arena *arena, struct map *stacks, const struct chart_point *point)
{
    const char *key = arena_printf(arena, "%.15g", point->x);
    double *height = map_get(stacks, key);

    if (!height) {
        height = arena_alloc(arena, sizeof *height);
        map_put(arena, stacks, key, height);
    }
    *height += fmax(point->y, 0);
    return *height;
}

struct box marks_extent(struct arena *arena, const struct chart *chart)
{
    struct box extent = { .left = INFINITY, .right = -INFINITY };
    struct map stacks = { 0 };

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];
        const bool is_stacked = series->mark == MARK_COLUMNS;
        const double reach = is_stacked ? 0.5 : 0;

        for (size_t j = 0; j < series->points.count; j++) {
            const struct chart_point *point = &series->points.items[j];

            if (!outline_is_drawable(point->x) || !outline_is_drawable(point->y))
                continue;
            extent.left = fmin(extent.left, point->x - reach);
            extent.right = fmax(extent.right, point->x + reach);
            extent.top = fmax(extent.top, is_stacked ? stack_up(arena, &stacks, point) : point->y);
        }
    }
    return extent;
}

static void draw_dot(struct painter *painter, const struct chart_series *series,
                     const struct chart_point *point, const char *style)
{
    const struct shape shape = { style, series->tone, point->tooltip,
                                 .radius = painter->dot_radius };

    canvas_dot(painter->canvas, shape, point->x, point->y);
}

static void draw_column(struct painter *painter, const struct chart_series *series,
                        const struct chart_point *point)
{
    struct canvas *canvas = painter->canvas;
    const double unit_pixels = canvas_x(canvas, 1) - canvas_x(canvas, 0);
    /* Gaps thinner than a pixel would only shimmer. */
    const double width = unit_pixels < 4 ? 1 : fmin(0.76, WIDEST_COLUMN_PIXELS / unit_pixels);
    const double top = stack_up(canvas->arena, &painter->stacks, point);
    const struct box box = { point->x - width / 2, point->x + width / 2, top, top - point->y };

    if (point->y > 0)
        canvas_box(canvas, (struct shape){ "bar", series->tone, point->tooltip }, box);
}

/* A band is the interval of the curve in its tone, and must step where that does. */
static bool surrounds_steps(const struct chart *chart, const struct chart_series *band)
{
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        if (series->mark == MARK_STEPS && series->tone == band->tone)
            return true;
    }
    return false;
}

static void draw_band(struct painter *painter, const struct chart_series *series,
                      const struct chart_point *points, size_t count)
{
    struct canvas *canvas = painter->canvas;
    const bool is_stepped = surrounds_steps(painter->chart, series);
    ARRAY(struct chart_point) corners = { 0 };

    for (size_t i = 0; i < count; i++) {
        if (is_stepped && i > 0) {
            *ARRAY_PUSH(canvas->arena, &corners) =
                (struct chart_point){ points[i].x, points[i - 1].y, points[i - 1].low };
        }
        *ARRAY_PUSH(canvas->arena, &corners) = points[i];
    }
    canvas_trace(canvas, (struct shape){ "band", series->tone }, TRACE_BAND, corners.items,
                 corners.count);
}

/* Up to the next point, even one without a value. A last limit stays in force. */
static void draw_steps(struct canvas *canvas, const struct chart_series *series, size_t first,
                       size_t end)
{
    const struct chart_point *points = series->points.items;
    const bool is_limit = series->mark == MARK_DASHED_STEPS;
    const size_t count = end - first;
    struct chart_point *steps = arena_array(canvas->arena, count + 1, sizeof *steps);

    memcpy(steps, &points[first], count * sizeof *steps);
    steps[count] = points[end - 1];
    if (end < series->points.count && outline_is_drawable(points[end].x))
        steps[count].x = points[end].x;
    else if (is_limit)
        steps[count].x = canvas->range.right;
    canvas_trace(canvas, (struct shape){ is_limit ? "dashed" : "line", series->tone }, TRACE_STEPS,
                 steps, count + 1);
}

/* Unknown is not zero: a point without a value leaves a gap. */
static void draw_stretches(struct painter *painter, const struct chart_series *series)
{
    const struct chart_point *points = series->points.items;

    for (size_t first = 0, end = 0; first < series->points.count; first = ++end) {
        while (end < series->points.count && is_drawable(series, &points[end]))
            end++;
        if (end == first)
            continue;
        if (series->mark == MARK_BAND)
            draw_band(painter, series, &points[first], end - first);
        else if (end - first == 1 && series->mark != MARK_DASHED_STEPS)
            draw_dot(painter, series, &points[first], "dot");
        else if (series->mark == MARK_LINE)
            canvas_trace(painter->canvas, (struct shape){ "line", series->tone }, TRACE_LINE,
                         &points[first], end - first);
        else
            draw_steps(painter->canvas, series, first, end);
    }
}

static void draw_series(struct painter *painter, const struct chart_series *series)
{
    if (series->mark != MARK_POINTS && series->mark != MARK_COLUMNS)
        draw_stretches(painter, series);
    for (size_t i = 0; i < series->points.count; i++) {
        const struct chart_point *point = &series->points.items[i];

        if (!is_drawable(series, point))
            continue;
        if (series->mark == MARK_COLUMNS)
            draw_column(painter, series, point);
        else if (series->mark == MARK_POINTS)
            draw_dot(painter, series, point, "dot");
        else if (point->tooltip && painter->canvas->has_tooltips)
            draw_dot(painter, series, point, "hover");
    }
}

static double dot_radius(const struct canvas *canvas, size_t dot_count)
{
    const double pixels_each = canvas->width / (double)(dot_count + 1);

    if (pixels_each >= 16)
        return 4;
    if (pixels_each >= 5)
        return 3;
    return pixels_each >= 1.5 ? 2.2 : 1.4;
}

void marks_draw(struct canvas *canvas, const struct chart *chart)
{
    static const enum mark back_to_front[] = {
        MARK_BAND, MARK_COLUMNS, MARK_DASHED_STEPS, MARK_STEPS, MARK_LINE, MARK_POINTS,
    };
    struct painter painter = { canvas, chart };
    size_t dot_count = 0;
    size_t tooltip_count = 0;

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        dot_count += series->mark == MARK_POINTS ? series->points.count : 0;
        for (size_t j = 0; j < series->points.count; j++)
            tooltip_count += series->points.items[j].tooltip != NULL;
    }
    painter.dot_radius = dot_radius(canvas, dot_count);
    canvas->has_tooltips = canvas->has_tooltips && tooltip_count <= MOST_TOOLTIPS;
    for (size_t layer = 0; layer < COUNT_OF(back_to_front); layer++) {
        for (size_t i = 0; i < chart->series.count; i++) {
            if (chart->series.items[i]->mark == back_to_front[layer])
                draw_series(&painter, chart->series.items[i]);
        }
    }
}
