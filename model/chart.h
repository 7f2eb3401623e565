/* What a chart shows. How it is drawn is the report's business. */
#ifndef MODEL_CHART_H
#define MODEL_CHART_H

#include "base/arena.h"

/* Colours by meaning; each theme gives them their values. */
enum tone {
    TONE_PLAIN,
    TONE_PRIMARY,
    TONE_SECONDARY,
    TONE_TERTIARY,
    TONE_GOOD,
    TONE_WARNING,
    TONE_BAD,
    TONE_MUTED,
    TONE_COUNT
};

enum unit {
    UNIT_COUNT,
    UNIT_SHARE, /* 0 to 1, shown as a percentage */
    UNIT_DURATION_MS,
    UNIT_TOKENS,
    UNIT_DOLLARS
};

enum chart_kind {
    CHART_PLOT,    /* series over a numeric x axis */
    CHART_BARS,    /* a horizontal bar per label, its series stacked; x is the label's index */
    CHART_TIMELINE /* the same rows, with columns lying from `low` to `y`, and points at `y` */
};

/* How a series of a plot is drawn. */
enum mark {
    MARK_LINE,
    MARK_POINTS,
    MARK_STEPS,        /* each value holds until the next x */
    MARK_DASHED_STEPS, /* the same, for a limit */
    MARK_COLUMNS,      /* one x unit apart, stacked on earlier columns with the same x */
    MARK_BAND          /* from `low` up to `y` */
};

struct chart_point {
    double x;
    double y;
    double low;
    const char *tooltip; /* may be NULL */
};

struct chart_series {
    const char *name; /* in the legend; NULL leaves it out */
    enum mark mark;
    enum tone tone;
    ARRAY(struct chart_point) points; /* by x */
};

/* A tick of a plot's x axis, or the name of a bar with the text at its end. */
struct chart_label {
    double x;
    const char *text;
    const char *value_text; /* bars only; NULL shows the bar's total */
};

/* A shaded stretch of a plot's x axis, or a vertical line where `from` equals `to`. */
struct chart_highlight {
    double from;
    double to;
    const char *text;
    enum tone tone;
};

struct chart {
    enum chart_kind kind;
    const char *title;
    const char *description; /* says in words what the chart shows, for those who cannot see it */
    const char *x_title;     /* may be NULL */
    enum unit x_unit;        /* of a plot without labels */
    enum unit unit;          /* of the values; their axis starts at 0 */
    ARRAY(struct chart_series *) series;
    ARRAY(struct chart_label) labels; /* a plot shows as many as fit */
    ARRAY(struct chart_highlight) highlights;
};

struct chart_series *chart_add_series(struct arena *arena, struct chart *chart, const char *name,
                                      enum mark mark, enum tone tone);
struct chart_point *chart_add_point(struct arena *arena, struct chart_series *series, double x,
                                    double y);

/* Adds a bar, and gives the x for its points. */
double chart_add_bar(struct arena *arena, struct chart *chart, const char *name,
                     const char *value_text);

/* A value in its unit, as a person reads it. */
const char *unit_format(struct arena *arena, enum unit unit, double value);

#endif
