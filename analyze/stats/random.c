#include "analyze/stats/stats.h"

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t generator_next(struct generator *generator)
{
    generator->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = generator->state;

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* Lemire's method: it multiplies, because a division would be most of the cost of a shuffle. */
static inline uint32_t draw_below(struct generator *generator, uint32_t limit)
{
    for (;;) {
        const uint64_t scaled = (generator_next(generator) >> 32) * limit;
        const uint32_t remainder = (uint32_t)scaled;

        /* The lowest 2^32 mod limit remainders would favour some results. */
        if (remainder >= limit || remainder >= (0 - limit) % limit)
            return (uint32_t)(scaled >> 32);
    }
}

uint32_t generator_below(struct generator *generator, uint32_t limit)
{
    return draw_below(generator, limit);
}

double generator_fraction(struct generator *generator)
{
    return ((double)(generator_next(generator) >> 12) + 0.5) * 0x1p-52;
}

void generator_shuffle(struct generator *generator, double *values, size_t count)
{
    for (uint32_t left = (uint32_t)count; left > 1; left--) {
        const uint32_t chosen = draw_below(generator, left);
        const double value = values[chosen];

        values[chosen] = values[left - 1];
        values[left - 1] = value;
    }
}
