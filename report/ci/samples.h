/* A plot as lists of values at evenly spaced x, which is all that Mermaid can draw. */
#ifndef REPORT_CI_SAMPLES_H
#define REPORT_CI_SAMPLES_H

#include "model/chart.h"

struct sampled_series {
    const struct chart_series *source;
    bool is_bars;
    double *values; /* one for each slot; a bar's is the top of its stack, or NAN for no bar */
};

struct samples {
    double first_x;
    double step;
    size_t slots;
    double highest;
    ARRAY(struct sampled_series) series; /* empty if nothing can be drawn */
    struct strings left_out;             /* names of bands, loose points and lines with gaps */
};

struct samples samples_take(struct arena *arena, const struct chart *chart);

static inline double samples_x(const struct samples *samples, size_t slot)
{
    return samples->first_x + (double)slot * samples->step;
}

/* The nearest to x, or `slots` if x is off the chart. */
size_t samples_slot(const struct samples *samples, double x);

#endif
