#include "random.h"

#include <math.h>

/* SplitMix64. */
static uint64_t next(struct random *random)
{
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = random->state;

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

size_t random_below(struct random *random, size_t limit)
{
    return (size_t)(next(random) % limit);
}

int64_t random_between(struct random *random, int64_t low, int64_t high)
{
    return low + (int64_t)random_below(random, (size_t)(high - low + 1));
}

bool random_chance(struct random *random, int64_t percent)
{
    return random_between(random, 1, 100) <= percent;
}

size_t random_size(struct random *random, const struct band *bands)
{
    const struct band *band = bands;

    for (int64_t roll = random_between(random, 1, 1000); roll > band->per_mille; band++)
        roll -= band->per_mille;

    /* Even on a logarithmic scale: within a band too, small sizes are the common ones. */
    const double place = (double)random_below(random, 10000) / 10000;
    const double span = (double)band->high / (double)band->low;

    return (size_t)((double)band->low * pow(span, place));
}

static char hex_digit(struct random *random)
{
    return "0123456789abcdef"[random_below(random, 16)];
}

const char *random_id(struct random *random, struct arena *arena, const char *prefix, size_t digits)
{
    const size_t start = strlen(prefix);
    char *id = arena_printf(arena, "%s%*s", prefix, (int)digits, "");

    for (size_t i = 0; i < digits; i++)
        id[start + i] = hex_digit(random);
    return id;
}

struct uuid random_uuid(struct random *random)
{
    struct uuid uuid = { "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx" };

    for (char *c = uuid.text; *c; c++) {
        if (*c == 'x')
            *c = hex_digit(random);
    }
    return uuid;
}
