/* How much room text takes. The reader's font is unknown, so widths are generous estimates. */
#ifndef REPORT_MEASURE_H
#define REPORT_MEASURE_H

#include "base/arena.h"

/* The columns that the first `length` bytes take in a terminal. */
size_t measure_columns(const char *text, size_t length);
size_t measure_width(const char *text);

/* The width in a chart's font. NULL has none. */
double measure_pixels(const char *text);

/* One printable line, cut with an ellipsis where it is wider than the room. NULL gives "". */
const char *measure_fit(struct arena *arena, const char *text, double room_pixels);

#endif
