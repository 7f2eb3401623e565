#include "analyze/stats/stats.h"

#include <math.h>

static const double rounding_allowance = 1e-9;

static int by_length(const void *a, const void *b)
{
    return compare_integers(((const struct lifetime *)a)->length,
                            ((const struct lifetime *)b)->length);
}

static struct interval log_log_band(double surviving, double greenwood_sum)
{
    if (surviving <= 0 || surviving >= 1)
        return (struct interval){ NAN, NAN };
    const double spread = Z_95 * sqrt(greenwood_sum) / fabs(log(surviving));

    return (struct interval){ pow(surviving, exp(spread)), pow(surviving, exp(-spread)) };
}

struct survival survival_estimate(struct arena *arena, struct lifetime *lifetimes, size_t count)
{
    struct survival survival = { .count = (int64_t)count, .longest = UNKNOWN };
    double surviving = 1;
    double greenwood_sum = 0;

    sort_items(lifetimes, count, sizeof *lifetimes, by_length);
    for (size_t i = 0; i < count;) {
        const double at_risk = (double)(count - i);
        double finished = 0;

        survival.longest = lifetimes[i].length;
        for (; i < count && lifetimes[i].length == survival.longest; i++) {
            finished += !lifetimes[i].is_cut_off;
            survival.cut_off += lifetimes[i].is_cut_off;
        }
        if (finished == 0)
            continue;
        surviving *= 1 - finished / at_risk;
        if (finished < at_risk)
            greenwood_sum += finished / (at_risk * (at_risk - finished));
        *ARRAY_PUSH(arena, &survival.steps) =
            (struct survival_step){ survival.longest, (int64_t)at_risk, surviving,
                                    log_log_band(surviving, greenwood_sum) };
    }
    return survival;
}

struct quantile survival_quantile(const struct survival *survival, double probability)
{
    const double target = 1 - probability + rounding_allowance;
    struct quantile quantile = { UNKNOWN, UNKNOWN, UNKNOWN };

    /* Backwards, so that the first step to meet each condition is the one that stays. */
    for (size_t i = survival->steps.count; i-- > 0;) {
        const struct survival_step *step = &survival->steps.items[i];

        if (step->surviving <= target)
            quantile.estimate = step->length;
        if (step->band.low <= target)
            quantile.low = step->length;
        if (step->band.high <= target)
            quantile.high = step->length;
    }
    quantile.low = smaller_known(quantile.low, quantile.estimate);
    return quantile;
}

struct survival_step survival_at(const struct survival *survival, int64_t length)
{
    struct survival_step step = { length, survival->count, 1, { NAN, NAN } };

    for (size_t i = 0; i < survival->steps.count && survival->steps.items[i].length <= length; i++)
        step = survival->steps.items[i];
    return step;
}

/* A binomial test on Peto's effective count: the runs that would leave as many at risk uncut. */
double survival_above_p(const struct survival *survival, int64_t length, double share)
{
    double effective_count = (double)survival->count;
    double surviving = 1;

    for (size_t i = 0; i < survival->steps.count && surviving > 0; i++) {
        const struct survival_step *step = &survival->steps.items[i];

        if (step->length > length)
            break;
        effective_count = (double)step->at_risk / surviving;
        surviving = step->surviving;
    }
    const struct rate rate = { llround(surviving * effective_count), llround(effective_count) };

    return rate_above_p(rate, share);
}
