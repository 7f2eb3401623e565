/* Finding changes: the strongest part of a stretch of runs, held against its shuffles. */
#include "analyze/stats/changes_stretch.h"

enum {
    SHORTEST_PART = 3, /* also the fewest runs on each side of a change */
    LONGEST_EPISODE = 30,
    SEED = 1,
    ENOUGH_RIVALS = 10 /* shuffles as strong as the data: with so many, it shows no change */
};

static const double rounding_allowance = 1e-9;
static const double highest_correlation = 0.9;
static const double least_strength = 6; /* anything weaker is not worth a shuffle */

/* Unlike fmin and fmax, these are one instruction, since they need not care for NAN. */
static inline double lower(double a, double b)
{
    return a < b ? a : b;
}

static inline double higher(double a, double b)
{
    return a > b ? a : b;
}

static inline double log_likelihood(const struct stretch *stretch, size_t hits, size_t runs)
{
    return stretch->table[hits] + stretch->table[runs - hits] - stretch->table[runs];
}

static void prepare_table(struct stretch *stretch, double *table)
{
    const size_t count = stretch->count;
    double squares = 0;

    stretch->table = table;
    if (stretch->kind == SERIES_RATES) {
        for (size_t x = 1; x <= count; x++)
            table[x] = (double)x * log((double)x);
        stretch->pooled_fit = log_likelihood(stretch, (size_t)stretch->total, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        squares += (stretch->scores[i] - stretch->mean) * (stretch->scores[i] - stretch->mean);
    const double variance = squares / (double)(count - 1);

    for (size_t length = 1; length < count; length++)
        table[length] = (double)count / ((double)length * (double)(count - length) * variance);
}

bool stretch_prepare(struct stretch *stretch, struct arena *arena, const double *values,
                     size_t count, enum series_kind kind)
{
    if (count / 2 < SHORTEST_PART)
        return false;
    double *scores = kind == SERIES_RATES ? arena_array(arena, count, sizeof *scores)
                                          : ranks_normal_scores(arena, values, count);

    *stretch = (struct stretch){ kind,
                                 count,
                                 scores,
                                 arena_array(arena, count + 1, sizeof *scores),
                                 .lowest = INFINITY,
                                 .highest = -INFINITY };
    for (size_t i = 0; i < count; i++) {
        if (kind == SERIES_RATES)
            scores[i] = values[i] != 0;
        stretch->total += scores[i];
        stretch->lowest = lower(stretch->lowest, scores[i]);
        stretch->highest = higher(stretch->highest, scores[i]);
    }
    stretch->mean = stretch->total / (double)count;
    if (stretch->lowest == stretch->highest)
        return false;
    prepare_table(stretch, arena_array(arena, count + 1, sizeof *scores));
    return true;
}

/* How far a part whose scores have this sum is from the rest. Convex in the sum. */
static inline double strength_of(const struct stretch *stretch, double sum, size_t length)
{
    if (stretch->kind == SERIES_AMOUNTS) {
        const double excess = sum - (double)length * stretch->mean;

        return excess * excess * stretch->table[length];
    }
    const double inside = log_likelihood(stretch, (uint32_t)sum, length);
    const double outside =
        log_likelihood(stretch, (uint32_t)(stretch->total - sum), stretch->count - length);

    return 2 * (inside + outside - stretch->pooled_fit);
}

/* On a tie, the part that was considered first stays. */
static inline void consider(const struct stretch *stretch, size_t start, size_t end, double penalty,
                            struct part *best)
{
    const double sum = stretch->sums[end] - stretch->sums[start];
    const double strength = strength_of(stretch, sum, end - start) - penalty;

    if (strength > best->strength + rounding_allowance)
        *best = (struct part){ .start = start, .end = end, .strength = strength };
}

/* Bounds on the sum of the scores of any episode of this length. */
static struct interval measure_range(const struct stretch *stretch, size_t length)
{
    struct interval range = { INFINITY, -INFINITY };

    for (size_t start = SHORTEST_PART; start + length + SHORTEST_PART <= stretch->count; start++) {
        const double sum = stretch->sums[start + length] - stretch->sums[start];

        range.low = lower(range.low, sum);
        range.high = higher(range.high, sum);
    }
    return range;
}

/* From bounds for episodes one run shorter: the extra run adds one score at most. */
static struct interval widen_range(const struct stretch *stretch, struct interval shorter,
                                   size_t length)
{
    struct interval range = { shorter.low + stretch->lowest, shorter.high + stretch->highest };

    /* Numbers of hits that cannot occur would lead outside the table. */
    if (stretch->kind == SERIES_RATES) {
        range.low = higher(range.low, stretch->total - (double)(stretch->count - length));
        range.high = lower(range.high, stretch->total);
    }
    return range;
}

/* Since strength is convex in the sum, it is greatest at one end of a range. */
static bool may_exceed(const struct stretch *stretch, struct interval range, size_t length,
                       double strength)
{
    return strength_of(stretch, range.low, length) > strength ||
           strength_of(stretch, range.high, length) > strength;
}

/* A bound that costs nothing rules out most lengths, and nearly all others fall by their range. */
static void consider_episodes(const struct stretch *stretch, struct part *best)
{
    const size_t last_end = stretch->count - SHORTEST_PART;
    const double penalty = log((double)stretch->count);
    struct interval range = { (SHORTEST_PART - 1) * stretch->lowest,
                              (SHORTEST_PART - 1) * stretch->highest };

    for (size_t length = SHORTEST_PART;
         length <= LONGEST_EPISODE && SHORTEST_PART + length <= last_end; length++) {
        range = widen_range(stretch, range, length);
        if (!may_exceed(stretch, range, length, best->strength + penalty))
            continue;
        range = measure_range(stretch, length);
        if (!may_exceed(stretch, range, length, best->strength + penalty))
            continue;
        for (size_t start = SHORTEST_PART; start + length <= last_end; start++)
            consider(stretch, start, start + length, penalty, best);
    }
}

/* The strongest part before any discount; an empty one if none is stronger than `least`. */
static struct part strongest_above(struct stretch *stretch, double least)
{
    struct part best = { .strength = least };
    double sum = 0;

    for (size_t i = 0; i < stretch->count; i++) {
        sum += stretch->scores[i];
        stretch->sums[i + 1] = sum;
    }
    for (size_t start = SHORTEST_PART; start + SHORTEST_PART <= stretch->count; start++)
        consider(stretch, start, stretch->count, 0, &best);
    consider_episodes(stretch, &best);
    return best;
}

/* Slow drift looks like a step, but leaves neighbouring runs alike once the step is taken out. */
static struct part discount_drift(const struct stretch *stretch, struct part part)
{
    const size_t length = part.end - part.start;
    const double sum = stretch->sums[part.end] - stretch->sums[part.start];
    const double mean_inside = sum / (double)length;
    const double mean_outside = (stretch->total - sum) / (double)(stretch->count - length);
    double squares = 0;
    double products = 0;
    double previous = 0;

    for (size_t i = 0; i < stretch->count; i++) {
        const bool is_inside = i >= part.start && i < part.end;
        const double residual = stretch->scores[i] - (is_inside ? mean_inside : mean_outside);

        squares += residual * residual;
        products += residual * previous;
        previous = residual;
    }
    /* A clean step leaves only rounding errors, which are all alike but are no drift. */
    if (squares > rounding_allowance && products > 0) {
        const double correlation = lower(products / squares, highest_correlation);

        part.strength *= (1 - correlation) / (1 + correlation);
    }
    part.is_rise = mean_inside > mean_outside;
    return part;
}

struct part stretch_strongest(struct stretch *stretch)
{
    return discount_drift(stretch, strongest_above(stretch, -INFINITY));
}

bool stretch_reaches(struct stretch *stretch, double strength)
{
    const double enough = strength - rounding_allowance;

    /* The discount only lowers a strength, so weaker parts need no look. */
    const struct part part = strongest_above(stretch, enough - 2 * rounding_allowance);

    return part.end > part.start && discount_drift(stretch, part).strength >= enough;
}

/*
 * Besag and Clifford's sequential test: an unchanged stretch is given up after a few shuffles.
 * If it shows no change, the result is empty but for its p.
 */
static struct change test_piece(const double *values, size_t from, size_t to, enum series_kind kind,
                                double alpha)
{
    const int64_t shuffles = llround(ENOUGH_RIVALS / alpha) - 1;
    struct arena scratch = { 0 };
    struct generator generator = { SEED };
    struct stretch stretch;
    const bool can_change = stretch_prepare(&stretch, &scratch, values + from, to - from, kind);
    const struct part part = can_change ? stretch_strongest(&stretch) : (struct part){ 0 };
    const bool is_strong = can_change && part.strength >= least_strength;
    int64_t rivals = 0;
    int64_t done = 0;

    for (; is_strong && done < shuffles && rivals < ENOUGH_RIVALS; done++) {
        generator_shuffle(&generator, stretch.scores, stretch.count);
        rivals += stretch_reaches(&stretch, part.strength);
    }
    arena_free(&scratch);
    if (done == 0 || rivals == ENOUGH_RIVALS)
        return (struct change){ .p = done > 0 ? (double)rivals / (double)done : 1 };
    return (struct change){ from,
                            to,
                            from + part.start,
                            from + part.end,
                            part.strength,
                            (double)(rivals + 1) / (double)(shuffles + 1),
                            part.is_rise };
}

struct search {
    struct arena *arena;
    const double *values;
    enum series_kind kind;
    double alpha;
    struct changes found;
};

/* Adds the changes within [from, to) by their starts, and gives the p of its first test. */
static double search_piece(struct search *search, size_t from, size_t to)
{
    const struct change change = test_piece(search->values, from, to, search->kind, search->alpha);

    if (change.start < change.end) {
        search_piece(search, from, change.start);
        *ARRAY_PUSH(search->arena, &search->found) = change;
        search_piece(search, change.start, change.end);
        search_piece(search, change.end, to);
    }
    return change.p;
}

struct changes changes_find(struct arena *arena, const double *values, size_t count,
                            enum series_kind kind, double alpha)
{
    struct search search = { arena, values, kind, alpha };

    search.found.first_p = count > 0 ? search_piece(&search, 0, count) : 1;
    return search.found;
}

double change_sharper_p(const struct change *change, const double *values, enum series_kind kind,
                        double alpha)
{
    return test_piece(values, change->from, change->to, kind, alpha).p;
}
