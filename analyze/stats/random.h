/* Seeded random choices, so that the same data gives the same findings on every machine. */
#ifndef ANALYZE_STATS_RANDOM_H
#define ANALYZE_STATS_RANDOM_H

#include "base/common.h"

/* Any state is a good seed, zero too. Not for secrets. */
struct generator {
    uint64_t state;
};

uint64_t generator_next(struct generator *generator);

/* Each of 0 to limit - 1 is equally likely. The limit must not be 0. */
uint32_t generator_below(struct generator *generator, uint32_t limit);

/* Uniform between 0 and 1, and never either. */
double generator_fraction(struct generator *generator);

/* Each order is equally likely. For at most UINT32_MAX values. */
void generator_shuffle(struct generator *generator, double *values, size_t count);

#endif
