/* A plot: its series, axes, grid and highlights. */
#include "base/map.h"
#include "report/chart/canvas.h"

enum {
    MOST_TOOLTIPS = 400,
    WIDEST_COLUMN_PIXELS = 56,
    MOST_VALUE_STEPS = 5,
    MOST_CAPTION_ROWS = 3
};

/* The text of a highlight. It stands above the frame, where it can hide no data. */
struct caption {
    struct shape shape;
    double middle;
    size_t row; /* counted upwards */
};

struct plot {
    struct canvas *canvas;
    const struct chart *chart;
    struct map stacks; /* from x to the height of its columns so far */
    double dot_radius;
    ARRAY(struct caption) captions;
    double caption_rows;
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
    double *height = map_record(arena, stacks, key, sizeof *height);

    *height += fmax(point->y, 0);
    return *height;
}

struct box plot_extent(struct arena *arena, const struct chart *chart)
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
    for (size_t i = 0; i < chart->highlights.count; i++) {
        if (outline_is_drawable(chart->highlights.items[i].from))
            extent.left = fmin(extent.left, chart->highlights.items[i].from);
        if (outline_is_drawable(chart->highlights.items[i].to))
            extent.right = fmax(extent.right, chart->highlights.items[i].to);
    }
    return extent;
}

static void draw_dot(struct plot *plot, const struct chart_series *series,
                     const struct chart_point *point, const char *style)
{
    const struct shape shape = { style, series->tone, point->tooltip, .radius = plot->dot_radius };

    canvas_dot(plot->canvas, shape, point->x, point->y);
}

static void draw_column(struct plot *plot, const struct chart_series *series,
                        const struct chart_point *point)
{
    struct canvas *canvas = plot->canvas;
    const double unit_pixels = canvas_x(canvas, 1) - canvas_x(canvas, 0);
    /* Gaps thinner than a pixel would only shimmer. */
    const double width = unit_pixels < 4 ? 1 : fmin(0.76, WIDEST_COLUMN_PIXELS / unit_pixels);
    const double top = stack_up(canvas->arena, &plot->stacks, point);
    const struct box box = { point->x - width / 2, point->x + width / 2, top, top - point->y };

    if (point->y > 0)
        canvas_box(canvas, (struct shape){ "bar", series->tone, point->tooltip }, box);
}

/* A band is the interval of the curve in its tone, and must step where that does. */
static bool is_stepped(const struct chart *chart, const struct chart_series *series)
{
    for (size_t i = 0; series->mark == MARK_BAND && i < chart->series.count; i++) {
        if (chart->series.items[i]->mark == MARK_STEPS &&
            chart->series.items[i]->tone == series->tone)
            return true;
    }
    return series->mark == MARK_STEPS || series->mark == MARK_DASHED_STEPS;
}

/* A step lasts up to the next point, even one without a value. A last limit stays in force. */
static void draw_trace(struct plot *plot, const struct chart_series *series, size_t first,
                       size_t end)
{
    struct canvas *canvas = plot->canvas;
    const struct chart_point *points = series->points.items;
    const bool has_steps = is_stepped(plot->chart, series);
    ARRAY(struct chart_point) corners = { 0 };

    for (size_t i = first; i < end; i++) {
        struct chart_point corner = points[i];

        *ARRAY_PUSH(canvas->arena, &corners) = corner;
        if (i + 1 < series->points.count && outline_is_drawable(points[i + 1].x))
            corner.x = points[i + 1].x;
        else if (series->mark == MARK_DASHED_STEPS)
            corner.x = canvas->range.right;
        if (has_steps)
            *ARRAY_PUSH(canvas->arena, &corners) = corner;
    }
    canvas_trace(canvas, (struct shape){ mark_styles[series->mark], series->tone }, corners.items,
                 corners.count);
}

/* Unknown is not zero: a point without a value leaves a gap. */
static void draw_stretches(struct plot *plot, const struct chart_series *series)
{
    const struct chart_point *points = series->points.items;

    for (size_t first = 0, end = 0; first < series->points.count; first = ++end) {
        while (end < series->points.count && is_drawable(series, &points[end]))
            end++;
        if (end - first == 1 && (series->mark == MARK_LINE || series->mark == MARK_STEPS))
            draw_dot(plot, series, &points[first], "dot");
        else if (end > first)
            draw_trace(plot, series, first, end);
    }
}

static void draw_series(struct plot *plot, const struct chart_series *series)
{
    if (series->mark != MARK_POINTS && series->mark != MARK_COLUMNS)
        draw_stretches(plot, series);
    for (size_t i = 0; i < series->points.count; i++) {
        const struct chart_point *point = &series->points.items[i];

        if (!is_drawable(series, point))
            continue;
        if (series->mark == MARK_COLUMNS)
            draw_column(plot, series, point);
        else if (series->mark == MARK_POINTS)
            draw_dot(plot, series, point, "dot");
        else if (point->tooltip && plot->canvas->has_tooltips)
            draw_dot(plot, series, point, "hover");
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

static void draw_marks(struct plot *plot)
{
    static const enum mark back_to_front[] = {
        MARK_BAND, MARK_COLUMNS, MARK_DASHED_STEPS, MARK_STEPS, MARK_LINE, MARK_POINTS,
    };
    const struct chart *chart = plot->chart;
    size_t dot_count = 0;
    size_t tooltip_count = 0;

    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        dot_count += series->mark == MARK_POINTS ? series->points.count : 0;
        for (size_t j = 0; j < series->points.count; j++)
            tooltip_count += series->points.items[j].tooltip != NULL;
    }
    plot->dot_radius = dot_radius(plot->canvas, dot_count);
    if (tooltip_count > MOST_TOOLTIPS)
        plot->canvas->has_tooltips = false;
    for (size_t layer = 0; layer < COUNT_OF(back_to_front); layer++) {
        for (size_t i = 0; i < chart->series.count; i++) {
            if (chart->series.items[i]->mark == back_to_front[layer])
                draw_series(plot, chart->series.items[i]);
        }
    }
}

static bool is_free(const struct plot *plot, const struct caption *caption)
{
    for (size_t i = 0; i < plot->captions.count; i++) {
        const struct caption *other = &plot->captions.items[i];
        const double widths =
            measure_pixels(caption->shape.text) + measure_pixels(other->shape.text);

        if (other->row == caption->row &&
            fabs(other->middle - caption->middle) < widths / 2 + EDGE_PIXELS)
            return false;
    }
    return true;
}

static void place_caption(struct plot *plot, const struct chart_highlight *highlight, double x)
{
    const struct canvas *canvas = plot->canvas;
    const char *text = measure_fit(canvas->arena, highlight->text, canvas->width * 0.9);
    struct caption caption = { { "caption", highlight->tone, .text = text },
                               keep_inside(canvas, canvas_x(canvas, x), text) };

    while (!is_free(plot, &caption))
        caption.row++;
    if (caption.row < MOST_CAPTION_ROWS) {
        *ARRAY_PUSH(canvas->arena, &plot->captions) = caption;
        plot->caption_rows = fmax(plot->caption_rows, (double)caption.row + 1);
    }
}

/* An open end reaches to the edge. */
static void draw_highlight(struct plot *plot, const struct chart_highlight *highlight)
{
    struct box box = plot->canvas->range;

    if (!(highlight->from <= highlight->to) ||
        !(outline_is_drawable(highlight->from) || outline_is_drawable(highlight->to)))
        return;
    box.left = fmax(box.left, highlight->from);
    box.right = fmin(box.right, highlight->to);
    const struct chart_point ends[] = { { box.left, box.bottom }, { box.left, box.top } };

    if (highlight->from < highlight->to)
        canvas_box(plot->canvas, (struct shape){ "shade", highlight->tone, highlight->text }, box);
    else
        canvas_trace(plot->canvas, (struct shape){ "marker", highlight->tone, highlight->text },
                     ends, COUNT_OF(ends));
    if (highlight->text)
        place_caption(plot, highlight, (box.left + box.right) / 2);
}

static void draw_value_axis(struct canvas *canvas, const struct axis *axis)
{
    for (size_t i = 0; i < axis->ticks.count; i++) {
        const struct tick *tick = &axis->ticks.items[i];
        const double y = canvas_y(canvas, tick->value);

        canvas_rule(canvas, i == 0 ? "baseline" : "grid",
                    (struct box){ canvas->frame.left, canvas->frame.right, y, y });
        canvas_note(canvas, tick->label, canvas->frame.left - EDGE_PIXELS, y, ANCHOR_END);
    }
}

static struct axis make_x_axis(const struct canvas *canvas, const struct chart *chart,
                               struct box extent)
{
    struct axis axis = { 0 };

    if (chart->labels.count == 0 && extent.left < extent.right)
        return axis_make(canvas->arena, chart->x_unit, extent.left, extent.right,
                         is_narrow(canvas) ? 6 : 12);
    if (chart->labels.count == 0) {
        *ARRAY_PUSH(canvas->arena, &axis.ticks) =
            (struct tick){ extent.left, unit_format(canvas->arena, chart->x_unit, extent.left) };
    }
    for (size_t i = 0; i < chart->labels.count; i++) {
        const struct chart_label *label = &chart->labels.items[i];

        *ARRAY_PUSH(canvas->arena, &axis.ticks) =
            (struct tick){ label->x, measure_fit(canvas->arena, label->text, canvas->width / 3) };
    }
    return axis;
}

void layout_plot(struct canvas *canvas, const struct chart *chart)
{
    const struct box extent = plot_extent(canvas->arena, chart);
    const double highest = extent.top == 0 && chart->unit == UNIT_SHARE ? 1 : extent.top;
    const struct axis values = axis_make(canvas->arena, chart->unit, 0, highest, MOST_VALUE_STEPS);
    const struct axis x_axis = make_x_axis(canvas, chart, extent);
    const double span = extent.right - extent.left;
    const double lone_margin =
        fmax(chart->x_unit == UNIT_SHARE ? 0.01 : 1, fabs(extent.left) / 1e6);
    const double margin =
        span < lone_margin / 1000 ? lone_margin : span * EDGE_PIXELS / canvas->width;
    struct plot plot = { canvas, chart };

    /* Rounding must not push the highest value out of the range, where gnuplot drops it. */
    canvas->range =
        (struct box){ extent.left - margin, extent.right + margin, values.end * (1 + 1e-6) };
    canvas->frame = (struct box){ axis_widest_label(&values) + EDGE_PIXELS + 2, canvas->width - 2 };
    for (size_t i = 0; i < chart->highlights.count; i++)
        draw_highlight(&plot, &chart->highlights.items[i]);
    canvas->frame.top = fmax(10, 4 + TEXT_ROW_PIXELS * plot.caption_rows);
    canvas->frame.bottom = canvas->frame.top + (is_narrow(canvas) ? 160 : 190);
    axis_draw(canvas, &x_axis, chart->x_title);
    draw_value_axis(canvas, &values);
    for (size_t i = 0; i < plot.captions.count; i++) {
        const struct caption *caption = &plot.captions.items[i];
        const double y = canvas->frame.top - TEXT_ROW_PIXELS * ((double)caption->row + 0.7);

        canvas_label(canvas, caption->shape, caption->middle, y, ANCHOR_MIDDLE);
    }
    draw_marks(&plot);
}
