/* A plot's frame: its axes, its grid and its highlights. */
#include "report/chart/layout.h"

enum {
    MOST_VALUE_STEPS = 5,
    MOST_CAPTION_ROWS = 3
};

/* The text of a highlight. It stands above the frame, where it can hide no data. */
struct caption {
    struct shape shape;
    double middle;
    size_t row; /* counted upwards */
};

struct captions {
    ARRAY(struct caption) placed;
    size_t row_count;
};

static struct box with_highlights(struct box extent, const struct chart *chart)
{
    for (size_t i = 0; i < chart->highlights.count; i++) {
        const struct chart_highlight *highlight = &chart->highlights.items[i];

        if (outline_is_drawable(highlight->from))
            extent.left = fmin(extent.left, highlight->from);
        if (outline_is_drawable(highlight->to))
            extent.right = fmax(extent.right, highlight->to);
    }
    return extent;
}

static void choose_x_range(struct canvas *canvas, const struct chart *chart, struct box extent)
{
    const double span = extent.right - extent.left;
    const double lone_margin =
        fmax(chart->x_unit == UNIT_SHARE ? 0.01 : 1, fabs(extent.left) / 1e6);
    const bool is_lone = span < lone_margin / 1000;
    const double margin = is_lone ? lone_margin : span * EDGE_PIXELS / canvas->width;

    canvas->range.left = extent.left - margin;
    canvas->range.right = extent.right + margin;
}

static bool is_free(const struct captions *captions, const struct caption *caption)
{
    for (size_t i = 0; i < captions->placed.count; i++) {
        const struct caption *other = &captions->placed.items[i];
        const double widths =
            measure_pixels(caption->shape.text) + measure_pixels(other->shape.text);

        if (other->row == caption->row &&
            fabs(other->middle - caption->middle) < widths / 2 + EDGE_PIXELS)
            return false;
    }
    return true;
}

/* An open end reaches to the edge. */
static struct box highlight_box(const struct canvas *canvas,
                                const struct chart_highlight *highlight)
{
    struct box box = canvas->range;

    box.left = fmax(box.left, highlight->from);
    box.right = fmin(box.right, highlight->to);
    return box;
}

static bool is_placeable(const struct chart_highlight *highlight)
{
    return highlight->from <= highlight->to &&
           (outline_is_drawable(highlight->from) || outline_is_drawable(highlight->to));
}

static struct captions place_captions(const struct canvas *canvas, const struct chart *chart)
{
    struct captions captions = { 0 };

    for (size_t i = 0; i < chart->highlights.count; i++) {
        const struct chart_highlight *highlight = &chart->highlights.items[i];

        if (!highlight->text || !is_placeable(highlight))
            continue;
        const struct box box = highlight_box(canvas, highlight);
        const char *text = measure_fit(canvas->arena, highlight->text, canvas->width * 0.9);
        struct caption caption = {
            .shape = { "caption", highlight->tone, .text = text },
            .middle = keep_inside(canvas, canvas_x(canvas, (box.left + box.right) / 2), text),
        };

        while (!is_free(&captions, &caption))
            caption.row++;
        if (caption.row >= MOST_CAPTION_ROWS)
            continue;
        *ARRAY_PUSH(canvas->arena, &captions.placed) = caption;
        if (caption.row == captions.row_count)
            captions.row_count++;
    }
    return captions;
}

static void draw_highlights(struct canvas *canvas, const struct chart *chart,
                            const struct captions *captions)
{
    for (size_t i = 0; i < chart->highlights.count; i++) {
        const struct chart_highlight *highlight = &chart->highlights.items[i];
        const struct box box = highlight_box(canvas, highlight);
        const struct chart_point ends[] = { { box.left, box.bottom }, { box.left, box.top } };

        if (!is_placeable(highlight))
            continue;
        if (highlight->from < highlight->to)
            canvas_box(canvas, (struct shape){ "shade", highlight->tone, highlight->text }, box);
        else
            canvas_trace(canvas, (struct shape){ "marker", highlight->tone, highlight->text },
                         TRACE_LINE, ends, COUNT_OF(ends));
    }
    for (size_t i = 0; i < captions->placed.count; i++) {
        const struct caption *caption = &captions->placed.items[i];
        const double y = canvas->frame.top - TEXT_ROW_PIXELS * ((double)caption->row + 0.7);

        canvas_label(canvas, caption->shape, caption->middle, y, ANCHOR_MIDDLE);
    }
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
    const struct box extent = with_highlights(marks_extent(canvas->arena, chart), chart);
    const double highest = extent.top == 0 && chart->unit == UNIT_SHARE ? 1 : extent.top;
    const struct axis values = axis_make(canvas->arena, chart->unit, 0, highest, MOST_VALUE_STEPS);

    /* Rounding must not push the highest value out of the range, where gnuplot drops it. */
    canvas->range.top = values.end * (1 + 1e-6);
    choose_x_range(canvas, chart, extent);
    canvas->frame.left = axis_widest_label(&values) + EDGE_PIXELS + 2;
    canvas->frame.right = canvas->width - 2;
    const struct captions captions = place_captions(canvas, chart);
    const struct axis x_axis = make_x_axis(canvas, chart, extent);

    canvas->frame.top = fmax(10, 4 + TEXT_ROW_PIXELS * (double)captions.row_count);
    canvas->frame.bottom = canvas->frame.top + (is_narrow(canvas) ? 160 : 190);

    axis_draw(canvas, &x_axis, chart->x_title);
    draw_value_axis(canvas, &values);
    draw_highlights(canvas, chart, &captions);
    marks_draw(canvas, chart);
}
