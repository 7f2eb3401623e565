/* Making gnuplot's SVG fit for a page. */
#ifndef REPORT_CHART_SVG_H
#define REPORT_CHART_SVG_H

#include "report/chart/canvas.h"

/* The colours of both themes, and the styles of the shapes. */
const char *svg_style_sheet(void);

/*
 * The shapes in the document that gnuplot drew for the canvas, as SVG elements with classes, text
 * and tooltips. Only coordinates are taken over: no id, script, colour or version gets through.
 * NULL if the document holds none of the canvas's shapes.
 */
const char *svg_rewrite(const struct canvas *canvas, const char *document);

enum {
    SWATCH_WIDTH = 18,
    SWATCH_HEIGHT = 12
};

/* The sample of a series in a legend, drawn from the origin. */
void svg_add_swatch(struct buf *out, const struct chart *chart, const struct chart_series *series);

/* Whether the series has a name and something to show. */
bool svg_is_in_legend(const struct chart_series *series);

#endif
