/* Laying a chart out on a canvas. The canvas brings its width; these choose the rest. */
#ifndef REPORT_CHART_LAYOUT_H
#define REPORT_CHART_LAYOUT_H

#include "report/chart/canvas.h"

enum {
    WIDE_PIXELS = 860,
    NARROW_PIXELS = 330,
    TEXT_ROW_PIXELS = 18,
    EDGE_PIXELS = 8
};

/* The chart must have a point that can be drawn. */
void layout_plot(struct canvas *canvas, const struct chart *chart);
void layout_bars(struct canvas *canvas, const struct chart *chart);
void layout_timeline(struct canvas *canvas, const struct chart *chart);

#endif
