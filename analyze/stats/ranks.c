#include "analyze/stats/stats.h"

#include <math.h>

static int by_value(const void *a, const void *b)
{
    const double first = **(const double *const *)a;
    const double second = **(const double *const *)b;

    return (first > second) - (first < second);
}

/* The rank of each value, from 1. Equal values share the mean of their ranks. */
static double *ranks_of(struct arena *arena, const double *values, size_t count)
{
    const double **sorted = arena_array(arena, count, sizeof *sorted);
    double *ranks = arena_array(arena, count, sizeof *ranks);

    for (size_t i = 0; i < count; i++)
        sorted[i] = &values[i];
    sort_items(sorted, count, sizeof *sorted, by_value);
    for (size_t start = 0; start < count;) {
        size_t end = start + 1;

        while (end < count && *sorted[end] == *sorted[start])
            end++;
        for (size_t i = start; i < end; i++)
            ranks[sorted[i] - values] = (double)(start + 1 + end) / 2;
        start = end;
    }
    return ranks;
}

static double normal_below(double z)
{
    return erfc(-z * M_SQRT1_2) / 2;
}

/* Newton's method from Polya's approximation, which errs towards 0: so no step overshoots. */
static double normal_quantile(double probability)
{
    const double tail = fmin(probability, 1 - probability);
    double z = -sqrt(M_PI_2 * fabs(log(4 * tail * (1 - tail))));
    double step = 0;

    do {
        const double density = exp(-z * z / 2) / sqrt(2 * M_PI);

        step = (normal_below(z) - tail) / density;
        z -= step;
    } while (fabs(step) > 1e-8); /* the error that remains is about the square of the step */
    return probability < 0.5 ? z : -z;
}

double *ranks_normal_scores(struct arena *arena, const double *values, size_t count)
{
    double *scores = ranks_of(arena, values, count);

    for (size_t i = 0; i < count; i++)
        scores[i] = normal_quantile(scores[i] / (double)(count + 1));
    return scores;
}

double ranks_rise_p(struct arena *arena, const double *values, size_t count, size_t split)
{
    if (split == 0 || split >= count)
        return 1;
    const double *ranks = ranks_of(arena, values, count);
    const double mean = (double)(count + 1) / 2;
    double squares = 0;
    double later_excess = 0;

    for (size_t i = 0; i < count; i++) {
        squares += (ranks[i] - mean) * (ranks[i] - mean);
        if (i >= split)
            later_excess += ranks[i] - mean;
    }
    if (squares == 0)
        return 1;
    const double variance = squares / (double)(count - 1);
    const double pairs = (double)split * (double)(count - split);

    return normal_below(-later_excess / sqrt(pairs * variance / (double)count));
}
