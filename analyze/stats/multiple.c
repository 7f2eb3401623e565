#include "analyze/stats/stats.h"

#include <math.h>

static int by_p(const void *a, const void *b)
{
    const double first = **(double *const *)a;
    const double second = **(double *const *)b;

    return (first > second) - (first < second);
}

void adjust_for_many(struct arena *arena, double *p, size_t count)
{
    double **sorted = arena_array(arena, count, sizeof *sorted);
    double lowest = 1;

    for (size_t i = 0; i < count; i++)
        sorted[i] = &p[i];
    sort_items(sorted, count, sizeof *sorted, by_p);
    for (size_t rank = count; rank > 0; rank--) {
        double *value = sorted[rank - 1];

        lowest = fmin(lowest, *value * (double)count / (double)rank);
        *value = lowest;
    }
}
