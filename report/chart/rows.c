#include "report/chart/rows.h"

#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "report/chart/frame.h"
#include "report/measure.h"
#include "report/outline.h"

enum {
    MOST_CHART_ROWS = 40
};

struct row_geometry {
    double row_pixels;
    double bar_pixels;
    double bar_middle; /* below the top of its row, like the next */
    double name_middle;
    double name_share; /* of the width, at most */
    bool is_name_above;
};

static const struct row_geometry wide_geometry = { 28, 18, 14, 14, 0.34, false };

/* A phone has no room for names beside the bars. */
static const struct row_geometry narrow_geometry = { 42, 14, 28, 10, 1, true };

static struct shape name_of(const struct canvas *canvas, const struct rows *rows,
                            const struct chart_label *label)
{
    const char *name =
        measure_fit(canvas->arena, label->text, canvas->width * rows->geometry->name_share);

    return (struct shape){ "name", TONE_PLAIN, text_equal(name, label->text) ? NULL : label->text,
                           name };
}

struct rows rows_begin(struct canvas *canvas, const struct chart *chart)
{
    const size_t count = at_most(chart->labels.count, MOST_CHART_ROWS);
    const struct rows rows = { frame_is_narrow(canvas) ? &narrow_geometry : &wide_geometry, count,
                               chart->labels.count - count };

    canvas->height = rows.geometry->row_pixels * (double)count;
    if (rows.left_out > 0)
        canvas->height += TEXT_ROW_PIXELS + EDGE_PIXELS;
    canvas->frame = (struct box){ .left = 1, .right = canvas->width, .bottom = canvas->height };
    canvas->range = (struct box){ .top = canvas->height };
    for (size_t i = 0; i < count && !rows.geometry->is_name_above; i++) {
        const double name_pixels =
            measure_pixels(name_of(canvas, &rows, &chart->labels.items[i]).text);

        canvas->frame.left = fmax(canvas->frame.left, name_pixels + EDGE_PIXELS + 2);
    }
    return rows;
}

bool rows_hold(const struct rows *rows, const struct chart_point *point)
{
    return outline_is_drawable(point->y) && point->x >= 0 && point->x < (double)rows->count;
}

double rows_middle(const struct rows *rows, size_t row)
{
    return rows->geometry->row_pixels * (double)row + rows->geometry->bar_middle;
}

struct box rows_bar(const struct canvas *canvas, const struct rows *rows, size_t row, double from,
                    double to)
{
    const double middle = canvas->range.top - rows_middle(rows, row);
    const double half = rows->geometry->bar_pixels / 2;

    return (struct box){ from, to, middle + half, middle - half };
}

bool rows_have_names_above(const struct rows *rows)
{
    return rows->geometry->is_name_above;
}

void rows_draw_names(struct canvas *canvas, const struct chart *chart, const struct rows *rows)
{
    const struct row_geometry *geometry = rows->geometry;

    for (size_t i = 0; i < rows->count; i++) {
        const struct shape name = name_of(canvas, rows, &chart->labels.items[i]);
        const double y = geometry->row_pixels * (double)i + geometry->name_middle;

        if (geometry->is_name_above)
            canvas_label(canvas, name, canvas->frame.left, y, ANCHOR_START);
        else
            canvas_label(canvas, name, canvas->frame.left - EDGE_PIXELS, y, ANCHOR_END);
    }
    if (rows->left_out > 0) {
        const char *text = arena_printf(canvas->arena, "and %s more",
                                        phrase_number(canvas->arena, (int64_t)rows->left_out));

        canvas_label(canvas, (struct shape){ "tick", TONE_MUTED, .text = text }, canvas->frame.left,
                     canvas->frame.bottom - 12, ANCHOR_START);
    }
}
