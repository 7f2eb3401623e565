/* The series of a plot: how far they reach, and their shapes. */
#ifndef REPORT_CHART_MARKS_H
#define REPORT_CHART_MARKS_H

#include "report/chart/canvas.h"

/* The smallest range from y = 0 up that holds every mark, with columns stacked. */
struct box marks_extent(struct arena *arena, const struct chart *chart);

/* Needs the canvas's frame and range. */
void marks_draw(struct canvas *canvas, const struct chart *chart);

#endif
