/* A named row for each label: bars that end in their value, or a timeline over an axis. */
#include "report/chart/canvas.h"

enum {
    MOST_CHART_ROWS = 40,
    THINNEST_PIXELS = 3
};

struct geometry {
    double row_pixels;
    double bar_pixels;
    double bar_middle; /* below the top of its row, like the next */
    double name_middle;
    double name_share; /* of the width, at most */
};

/* A phone has no room for names beside the bars, so they stand above. */
static struct geometry geometry_of(const struct canvas *canvas)
{
    return is_narrow(canvas) ? (struct geometry){ 42, 14, 28, 10, 1 }
                             : (struct geometry){ 28, 18, 14, 14, 0.34 };
}

struct rows rows_make(struct arena *arena, const struct chart *chart, size_t most)
{
    const bool is_stacked = chart->kind == CHART_BARS;
    struct rows rows = { at_most(chart->labels.count, most) };

    rows.totals = arena_array(arena, rows.count, sizeof *rows.totals);
    for (size_t i = 0; i < rows.count; i++)
        rows.totals[i] = NAN;
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        for (size_t j = 0; j < series->points.count; j++) {
            const struct chart_point *point = &series->points.items[j];

            if (!(outline_is_drawable(point->y) && point->x >= 0 && point->x < (double)rows.count))
                continue;
            const size_t row = (size_t)point->x;
            const double from = fmax(is_stacked ? rows.totals[row] : point->low, 0);
            const double to = fmax(point->y, 0) + (is_stacked ? from : 0);

            *ARRAY_PUSH(arena, &rows.stretches) = (struct stretch){ series, point, row, from, to };
            rows.totals[row] = fmax(rows.totals[row], to);
            rows.longest = fmax(rows.longest, to);
        }
    }
    return rows;
}

const char *rows_value(struct arena *arena, const struct chart *chart, const struct rows *rows,
                       size_t row)
{
    const char *total = unit_format(arena, chart->unit, rows->totals[row]);

    return text_or(chart->labels.items[row].value_text, chart->kind == CHART_BARS ? total : "");
}

/* In pixels from the top. */
static double middle_of(const struct canvas *canvas, size_t row)
{
    return geometry_of(canvas).row_pixels * (double)row + geometry_of(canvas).bar_middle;
}

static struct shape name_of(const struct canvas *canvas, const char *text)
{
    const char *name =
        measure_fit(canvas->arena, text, canvas->width * geometry_of(canvas).name_share);

    return (struct shape){ "name", TONE_PLAIN, text_equal(name, text) ? NULL : text, name };
}

static void draw_names(struct canvas *canvas, const struct chart *chart, size_t count)
{
    const struct geometry geometry = geometry_of(canvas);
    const double x = canvas->frame.left - (is_narrow(canvas) ? 0 : EDGE_PIXELS);
    const char *left_out = phrase_number(canvas->arena, (int64_t)(chart->labels.count - count));

    for (size_t i = 0; i < count; i++)
        canvas_label(canvas, name_of(canvas, chart->labels.items[i].text), x,
                     geometry.row_pixels * (double)i + geometry.name_middle,
                     is_narrow(canvas) ? ANCHOR_START : ANCHOR_END);
    if (count < chart->labels.count)
        canvas_note(canvas, arena_printf(canvas->arena, "and %s more", left_out),
                    canvas->frame.left, canvas->frame.bottom - 12, ANCHOR_START);
}

static void draw_stretch(struct canvas *canvas, const struct stretch *stretch, double to,
                         const char *tooltip)
{
    const double middle = canvas->range.top - middle_of(canvas, stretch->row);
    const double half = geometry_of(canvas).bar_pixels / 2;

    canvas_box(canvas, (struct shape){ "bar", stretch->series->tone, tooltip },
               (struct box){ stretch->from, to, middle + half, middle - half });
}

static void draw_bars(struct canvas *canvas, const struct chart *chart, const struct rows *rows)
{
    struct arena *arena = canvas->arena;
    const double left = canvas->frame.left;
    const double frame_pixels = canvas->frame.right - left;
    const char **values = arena_array(arena, rows->count, sizeof *values);

    /* The tightest range that leaves each bar room for its value. */
    canvas->range.right = rows->longest > 0 ? 0 : 1;
    for (size_t i = 0; i < rows->count; i++) {
        values[i] =
            measure_fit(arena, rows_value(arena, chart, rows, i), fmin(canvas->width * 0.6, 300));
        const double room = frame_pixels - measure_pixels(values[i]) - EDGE_PIXELS - 2;

        canvas->range.right = fmax(canvas->range.right, rows->totals[i] * frame_pixels / room);
    }
    if (!is_narrow(canvas))
        canvas_rule(canvas, "baseline",
                    (struct box){ left, left, 1,
                                  geometry_of(canvas).row_pixels * (double)rows->count - 1 });
    for (size_t i = 0; i < rows->stretches.count; i++) {
        const struct stretch *stretch = &rows->stretches.items[i];
        const char *tooltip = stretch->point->tooltip;

        if (!tooltip && stretch->series->name)
            tooltip = arena_printf(arena, "%s: %s", stretch->series->name,
                                   unit_format(arena, chart->unit, stretch->point->y));
        if (stretch->point->y > 0)
            draw_stretch(canvas, stretch, stretch->to, tooltip);
    }
    draw_names(canvas, chart, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        canvas_note(canvas, values[i], canvas_x(canvas, fmax(rows->totals[i], 0)) + EDGE_PIXELS,
                    middle_of(canvas, i), ANCHOR_START);
}

static void draw_timeline(struct canvas *canvas, const struct chart *chart, const struct rows *rows)
{
    const struct axis axis =
        axis_make(canvas->arena, chart->unit, 0, rows->longest, is_narrow(canvas) ? 4 : 8);
    const double per_pixel = axis.end / (canvas->frame.right - canvas->frame.left);

    canvas->range.left = -EDGE_PIXELS * per_pixel;
    canvas->range.right = axis.end + EDGE_PIXELS * per_pixel;
    axis_draw(canvas, &axis, chart->x_title);
    for (size_t i = 0; i < axis.ticks.count; i++) {
        const double x = canvas_x(canvas, axis.ticks.items[i].value);

        canvas_rule(canvas, "grid", (struct box){ x, x, 1, canvas->frame.bottom });
    }
    for (size_t i = 0; i < rows->stretches.count; i++) {
        const struct stretch *stretch = &rows->stretches.items[i];
        const char *tooltip = stretch->point->tooltip;
        const double visible_end = fmax(stretch->to, stretch->from + THINNEST_PIXELS * per_pixel);

        if (stretch->series->mark == MARK_POINTS)
            canvas_dot(canvas, (struct shape){ "dot", stretch->series->tone, tooltip, .radius = 4 },
                       stretch->to, canvas->range.top - middle_of(canvas, stretch->row));
        else
            draw_stretch(canvas, stretch, visible_end, tooltip);
    }
    draw_names(canvas, chart, rows->count);
}

void layout_rows(struct canvas *canvas, const struct chart *chart)
{
    const struct rows rows = rows_make(canvas->arena, chart, MOST_CHART_ROWS);

    canvas->height = geometry_of(canvas).row_pixels * (double)rows.count;
    if (rows.count < chart->labels.count)
        canvas->height += TEXT_ROW_PIXELS + EDGE_PIXELS;
    canvas->frame = (struct box){ 1, canvas->width, .bottom = canvas->height };
    canvas->range = (struct box){ .top = canvas->height };
    for (size_t i = 0; i < rows.count && !is_narrow(canvas); i++) {
        const char *name = name_of(canvas, chart->labels.items[i].text).text;

        canvas->frame.left = fmax(canvas->frame.left, measure_pixels(name) + EDGE_PIXELS + 2);
    }
    if (chart->kind == CHART_BARS)
        draw_bars(canvas, chart, &rows);
    else
        draw_timeline(canvas, chart, &rows);
}
