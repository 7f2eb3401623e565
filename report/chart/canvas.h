/*
 * One picture, and how charts are laid out on it. It becomes a gnuplot script.
 * That holds numbers only, for gnuplot runs commands that it finds in text; labels are laid over
 * what it draws. Each shape is drawn in a colour that is really its number in `shapes`, by which
 * svg_rewrite gives it its tooltip and its classes.
 */
#ifndef REPORT_CHART_CANVAS_H
#define REPORT_CHART_CANVAS_H

#include "report/format.h"

enum {
    WIDE_PIXELS = 860,
    NARROW_PIXELS = 330,
    TEXT_ROW_PIXELS = 18,
    EDGE_PIXELS = 8
};

struct shape {
    const char *style; /* a class in chart.css */
    enum tone tone;
    const char *tooltip; /* may be NULL */
    const char *text;    /* of a label */
    double radius;       /* of a dot */
};

struct box {
    double left;
    double right;
    double top;
    double bottom;
};

/* A zeroed canvas with an arena and a width is ready to be laid out. */
struct canvas {
    struct arena *arena;
    double width; /* in pixels, like the next two; y grows downwards */
    double height;
    struct box frame; /* where the data goes */
    struct box range; /* the data's values at the edges of the frame */
    bool has_tooltips;
    ARRAY(struct shape) shapes; /* the first has the colour 1 */
    struct buf settings;        /* the parts of the script: what precedes `plot`, */
    struct buf clauses;         /* what to plot, */
    struct buf data;            /* and the rows for each clause */
    const char *last_clause;    /* which further dots or boxes can join */
    struct buf labels;          /* in SVG; they become the lettering when it is finished */
    const char *lettering;
};

enum anchor {
    ANCHOR_START,
    ANCHOR_MIDDLE,
    ANCHOR_END
};

/* The style of the shapes that each mark is drawn with. */
extern const char *const mark_styles[];

/* From the data's values to pixels. */
double canvas_x(const struct canvas *canvas, double x);
double canvas_y(const struct canvas *canvas, double y);

/* In pixels. Labels lie over the data, centred on y; a note is a pale one. Rules lie under it. */
void canvas_label(struct canvas *canvas, struct shape shape, double x, double y,
                  enum anchor anchor);
void canvas_note(struct canvas *canvas, const char *text, double x, double y, enum anchor anchor);
void canvas_rule(struct canvas *canvas, const char *style, struct box ends);

/* In the data's values. Later shapes cover earlier ones. */
void canvas_trace(struct canvas *canvas, struct shape shape, const struct chart_point *points,
                  size_t count);
void canvas_dot(struct canvas *canvas, struct shape shape, double x, double y);
void canvas_box(struct canvas *canvas, struct shape shape, struct box box);

/* Appends the commands that write one SVG document. The bufs are spent. */
void canvas_finish(struct canvas *canvas, struct buf *script);

/*
 * The shapes in the document that gnuplot drew for the canvas, as SVG elements with classes and
 * tooltips. Only coordinates are taken over: no id, script, colour or version gets through.
 * NULL if the document holds none of the canvas's shapes.
 */
const char *svg_rewrite(const struct canvas *canvas, const char *document);

/* The sample of a series in a legend, drawn from the origin. */
const char *svg_swatch(struct arena *arena, enum mark mark, enum tone tone);

/* These choose all but the width. The chart must have a point that can be drawn. */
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
