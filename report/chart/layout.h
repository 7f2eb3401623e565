/* Laying a chart out on a canvas. The canvas brings its width; these choose the rest. */
#ifndef REPORT_CHART_LAYOUT_H
#define REPORT_CHART_LAYOUT_H

#include "report/chart/canvas.h"
#include "report/format.h"

enum {
    WIDE_PIXELS = 860,
    NARROW_PIXELS = 330,
    TEXT_ROW_PIXELS = 18,
    EDGE_PIXELS = 8
};

/* The chart must have a point that can be drawn. Rows are bars or a timeline. */
void layout_plot(struct canvas *canvas, const struct chart *chart);
void layout_rows(struct canvas *canvas, const struct chart *chart);

static inline bool is_narrow(const struct canvas *canvas)
{
    return canvas->width < WIDE_PIXELS;
}

struct tick {
    double value;
    const char *label;
};

struct axis {
    ARRAY(struct tick) ticks; /* ascending */
    double end;               /* the last one's value */
};

/* Ticks from at or below `low` to at or above `high`, in at most `most_steps` (2 or more). */
struct axis axis_make(struct arena *arena, enum unit unit, double low, double high,
                      size_t most_steps);

double axis_widest_label(const struct axis *axis);

/* Along the bottom. Sets the height of the canvas, so it is drawn first. The title may be NULL. */
void axis_draw(struct canvas *canvas, const struct axis *axis, const char *title);

/* Moves the middle of a text just enough for all of it to be on the canvas. */
double keep_inside(const struct canvas *canvas, double middle, const char *text);

/* The smallest range from y = 0 up that holds every mark and highlight, with columns stacked. */
struct box plot_extent(struct arena *arena, const struct chart *chart);

/* What a point covers of its row. */
struct stretch {
    const struct chart_series *series;
    const struct chart_point *point;
    size_t row;
    double from;
    double to;
};

struct rows {
    size_t count;
    double *totals; /* NAN for a row in which nothing is recorded */
    double longest;
    ARRAY(struct stretch) stretches; /* series by series */
};

struct rows rows_make(struct arena *arena, const struct chart *chart, size_t most);

/* The text at the end of a bar. */
const char *rows_value(struct arena *arena, const struct chart *chart, const struct rows *rows,
                       size_t row);

#endif
