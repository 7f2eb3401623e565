/* Seeded real numbers, for simulations. */
#ifndef TESTS_BENCH_DRAWS_H
#define TESTS_BENCH_DRAWS_H

#include "analyze/stats/stats.h"

/* Uniform between 0 and 1, and never either. */
static inline double generator_fraction(struct generator *generator)
{
    return ((double)(generator_next(generator) >> 12) + 0.5) * 0x1p-52;
}

/* The Box-Muller transform. */
static inline double draw_normal(struct generator *generator)
{
    const double radius = sqrt(-2 * log(generator_fraction(generator)));

    return radius * cos(2 * M_PI * generator_fraction(generator));
}

#endif
