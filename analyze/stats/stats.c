/* The textbook methods, in the order of the header. The search for changes is in changes.c. */
#include "analyze/stats/stats.h"

static const double rounding_allowance = 1e-9;

size_t count_up_to(const void *items, size_t count, size_t size, int64_t time_ms)
{
    size_t low = 0;
    size_t high = count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const int64_t *item_ms = (const void *)((const char *)items + middle * size);

        if (*item_ms <= time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void sample_add(struct arena *arena, struct sample *sample, int64_t amount)
{
    if (!is_known(amount))
        return;
    *ARRAY_PUSH(arena, sample) = amount;
    sample->sum += amount;
    sample->is_sorted = false;
}

int64_t sample_quantile(struct sample *sample, double share)
{
    if (sample->count == 0)
        return UNKNOWN;
    if (!sample->is_sorted)
        ARRAY_SORT(sample, smallest_first);
    sample->is_sorted = true;
    const size_t rank = (size_t)ceil(share * (double)sample->count);

    return sample->items[rank > 0 ? rank - 1 : 0];
}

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
uint32_t generator_below(struct generator *generator, uint32_t limit)
{
    for (;;) {
        const uint64_t scaled = (generator_next(generator) >> 32) * limit;
        const uint32_t remainder = (uint32_t)scaled;

        /* The lowest 2^32 mod limit remainders would favour some results. */
        if (remainder >= limit || remainder >= (0 - limit) % limit)
            return (uint32_t)(scaled >> 32);
    }
}

void generator_shuffle(struct generator *generator, double *values, size_t count)
{
    for (uint32_t left = (uint32_t)count; left > 1; left--) {
        const uint32_t chosen = generator_below(generator, left);
        const double value = values[chosen];

        values[chosen] = values[left - 1];
        values[left - 1] = value;
    }
}

double rate_share(struct rate rate)
{
    return rate.total > 0 ? (double)rate.hits / (double)rate.total : NAN;
}

struct interval rate_interval(struct rate rate)
{
    if (rate.total <= 0)
        return (struct interval){ NAN, NAN };
    const double n = (double)rate.total;
    const double share = rate_share(rate);
    const double z_squared = Z_95 * Z_95;
    const double centre = share + z_squared / (2 * n);
    const double spread = Z_95 * sqrt(share * (1 - share) / n + z_squared / (4 * n * n));
    const double scale = 1 + z_squared / n;

    return (struct interval){ rate.hits == 0 ? 0 : (centre - spread) / scale,
                              rate.hits == rate.total ? 1 : (centre + spread) / scale };
}

static double log_choose(int64_t n, int64_t k)
{
    return lgamma((double)n + 1) - lgamma((double)k + 1) - lgamma((double)(n - k) + 1);
}

double rate_rise_p(struct rate before, struct rate after)
{
    const int64_t hits = before.hits + after.hits;
    const double log_all_ways = log_choose(before.total + after.total, hits);
    double p = 0;

    for (int64_t later = after.hits; later <= hits && later <= after.total; later++)
        p += exp(log_choose(after.total, later) + log_choose(before.total, hits - later) -
                 log_all_ways);
    return fmin(p, 1);
}

double rates_differ_p(struct rate a, struct rate b)
{
    return fmin(1, 2 * fmin(rate_rise_p(a, b), rate_rise_p(b, a)));
}

double rate_above_p(struct rate rate, double share)
{
    double p = 0;

    for (int64_t hits = rate.hits; hits <= rate.total; hits++)
        p += exp(log_choose(rate.total, hits) + (double)hits * log(share) +
                 (double)(rate.total - hits) * log1p(-share));
    return fmin(p, 1);
}

double rate_above_half_p(struct rate rate)
{
    return rate_above_p(rate, 0.5);
}

struct placed_value {
    double value; /* first, for smallest_real_first */
    size_t place;
};

/* Each value with the place that it had, from the smallest up. */
static struct placed_value *sorted_with_places(struct arena *arena, const double *values,
                                               size_t count)
{
    struct placed_value *sorted = arena_array(arena, count, sizeof *sorted);

    for (size_t i = 0; i < count; i++)
        sorted[i] = (struct placed_value){ values[i], i };
    sort_items(sorted, count, sizeof *sorted, smallest_real_first);
    return sorted;
}

/* The rank of each value, from 1. Equal values share the mean of their ranks. */
static double *ranks_of(struct arena *arena, const double *values, size_t count)
{
    const struct placed_value *sorted = sorted_with_places(arena, values, count);
    double *ranks = arena_array(arena, count, sizeof *ranks);

    for (size_t start = 0; start < count;) {
        size_t end = start + 1;

        while (end < count && sorted[end].value == sorted[start].value)
            end++;
        for (size_t i = start; i < end; i++)
            ranks[sorted[i].place] = (double)(start + 1 + end) / 2;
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

void adjust_for_many(struct arena *arena, double *p, size_t count)
{
    const struct placed_value *sorted = sorted_with_places(arena, p, count);
    double lowest = 1;

    for (size_t rank = count; rank > 0; rank--) {
        lowest = fmin(lowest, sorted[rank - 1].value * (double)count / (double)rank);
        p[sorted[rank - 1].place] = lowest;
    }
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

    sort_items(lifetimes, count, sizeof *lifetimes, smallest_first);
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
