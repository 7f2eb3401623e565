#include "analyze/figures.h"

#include <math.h>

#include "base/phrase.h"
#include "base/timestamp.h"

enum {
    MOST_FIGURES = 5,
    LEAST_COUNT_FOR_TONE = 5 /* with fewer on either side, a change is shown but not judged */
};

/* From since up to until. UNKNOWN leaves an end open. */
struct period {
    int64_t since_ms;
    int64_t until_ms;
    bool needs_dates; /* an mtime is good enough to fall in a window, but not to compare by */
};

struct figure *figures_add(struct arena *arena, struct figures *figures,
                           const struct figure_kind *kind)
{
    struct figure *figure = arena_alloc(arena, sizeof *figure);

    figure->kind = kind;
    *ARRAY_PUSH(arena, figures) = figure;
    return figure;
}

void figure_count_many(struct arena *arena, struct figure *figure, struct figure_sample sample)
{
    *ARRAY_PUSH(arena, &figure->samples) = sample;
}

void figure_count(struct arena *arena, struct figure *figure, const struct place *place,
                  double amount)
{
    figure_count_many(
        arena, figure,
        (struct figure_sample){ place->time_ms, place->clock == CLOCK_DATED, amount, 1 });
}

static struct figure_sample total_in(const struct figure *figure, struct period period)
{
    struct figure_sample total = { .time_ms = UNKNOWN };

    for (size_t i = 0; i < figure->samples.count; i++) {
        const struct figure_sample *sample = &figure->samples.items[i];

        if (timestamp_within(sample->time_ms, period.since_ms, period.until_ms) &&
            (sample->is_dated || !period.needs_dates)) {
            total.amount += sample->amount;
            total.count += sample->count;
            total.time_ms = larger(total.time_ms, sample->time_ms);
        }
    }
    return total;
}

static double value_of(const struct figure *figure, struct figure_sample total)
{
    return figure->kind->unit == UNIT_SHARE ? total.amount / (double)total.count : total.amount;
}

static const char *with_counts(struct arena *arena, const struct figure *figure,
                               struct figure_sample total)
{
    if (figure->kind->unit == UNIT_SHARE && figure->kind->noun)
        return phrase_of(arena, (int64_t)total.amount, total.count);
    return unit_format(arena, figure->kind->unit, value_of(figure, total));
}

enum tone direction_tone(enum direction direction, double before, double after)
{
    if (direction == NEITHER_IS_BETTER || before == after || isnan(before) || isnan(after))
        return TONE_PLAIN;
    return (after > before) == (direction == HIGHER_IS_BETTER) ? TONE_GOOD : TONE_BAD;
}

static enum tone judge_change(const struct figure *figure, struct figure_sample before,
                              struct figure_sample after)
{
    if (before.count < LEAST_COUNT_FOR_TONE || after.count < LEAST_COUNT_FOR_TONE)
        return TONE_PLAIN;
    return direction_tone(figure->kind->direction, value_of(figure, before),
                          value_of(figure, after));
}

static void compare_with_window_before(struct arena *arena, const struct figure *figure,
                                       struct period window, struct key_figure *shown)
{
    const int64_t length_ms = window.until_ms - window.since_ms;
    const struct figure_sample before =
        total_in(figure, (struct period){ window.since_ms - length_ms, window.since_ms, true });

    if (before.count == 0)
        return;
    shown->comparison =
        arena_printf(arena, "%s in the %s before", with_counts(arena, figure, before),
                     phrase_duration(arena, length_ms));
    shown->tone = judge_change(figure, before, total_in(figure, window));
}

/* Without a window: the newest week, month or quarter that has another to compare with. */
static void compare_newest_periods(struct arena *arena, const struct figure *figure,
                                   int64_t until_ms, struct key_figure *shown)
{
    static const struct {
        const char *name;
        int64_t days;
    } spans[] = { { "Week", 7 }, { "Month", 30 }, { "Quarter", 90 } };
    const int64_t newest_ms = total_in(figure, (struct period){ UNKNOWN, until_ms, true }).time_ms;

    for (size_t i = 0; is_known(newest_ms) && i < COUNT_OF(spans); i++) {
        const int64_t length_ms = spans[i].days * DAY_MS;
        const int64_t start_ms = newest_ms + 1 - length_ms;
        const struct figure_sample last =
            total_in(figure, (struct period){ start_ms, newest_ms + 1, true });
        const struct figure_sample before =
            total_in(figure, (struct period){ start_ms - length_ms, start_ms, true });

        if (before.count > 0) {
            shown->comparison =
                arena_printf(arena, "%s to %s: %s, after %s", spans[i].name,
                             timestamp_month_day(arena, newest_ms, ZONE_LOCAL),
                             with_counts(arena, figure, last), with_counts(arena, figure, before));
            shown->tone = judge_change(figure, before, last);
            return;
        }
    }
}

static void publish(const struct figure *figure, const struct settings *settings,
                    struct results *results)
{
    struct arena *arena = &results->arena;
    const struct figure_kind *kind = figure->kind;
    struct period window = { settings->since_ms, settings->until_ms };
    const struct figure_sample total = total_in(figure, window);

    if (total.count == 0)
        return;
    struct key_figure *shown = ARRAY_PUSH(arena, &results->figures);

    shown->label = kind->label;
    shown->value = unit_format(arena, kind->unit, value_of(figure, total));
    if (kind->noun && kind->unit == UNIT_SHARE)
        shown->detail = arena_printf(arena, "%s of %s", phrase_number(arena, (int64_t)total.amount),
                                     phrase_count(arena, total.count, kind->noun));
    else if (kind->noun)
        shown->detail = arena_printf(arena, "in %s", phrase_count(arena, total.count, kind->noun));
    if (is_known(window.since_ms)) {
        window.until_ms = known_or(window.until_ms, larger(settings->now_ms, total.time_ms + 1));
        compare_with_window_before(arena, figure, window, shown);
    } else {
        compare_newest_periods(arena, figure, window.until_ms, shown);
    }
}

static int by_rank(const void *a, const void *b)
{
    return (*(struct figure *const *)a)->kind->rank - (*(struct figure *const *)b)->kind->rank;
}

void figures_publish(struct figures *figures, const struct settings *settings,
                     struct results *results)
{
    ARRAY_SORT(figures, by_rank);
    for (size_t i = 0; i < figures->count && results->figures.count < MOST_FIGURES; i++)
        publish(figures->items[i], settings, results);
}
