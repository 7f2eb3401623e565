#include "analyze/stats/stats.h"

#include <math.h>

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
