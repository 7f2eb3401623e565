/* Horizontal bars. Each ends in its value, so they need no axis. */
#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "report/chart/layout.h"
#include "report/measure.h"
#include "report/outline.h"

enum {
    MOST_BARS = 40,
    GAP_PIXELS = 8
};

struct geometry {
    double row_pixels;
    double bar_pixels;
    double bar_middle; /* below the top of its row, like the next */
    double name_middle;
    double name_share; /* of the width, at most */
    bool is_name_above;
};

static const struct geometry wide_geometry = { 28, 18, 14, 14, 0.34, false };

/* A phone has no room for names beside the bars. */
static const struct geometry narrow_geometry = { 42, 14, 28, 10, 1, true };

struct bar {
    struct shape name;
    const char *value_text;
    double total; /* NAN if nothing is recorded */
    double drawn;
};

struct bars {
    struct bar *items;
    size_t count;
};

/* NULL if the point has no value or no bar. */
static struct bar *bar_of(const struct bars *bars, const struct chart_point *point)
{
    if (!outline_is_drawable(point->y) || !(point->x >= 0 && point->x < (double)bars->count))
        return NULL;
    return &bars->items[(size_t)point->x];
}

static void add_up(const struct bars *bars, const struct chart *chart)
{
    for (size_t i = 0; i < bars->count; i++)
        bars->items[i].total = NAN;
    for (size_t i = 0; i < chart->series.count; i++) {
        const struct chart_series *series = chart->series.items[i];

        for (size_t j = 0; j < series->points.count; j++) {
            struct bar *bar = bar_of(bars, &series->points.items[j]);

            if (bar)
                bar->total = fmax(bar->total, 0) + fmax(series->points.items[j].y, 0);
        }
    }
}

static struct bars make_bars(const struct canvas *canvas, const struct chart *chart,
                             const struct geometry *geometry)
{
    struct arena *arena = canvas->arena;
    struct bars bars = { .count = at_most(chart->labels.count, MOST_BARS) };

    bars.items = arena_array(arena, bars.count, sizeof *bars.items);
    add_up(&bars, chart);
    for (size_t i = 0; i < bars.count; i++) {
        const struct chart_label *label = &chart->labels.items[i];
        struct bar *bar = &bars.items[i];
        const char *name = measure_fit(arena, label->text, canvas->width * geometry->name_share);
        const char *value = text_or(label->value_text, unit_format(arena, chart->unit, bar->total));

        bar->name = (struct shape){ "name", TONE_PLAIN, .text = name };
        if (!text_equal(name, label->text))
            bar->name.tooltip = label->text;
        bar->value_text = measure_fit(arena, value, fmin(canvas->width * 0.6, 300));
    }
    return bars;
}

/* The x range is the tightest that leaves each bar room for its value. y is in pixels. */
static void choose_frame(struct canvas *canvas, const struct bars *bars,
                         const struct geometry *geometry)
{
    canvas->frame = (struct box){ .left = 1, .right = canvas->width, .bottom = canvas->height };
    for (size_t i = 0; i < bars->count && !geometry->is_name_above; i++) {
        canvas->frame.left =
            fmax(canvas->frame.left, measure_pixels(bars->items[i].name.text) + GAP_PIXELS + 2);
    }
    const double frame_pixels = canvas->frame.right - canvas->frame.left;

    canvas->range = (struct box){ .top = canvas->height };
    for (size_t i = 0; i < bars->count; i++) {
        const struct bar *bar = &bars->items[i];
        const double room = frame_pixels - measure_pixels(bar->value_text) - GAP_PIXELS - 2;

        canvas->range.right = fmax(canvas->range.right, bar->total * frame_pixels / room);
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
                          const struct chart_series *series, const struct bars *bars,
                          const struct geometry *geometry)
{
    for (size_t i = 0; i < series->points.count; i++) {
        const struct chart_point *point = &series->points.items[i];
        struct bar *bar = bar_of(bars, point);

        if (!bar || point->y <= 0)
            continue;
        const char *tooltip = segment_tooltip(canvas->arena, chart, series, point);
        const double middle =
            canvas->height - floor(point->x) * geometry->row_pixels - geometry->bar_middle;
        const double half = geometry->bar_pixels / 2;

        canvas_box(canvas, (struct shape){ "bar", series->tone, tooltip },
                   (struct box){ bar->drawn, bar->drawn + point->y, middle + half, middle - half });
        bar->drawn += point->y;
    }
}

static void draw_texts(struct canvas *canvas, const struct bar *bar, double row_top,
                       const struct geometry *geometry)
{
    const double name_y = row_top + geometry->name_middle;

    if (geometry->is_name_above)
        canvas_label(canvas, bar->name, canvas->frame.left, name_y, ANCHOR_START);
    else
        canvas_label(canvas, bar->name, canvas->frame.left - GAP_PIXELS, name_y, ANCHOR_END);
    canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = bar->value_text },
                 canvas_x(canvas, bar->drawn) + GAP_PIXELS, row_top + geometry->bar_middle,
                 ANCHOR_START);
}

void layout_bars(struct canvas *canvas, const struct chart *chart)
{
    const struct geometry *geometry =
        canvas->width < WIDE_PIXELS ? &narrow_geometry : &wide_geometry;
    const struct bars bars = make_bars(canvas, chart, geometry);
    const double rows_pixels = geometry->row_pixels * (double)bars.count;
    const int64_t left_out = (int64_t)(chart->labels.count - bars.count);

    canvas->height = rows_pixels + (left_out > 0 ? TEXT_ROW_PIXELS + GAP_PIXELS : 0);
    choose_frame(canvas, &bars, geometry);
    if (!geometry->is_name_above) {
        canvas_rule(canvas, (struct shape){ "baseline", TONE_MUTED },
                    (struct box){ canvas->frame.left, canvas->frame.left, 1, rows_pixels - 1 });
    }
    for (size_t i = 0; i < chart->series.count; i++)
        draw_segments(canvas, chart, chart->series.items[i], &bars, geometry);
    for (size_t i = 0; i < bars.count; i++)
        draw_texts(canvas, &bars.items[i], geometry->row_pixels * (double)i, geometry);
    if (left_out > 0) {
        const char *text =
            arena_printf(canvas->arena, "and %s more", phrase_number(canvas->arena, left_out));

        canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = text }, canvas->frame.left,
                     canvas->height - 12, ANCHOR_START);
    }
}
