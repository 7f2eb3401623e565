/* A named row for each label, for the charts that are laid out in rows. */
#ifndef REPORT_CHART_ROWS_H
#define REPORT_CHART_ROWS_H

#include "report/chart/canvas.h"

struct rows {
    const struct row_geometry *geometry;
    size_t count;
    size_t left_out;
};

/* Sets the canvas's frame, and a y range that is in pixels. */
struct rows rows_begin(struct canvas *canvas, const struct chart *chart);

/* Whether the point has a value, and its x a row. */
bool rows_hold(const struct rows *rows, const struct chart_point *point);

/* In pixels from the top. */
double rows_middle(const struct rows *rows, size_t row);

/* A bar in the row, in the data's values. */
struct box rows_bar(const struct canvas *canvas, const struct rows *rows, size_t row, double from,
                    double to);

bool rows_have_names_above(const struct rows *rows);

/* Draws the names, and says how many rows were left out. */
void rows_draw_names(struct canvas *canvas, const struct chart *chart, const struct rows *rows);

#endif
