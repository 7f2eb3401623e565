#include "analyze/turn_limits/inferred.h"

static bool goes_past(const struct run *run, int64_t limit)
{
    return run->is_exact && run->turns > limit;
}

static void set_limit(struct run *run, int64_t limit, enum limit_basis basis)
{
    run->limit = limit;
    run->limit_basis = basis;
}

/*
 * The runs between two stopped ones. Each limit is taken to hold until a run goes past it; for
 * what is left, all that is known is the most that a run took.
 */
static void fill_gap(const struct runs *gap, int64_t limit_before, int64_t limit_after)
{
    size_t from = 0;
    size_t to = gap->count;
    int64_t most_turns = UNKNOWN;

    while (is_known(limit_after) && to > 0 && !goes_past(gap->items[to - 1], limit_after))
        set_limit(gap->items[--to], limit_after, LIMIT_INFERRED);
    while (is_known(limit_before) && from < to && !goes_past(gap->items[from], limit_before))
        set_limit(gap->items[from++], limit_before, LIMIT_INFERRED);
    for (size_t i = from; i < to; i++)
        most_turns = larger(most_turns, gap->items[i]->is_exact ? gap->items[i]->turns : UNKNOWN);
    for (size_t i = from; i < to; i++)
        set_limit(gap->items[i], most_turns, LIMIT_FLOOR);
}

static int64_t limit_shown_by(const struct run *run)
{
    if (!run_was_stopped(run))
        return UNKNOWN;
    return known_or(run->limit, run->is_exact ? run->turns : UNKNOWN);
}

/* Runs from before a setting existed, if any went past it, had at least what they took. */
static void fill_before_setting(const struct runs *series)
{
    size_t count = 0;

    while (count < series->count && !is_known(series->items[count]->limit))
        count++;
    if (count == series->count || series->items[count]->limit_basis != LIMIT_CONFIGURED)
        return;
    const struct runs earlier = runs_slice(series, 0, count);

    for (size_t i = 0; i < count; i++) {
        if (goes_past(earlier.items[i], series->items[count]->limit)) {
            fill_gap(&earlier, UNKNOWN, UNKNOWN);
            return;
        }
    }
}

static void infer_from_stops(const struct runs *series)
{
    int64_t limit_before = UNKNOWN;
    size_t gap_start = 0;

    for (size_t i = 0; i < series->count; i++) {
        struct run *run = series->items[i];
        const int64_t limit = limit_shown_by(run);
        const struct runs gap = runs_slice(series, gap_start, i);

        if (!is_known(limit))
            continue;
        if (!is_known(run->limit))
            set_limit(run, limit, LIMIT_INFERRED);
        fill_gap(&gap, limit_before, limit);
        limit_before = limit;
        gap_start = i + 1;
    }
    const struct runs rest = runs_slice(series, gap_start, series->count);

    if (is_known(limit_before))
        fill_gap(&rest, limit_before, UNKNOWN);
}

void infer_limits(const struct runs *series)
{
    for (size_t i = 0; i < series->count; i++) {
        if (is_known(series->items[i]->limit) && !run_was_stopped(series->items[i])) {
            fill_before_setting(series);
            return;
        }
    }
    infer_from_stops(series);
}
