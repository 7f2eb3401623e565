/* How often the permutation scan is wrong on simulated series, and what it costs; and how often a
 * year of nights alerts. */
#include "analyze/stats/stats.h"

#include <errno.h>
#include <math.h>

#include "nights.h"

enum {
    TRIALS = 10000, /* enough to tell 1% from 1.5% */
    TIMED_TRIALS = 100,
    YEARS = 100, /* of nights, for each workflow */
    LONGEST_SERIES = 400,
    NEAR_ENOUGH = 5 /* runs between a change that was found and the true one */
};

static const double most_false_alarms = 0.015;
static const double most_alerting = 0.10;
static const double least_power = 0.95;

/* Amounts are 25 exp(sigma z), doubled after a change. Rates are 5%, and 50% after a change. */
struct shape {
    enum series_kind kind;
    double sigma;
    size_t unchanged;
    size_t changed;
};

static double draw_value(struct generator *generator, struct shape shape, bool is_changed)
{
    if (shape.kind == SERIES_RATES)
        return generator_fraction(generator) < (is_changed ? 0.5 : 0.05);
    return (is_changed ? 50 : 25) * exp(shape.sigma * draw_normal(generator));
}

/* Any change counts in an unchanged series; in a changed one, only a rise near the truth. */
static bool is_detection(const struct changes *changes, struct shape shape)
{
    if (shape.changed == 0)
        return changes->count > 0;
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        const int64_t distance = (int64_t)change->start - (int64_t)shape.unchanged;

        if (change->is_rise && imaxabs(distance) <= NEAR_ENOUGH)
            return true;
    }
    return false;
}

static struct rate simulate(struct generator *generator, struct shape shape, double alpha,
                            int64_t trials)
{
    const size_t count = shape.unchanged + shape.changed;
    struct arena arena = { 0 };
    struct rate detections = { 0 };
    double values[LONGEST_SERIES];

    for (; detections.total < trials; detections.total++) {
        for (size_t i = 0; i < count; i++)
            values[i] = draw_value(generator, shape, i >= shape.unchanged);
        const struct changes changes = changes_find(&arena, values, count, shape.kind, alpha);

        detections.hits += is_detection(&changes, shape);
        arena_reset(&arena);
    }
    arena_free(&arena);
    return detections;
}

static const char *kind_name(enum series_kind kind)
{
    return kind == SERIES_RATES ? "rates" : "amounts";
}

/* Prints a row, and says whether it meets its target. */
static bool measure_detections(struct generator *generator, struct shape shape)
{
    const struct rate rate = simulate(generator, shape, FINDING_ALPHA, TRIALS);
    const struct interval interval = rate_interval(rate);
    const double share = rate_share(rate);
    const bool is_changed = shape.changed > 0;
    const double target = is_changed ? least_power : most_false_alarms;
    const bool is_met = is_changed ? share >= target : share <= target;

    printf("  %-7s n = %-3zu %5" PRId64 " of %" PRId64 "  %5.2f%% (%.2f%% to %.2f%%)",
           kind_name(shape.kind), shape.unchanged + shape.changed, rate.hits, rate.total,
           100 * share, 100 * interval.low, 100 * interval.high);
    printf("  target %s %g%%: %s\n", is_changed ? "at least" : "at most", 100 * target,
           is_met ? "met" : "MISSED");
    return is_met;
}

static bool measure_accuracy(struct generator *generator)
{
    static const struct shape unchanged[] = {
        { SERIES_AMOUNTS, 0.5, 10 }, { SERIES_AMOUNTS, 0.5, 30 }, { SERIES_AMOUNTS, 0.5, 100 },
        { SERIES_RATES, 0, 10 },     { SERIES_RATES, 0, 30 },     { SERIES_RATES, 0, 100 },
    };
    const struct shape doubling = { SERIES_AMOUNTS, 0.25, 30, 10 };
    int missed = 0;

    printf("False alarms on unchanged series, at alpha %g, with 95%% intervals\n", FINDING_ALPHA);
    for (size_t i = 0; i < COUNT_OF(unchanged); i++)
        missed += !measure_detections(generator, unchanged[i]);
    printf(
        "A doubling (sigma %g) after %zu runs, found %zu runs later and within %d of the truth\n",
        doubling.sigma, doubling.unchanged, doubling.changed, NEAR_ENOUGH);
    missed += !measure_detections(generator, doubling);
    return missed == 0;
}

static double milliseconds_each(struct generator *generator, struct shape shape, double alpha)
{
    const clock_t start = clock();

    simulate(generator, shape, alpha, TIMED_TRIALS);
    return 1000 * (double)(clock() - start) / CLOCKS_PER_SEC / TIMED_TRIALS;
}

static void measure_cost(struct generator *generator)
{
    static const struct shape shapes[] = {
        { SERIES_AMOUNTS, 0.5, LONGEST_SERIES, 0 },
        { SERIES_AMOUNTS, 0.5, LONGEST_SERIES - 30, 30 },
        { SERIES_RATES, 0, LONGEST_SERIES, 0 },
        { SERIES_RATES, 0, LONGEST_SERIES - 30, 30 },
    };
    static const double alphas[] = { 0.01, 0.001 };

    printf("Processor time for a series of %d, the mean of %d\n", LONGEST_SERIES, TIMED_TRIALS);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        printf("  %-7s %-9s", kind_name(shapes[i].kind),
               shapes[i].changed > 0 ? "changed" : "unchanged");
        for (size_t j = 0; j < COUNT_OF(alphas); j++)
            printf("  %6.2f ms at alpha %g", milliseconds_each(generator, shapes[i], alphas[j]),
                   alphas[j]);
        printf("\n");
    }
}

static void print_rate(const char *label, struct rate rate)
{
    const struct interval interval = rate_interval(rate);

    printf("    %-14s %3" PRId64 " of %" PRId64 "  %5.1f%% (%.1f%% to %.1f%%)\n", label, rate.hits,
           rate.total, 100 * rate_share(rate), 100 * interval.low, 100 * interval.high);
}

static bool measure_year(struct generator *generator, const struct workflow *workflow)
{
    struct arena arena = { 0 };
    struct rate findings = { 0, YEARS };
    struct rate alerts = { 0, YEARS };
    struct rate builds = { 0, YEARS };

    for (int64_t i = 0; i < YEARS; i++) {
        const struct nights nights = nights_simulate(&arena, generator, workflow, 365);

        findings.hits += nights.has_finding;
        alerts.hits += is_known(nights.first_alert);
        builds.hits += nights.fails_build;
        arena_reset(&arena);
    }
    arena_free(&arena);
    const bool is_met = rate_share(alerts) <= most_alerting;

    printf("  %s: target at most %g%% alert: %s\n", workflow->name, 100 * most_alerting,
           is_met ? "met" : "MISSED");
    print_rate("any finding", findings);
    print_rate("alert", alerts);
    print_rate("failed build", builds);
    fflush(stdout);
    return is_met;
}

static void measure_regression(struct generator *generator)
{
    static const struct workflow doubling = { "", 0.25, 200, .change_night = 31, .factor = 2 };
    struct arena arena = { 0 };
    struct sample delays = { 0 };
    struct rate builds = { 0, YEARS };
    struct rate told_once = { 0, YEARS };

    for (int64_t i = 0; i < YEARS; i++) {
        const struct nights nights = nights_simulate(&arena, generator, &doubling, 50);

        if (nights.first_alert >= doubling.change_night)
            sample_add(&arena, &delays, nights.first_alert - doubling.change_night + 1);
        builds.hits += nights.fails_build;
        told_once.hits += nights.alerted_ids.count == 1;
    }
    printf("Turns that double (sigma 0.25) after 30 nights, within 20 more\n");
    print_rate("alert", (struct rate){ (int64_t)delays.count, YEARS });
    print_rate("under one id", told_once);
    print_rate("failed build", builds);
    printf("    the median alert comes after %" PRId64 " runs\n", sample_quantile(&delays, 0.5));
    arena_free(&arena);
}

static bool measure_nights(struct generator *generator)
{
    static const struct workflow harmless[] = {
        { "turns, no hits", 0.5, 400 },
        { "5% hits, no turns", 0.5, 56, RECORDS_NO_TURNS },
        { "turns and 5% hits", 0.5, 56 },
        { "turns and 13% hits, limit inferred", 0.5, 43, RECORDS_NO_LIMIT },
        { "limit of 45, 65 or 85 by task", 0.5, 45, .limit_step = 20 },
        { "turns fall by a third on night 100", 0.5, 56, .change_night = 100, .factor = 0.67 },
    };
    int missed = 0;

    printf("Series that ever alert in 365 nights of one run each, with 95%% intervals\n");
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        missed += !measure_year(generator, &harmless[i]);
    measure_regression(generator);
    return missed == 0;
}

static uint64_t seed_from_clock(void)
{
    struct timespec now = { 0 };

    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool parse_seed(const char *text, uint64_t *seed)
{
    char *rest = NULL;

    errno = 0;
    *seed = strtoull(text, &rest, 10);
    return *text >= '0' && *text <= '9' && *rest == '\0' && errno == 0;
}

int main(int argc, char **argv)
{
    struct generator generator = { seed_from_clock() };

    if (argc > 2 || (argc == 2 && !parse_seed(argv[1], &generator.state))) {
        fprintf(stderr, "Usage: %s [SEED]\nSEED is a whole number; by default, the time.\n",
                argv[0]);
        return 2;
    }
    printf("Change points (repeat with: make bench-statistics SEED=%" PRIu64 ")\n",
           generator.state);
    const bool is_accurate = measure_accuracy(&generator);

    measure_cost(&generator);
    const bool is_quiet = measure_nights(&generator);

    return is_accurate && is_quiet ? EXIT_SUCCESS : EXIT_FAILURE;
}
