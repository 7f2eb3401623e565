/* Ticks at round values, whose labels say exactly where they stand. */
#ifndef REPORT_CHART_AXIS_H
#define REPORT_CHART_AXIS_H

#include "model/chart.h"

struct tick {
    double value;
    const char *label;
};

struct axis {
    ARRAY(struct tick) ticks; /* ascending; at least two */
};

/* Ticks from at or below `low` to at or above `high`, in at most `most_steps` (2 or more). */
struct axis axis_make(struct arena *arena, enum unit unit, double low, double high,
                      size_t most_steps);

#endif
