/*
 * One picture, as a gnuplot script. The script holds numbers only, for gnuplot runs commands that
 * it finds in text. Each shape is drawn in a colour that is really its number in `shapes`; by
 * that number svg_rewrite later gives it its text, its tooltip and its classes.
 */
#ifndef REPORT_CHART_CANVAS_H
#define REPORT_CHART_CANVAS_H

#include "base/buf.h"
#include "model/chart.h"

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
};

enum anchor {
    ANCHOR_START,
    ANCHOR_MIDDLE,
    ANCHOR_END
};

enum trace {
    TRACE_LINE,
    TRACE_STEPS,
    TRACE_BAND
};

/* From the data's values to pixels. */
double canvas_x(const struct canvas *canvas, double x);
double canvas_y(const struct canvas *canvas, double y);

/* In pixels. Labels lie over the data, centred on y; a note is a pale one. Rules lie under it. */
void canvas_label(struct canvas *canvas, struct shape shape, double x, double y,
                  enum anchor anchor);
void canvas_note(struct canvas *canvas, const char *text, double x, double y, enum anchor anchor);
void canvas_rule(struct canvas *canvas, const char *style, struct box ends);

/* In the data's values. Later shapes cover earlier ones. */
void canvas_trace(struct canvas *canvas, struct shape shape, enum trace trace,
                  const struct chart_point *points, size_t count);
void canvas_dot(struct canvas *canvas, struct shape shape, double x, double y);
void canvas_box(struct canvas *canvas, struct shape shape, struct box box);

/* Appends the commands that write one SVG document. Only the size and the shapes remain. */
void canvas_finish(struct canvas *canvas, struct buf *script);

/*
 * The shapes in the document that gnuplot drew for the canvas, as SVG elements with classes, text
 * and tooltips. Only coordinates are taken over: no id, script, colour or version gets through.
 * NULL if the document holds none of the canvas's shapes.
 */
const char *svg_rewrite(const struct canvas *canvas, const char *document);

/* The sample of a series in a legend, drawn from the origin. */
const char *svg_swatch(struct arena *arena, enum mark mark, enum tone tone);

#endif
