/* The text around the data, for the charts that have an x axis. */
#ifndef REPORT_CHART_FRAME_H
#define REPORT_CHART_FRAME_H

#include "report/chart/axis.h"
#include "report/chart/layout.h"

bool frame_is_narrow(const struct canvas *canvas);

/* Moves the middle of a text just enough for all of it to be on the canvas. */
double frame_keep_inside(const struct canvas *canvas, double middle, const char *text);

double frame_widest_label(const struct axis *axis);

/* Sets the height of the canvas, so it is drawn first. The title may be NULL. */
void frame_draw_x_axis(struct canvas *canvas, const struct axis *axis, const char *title);

#endif
