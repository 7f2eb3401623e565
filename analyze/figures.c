#include "analyze/figures.h"

#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_FIGURES = 5,
    LEAST_COUNT = 5 /* for a rate, and on either side of a change that is judged */
};

/* From since up to until. UNKNOWN leaves an end open. */
struct period {
    int64_t since_ms;
    int64_t until_ms;
    bool needs_dates; /* an mtime is good enough to fall in a window, but not to compare by */
};

/* A week, month or quarter that ends with the newest fact. */
struct stretch {
    const char *name;
    int64_t length_ms;
    int64_t newest_ms;
};

/* A figure that is shown. */
struct tile {
    const struct figure *figure;
    struct key_figure shown;
    int64_t newest_ms; /* of its dated facts, while it waits for a stretch; else UNKNOWN */
};

struct tiles {
    struct tile items[MOST_FIGURES];
    size_t count;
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

/* One case in one is not "100%". */
static bool is_enough(const struct figure *figure, struct figure_sample total)
{
    return total.count >= (figure->kind->unit == UNIT_SHARE ? LEAST_COUNT : 1);
}

static const char *value_text(struct arena *arena, const struct figure *figure,
                              struct figure_sample total)
{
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
    if (before.count < LEAST_COUNT || after.count < LEAST_COUNT)
        return TONE_PLAIN;
    return direction_tone(figure->kind->direction, value_of(figure, before),
                          value_of(figure, after));
}

/* "up from 38%", or NULL if the reader would see no change. */
static const char *describe_change(struct arena *arena, const struct figure *figure,
                                   struct figure_sample before, struct figure_sample after)
{
    const double old_value = value_of(figure, before);
    const double new_value = value_of(figure, after);
    const char *old_text = value_text(arena, figure, before);

    if (old_value == new_value || text_equal(old_text, value_text(arena, figure, after)))
        return NULL;
    return arena_printf(arena, "%s from %s", new_value > old_value ? "up" : "down", old_text);
}

static void compare_with_window_before(struct arena *arena, struct tile *tile, struct period window)
{
    const int64_t length_ms = window.until_ms - window.since_ms;
    const struct figure_sample after = total_in(tile->figure, window);
    const struct figure_sample before = total_in(
        tile->figure, (struct period){ window.since_ms - length_ms, window.since_ms, true });

    if (!is_enough(tile->figure, before) || !is_enough(tile->figure, after))
        return;
    const char *change = describe_change(arena, tile->figure, before, after);

    tile->shown.comparison =
        arena_printf(arena, "%s in the %s before", phrase_capitalised(arena, text_or(change, "as")),
                     phrase_duration(arena, length_ms));
    tile->shown.tone = change ? judge_change(tile->figure, before, after) : TONE_PLAIN;
}

/* The stretch itself for 0 steps back, and the one before it for 1. */
static struct figure_sample total_back(const struct tile *tile, struct stretch stretch,
                                       int64_t steps)
{
    const int64_t until_ms = stretch.newest_ms + 1 - steps * stretch.length_ms;

    return total_in(tile->figure, (struct period){ until_ms - stretch.length_ms, until_ms, true });
}

static bool has_both(const struct tile *tile, struct stretch stretch)
{
    return is_enough(tile->figure, total_back(tile, stretch, 0)) &&
           is_enough(tile->figure, total_back(tile, stretch, 1));
}

/* A sum whose records begin within the earlier stretch seems to rise, so a week is fairer to it. */
static bool can_compare(const struct tile *tile, struct stretch stretch)
{
    if (!is_known(tile->newest_ms) || !has_both(tile, stretch))
        return false;
    const struct stretch week = { NULL, 7 * DAY_MS, stretch.newest_ms };
    const struct period earlier = { UNKNOWN, stretch.newest_ms + 1 - 2 * stretch.length_ms, true };

    if (tile->figure->kind->unit == UNIT_SHARE || stretch.length_ms == week.length_ms)
        return true;
    return total_in(tile->figure, earlier).count > 0 || !has_both(tile, week);
}

static void compare_over(struct arena *arena, struct tile *tile, struct stretch stretch)
{
    const struct figure_sample last = total_back(tile, stretch, 0);
    const struct figure_sample before = total_back(tile, stretch, 1);
    const char *change = describe_change(arena, tile->figure, before, last);

    tile->shown.comparison = arena_printf(arena, "%s in the %s to %s, %s the %s before",
                                          value_text(arena, tile->figure, last), stretch.name,
                                          timestamp_month_day(arena, stretch.newest_ms, ZONE_LOCAL),
                                          text_or(change, "as in"), stretch.name);
    tile->shown.tone = change ? judge_change(tile->figure, before, last) : TONE_PLAIN;
    tile->newest_ms = UNKNOWN;
}

/* The shortest of those that suit the most figures. It has no name if none suits any. */
static struct stretch best_stretch(const struct tiles *tiles, int64_t newest_ms)
{
    const struct stretch choices[] = {
        { "week", 7 * DAY_MS, newest_ms },
        { "month", 30 * DAY_MS, newest_ms },
        { "quarter", 90 * DAY_MS, newest_ms },
    };
    struct stretch best = { 0 };
    size_t most = 0;

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        size_t suited = 0;

        for (size_t j = 0; j < tiles->count; j++)
            suited += can_compare(&tiles->items[j], choices[i]);
        if (suited > most) {
            most = suited;
            best = choices[i];
        }
    }
    return best;
}

static int64_t newest_waiting(const struct tiles *tiles)
{
    int64_t newest_ms = UNKNOWN;

    for (size_t i = 0; i < tiles->count; i++)
        newest_ms = larger(newest_ms, tiles->items[i].newest_ms);
    return newest_ms;
}

/* Without a window: one stretch for all the figures that it suits, then another for the rest. */
static void compare_newest_periods(struct arena *arena, struct tiles *tiles)
{
    while (is_known(newest_waiting(tiles))) {
        const int64_t newest_ms = newest_waiting(tiles);
        const struct stretch stretch = best_stretch(tiles, newest_ms);

        for (size_t i = 0; i < tiles->count; i++) {
            struct tile *tile = &tiles->items[i];

            if (stretch.name && can_compare(tile, stretch))
                compare_over(arena, tile, stretch);
            else if (!stretch.name && tile->newest_ms == newest_ms)
                tile->newest_ms = UNKNOWN;
        }
    }
}

static struct key_figure describe(struct arena *arena, const struct figure *figure,
                                  struct figure_sample total)
{
    const struct figure_kind *kind = figure->kind;
    struct key_figure shown = { kind->label, value_text(arena, figure, total) };

    if (!is_enough(figure, total))
        shown.value = phrase_of(arena, (int64_t)total.amount, total.count);
    else if (kind->noun && kind->unit == UNIT_SHARE)
        shown.detail = arena_printf(arena, "%s of %s", phrase_number(arena, (int64_t)total.amount),
                                    phrase_count(arena, total.count, kind->noun));
    else if (kind->noun)
        shown.detail = arena_printf(arena, "in %s", phrase_count(arena, total.count, kind->noun));
    return shown;
}

static void add_tile(struct arena *arena, struct tiles *tiles, const struct figure *figure,
                     const struct settings *settings)
{
    struct period window = { settings->since_ms, settings->until_ms };
    const struct figure_sample total = total_in(figure, window);

    if (total.count == 0 || (!figure->kind->noun && !is_enough(figure, total)))
        return;
    struct tile *tile = &tiles->items[tiles->count++];

    *tile = (struct tile){ figure, describe(arena, figure, total), UNKNOWN };
    if (is_known(window.since_ms)) {
        window.until_ms = known_or(window.until_ms, larger(settings->now_ms, total.time_ms + 1));
        compare_with_window_before(arena, tile, window);
    } else {
        window.needs_dates = true;
        tile->newest_ms = total_in(figure, window).time_ms;
    }
}

static int by_rank(const void *a, const void *b)
{
    return (*(struct figure *const *)a)->kind->rank - (*(struct figure *const *)b)->kind->rank;
}

void figures_publish(struct figures *figures, const struct settings *settings,
                     struct results *results)
{
    struct arena *arena = &results->arena;
    struct tiles tiles = { 0 };

    ARRAY_SORT(figures, by_rank);
    for (size_t i = 0; i < figures->count && results->figures.count + tiles.count < MOST_FIGURES;
         i++)
        add_tile(arena, &tiles, figures->items[i], settings);
    compare_newest_periods(arena, &tiles);
    for (size_t i = 0; i < tiles.count; i++)
        *ARRAY_PUSH(arena, &results->figures) = tiles.items[i].shown;
}
