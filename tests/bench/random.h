/* Seeded choices, so that every machine measures the same corpus. */
#ifndef BENCH_RANDOM_H
#define BENCH_RANDOM_H

#include "base/arena.h"

struct random {
    uint64_t state;
};

/* One row of a table of sizes. The shares of a table add up to 1000. */
struct band {
    int64_t per_mille;
    int64_t low;
    int64_t high;
};

#define RANDOM_ITEM(random, array) (&(array)[random_below(random, COUNT_OF(array))])

size_t random_below(struct random *random, size_t limit);

/* Both ends are included. */
int64_t random_between(struct random *random, int64_t low, int64_t high);
bool random_chance(struct random *random, int64_t percent);
size_t random_size(struct random *random, const struct band *bands);

/* The prefix, followed by that many hexadecimal digits. */
const char *random_id(struct random *random, struct arena *arena, const char *prefix,
                      size_t digits);

/* An array in a struct, so that it can be returned and assigned. */
struct uuid {
    char text[37];
};

struct uuid random_uuid(struct random *random);

#endif
