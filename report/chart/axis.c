#include "report/chart/axis.h"

#include <math.h>

#include "base/phrase.h"
#include "base/timestamp.h"

/* The ticks are `first` to `last` times the step. */
struct spacing {
    double step;
    int64_t first;
    int64_t last;
};

/* 1, 2, 5, 10, 20, ... */
static double decimal_step(size_t rank)
{
    static const double digits[] = { 1, 2, 5 };
    const size_t exponent = rank / COUNT_OF(digits);

    return digits[rank % COUNT_OF(digits)] * pow(10, (double)exponent);
}

static double duration_step(size_t rank)
{
    static const int64_t steps_ms[] = {
        SECOND_MS, 2 * SECOND_MS, 5 * SECOND_MS, 10 * SECOND_MS, 15 * SECOND_MS, 30 * SECOND_MS,
        MINUTE_MS, 2 * MINUTE_MS, 5 * MINUTE_MS, 10 * MINUTE_MS, 15 * MINUTE_MS, 30 * MINUTE_MS,
        HOUR_MS,   2 * HOUR_MS,   3 * HOUR_MS,   6 * HOUR_MS,    12 * HOUR_MS,
    };

    if (rank < COUNT_OF(steps_ms))
        return (double)steps_ms[rank];
    return DAY_MS * decimal_step(rank - COUNT_OF(steps_ms));
}

static double share_step(size_t rank)
{
    static const double steps[] = { 0.01, 0.02, 0.05, 0.1, 0.2, 0.25, 0.5 };

    return rank < COUNT_OF(steps) ? steps[rank] : decimal_step(rank - COUNT_OF(steps));
}

/* The steps that suit a unit, from the finest up. */
static double step_of_rank(enum unit unit, size_t rank)
{
    switch (unit) {
    case UNIT_DURATION_MS:
        return duration_step(rank);
    case UNIT_SHARE:
        return share_step(rank);
    case UNIT_DOLLARS:
        return decimal_step(rank) / 100;
    default:
        return decimal_step(rank);
    }
}

/* Large values are phrased coarsely: a tick at 150 s would read "3 min". */
static bool reads_exactly(enum unit unit, double value)
{
    if (unit == UNIT_DURATION_MS && value >= 3 * DAY_MS)
        return fmod(value, DAY_MS) == 0;
    if (unit == UNIT_DURATION_MS && value >= 100 * SECOND_MS)
        return fmod(value, MINUTE_MS) == 0;
    if (unit == UNIT_DOLLARS && value >= 100)
        return fmod(value, 1) == 0;
    if (unit == UNIT_TOKENS && value >= 1000) {
        const double suffix = pow(1000, floor(log10(value) / 3));

        return fmod(value, value < 10 * suffix ? suffix / 10 : suffix) == 0;
    }
    return true;
}

static bool is_fit(const struct spacing *spacing, enum unit unit, size_t most_steps)
{
    if (spacing->last - spacing->first > (int64_t)most_steps)
        return false;
    for (int64_t i = spacing->first; i <= spacing->last; i++) {
        if (!reads_exactly(unit, (double)i * spacing->step))
            return false;
    }
    return true;
}

static struct spacing choose_spacing(enum unit unit, double low, double high, size_t most_steps)
{
    const double slack = 1e-9; /* 0.6 / 0.2 is not quite 3 */

    for (size_t rank = 0;; rank++) {
        struct spacing spacing = { .step = step_of_rank(unit, rank) };

        spacing.first = (int64_t)floor(low / spacing.step + slack);
        spacing.last = larger((int64_t)ceil(high / spacing.step - slack), spacing.first + 1);
        if (is_fit(&spacing, unit, most_steps))
            return spacing;
    }
}

/* As unit_format, but in the step's own terms: not "$5.00", and no "60 s" before "2 min". */
static const char *tick_label(struct arena *arena, enum unit unit, double value, double step)
{
    if (unit == UNIT_DOLLARS && step >= 1)
        return arena_printf(arena, "$%s", phrase_number(arena, (int64_t)llround(value)));
    if (unit == UNIT_DURATION_MS && value == 0)
        return "0";
    if (unit == UNIT_DURATION_MS && step >= DAY_MS)
        return phrase_count(arena, (int64_t)llround(value / DAY_MS), "day");
    if (unit == UNIT_DURATION_MS && step >= MINUTE_MS && value == MINUTE_MS)
        return "1 min";
    return unit_format(arena, unit, value);
}

struct axis axis_make(struct arena *arena, enum unit unit, double low, double high,
                      size_t most_steps)
{
    const struct spacing spacing = choose_spacing(unit, low, high, most_steps);
    struct axis axis = { 0 };

    for (int64_t i = spacing.first; i <= spacing.last; i++) {
        const double value = (double)i * spacing.step;

        *ARRAY_PUSH(arena, &axis.ticks) =
            (struct tick){ value, tick_label(arena, unit, value, spacing.step) };
    }
    return axis;
}
