#include "analyze/figures.h"

#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_FIGURES = 5,
    MOST_OF_A_PROJECT = 3,
    LEAST_CASES = 5 /* behind a rate or a count, and on either side of any comparison */
};

#define WEEK_MS (7 * DAY_MS)

/* From since up to until. UNKNOWN leaves an end open. */
struct period {
    int64_t since_ms;
    int64_t until_ms;
    bool needs_dates; /* an mtime is good enough to fall in a window, but not to compare by */
};

/* A period that is compared with the equally long one before it. */
struct stretch {
    const char *name; /* NULL for the window of --since */
    int64_t length_ms;
    int64_t until_ms;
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
    *ARRAY_PUSH(arena, &figure->samples) =
        (struct figure_sample){ place->time_ms, place->clock == CLOCK_DATED, amount, 1,
                                place->project };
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

/* The stretch itself for 0 steps back, and the one before it for 1. */
static struct figure_sample total_back(const struct figure *figure, struct stretch stretch,
                                       int64_t steps)
{
    const int64_t until_ms = stretch.until_ms - steps * stretch.length_ms;
    const bool is_window = !stretch.name && steps == 0;

    return total_in(figure, (struct period){ until_ms - stretch.length_ms, until_ms, !is_window });
}

static double value_of(const struct figure *figure, struct figure_sample total)
{
    return figure->kind->unit == UNIT_SHARE ? total.amount / (double)total.count : total.amount;
}

/* A sum whose records begin within the earlier month or quarter would seem to rise. */
static bool can_compare(const struct figure *figure, struct stretch stretch)
{
    const struct period earlier = { UNKNOWN, stretch.until_ms - 2 * stretch.length_ms, true };
    const bool is_long_sum =
        figure->kind->unit != UNIT_SHARE && stretch.name && stretch.length_ms > WEEK_MS;

    return total_back(figure, stretch, 0).count >= LEAST_CASES &&
           total_back(figure, stretch, 1).count >= LEAST_CASES &&
           (!is_long_sum || total_in(figure, earlier).count > 0);
}

static void compare(struct arena *arena, struct key_figure *shown, const struct figure *figure,
                    struct stretch stretch)
{
    const double after = value_of(figure, total_back(figure, stretch, 0));
    const double before = value_of(figure, total_back(figure, stretch, 1));
    const char *new_text = unit_format(arena, figure->kind->unit, after);
    const char *old_text = unit_format(arena, figure->kind->unit, before);
    const char *change = "the same as";

    if (!text_equal(old_text, new_text)) {
        const enum direction gain = after > before ? HIGHER_IS_BETTER : LOWER_IS_BETTER;

        change = arena_printf(arena, "%s from %s", after > before ? "up" : "down", old_text);
        if (figure->kind->direction != NEITHER_IS_BETTER && !isnan(after - before))
            shown->tone = figure->kind->direction == gain ? TONE_GOOD : TONE_BAD;
    }
    if (stretch.name)
        shown->comparison = arena_printf(
            arena, "%s in the %s to %s, %s the %s before", new_text, stretch.name,
            timestamp_month_day(arena, stretch.until_ms - 1, ZONE_LOCAL), change, stretch.name);
    else
        shown->comparison =
            arena_printf(arena, "%s in the %s before", phrase_capitalised(arena, change),
                         phrase_duration(arena, stretch.length_ms));
}

/* The window, or else the shortest stretch up to the newest fact that suits most figures. */
static struct stretch choose_stretch(const struct figures *figures, const struct settings *settings)
{
    const struct period dated = { settings->since_ms, settings->until_ms, true };
    int64_t end_ms = 0;

    for (size_t i = 0; i < figures->count; i++)
        end_ms = larger(end_ms, total_in(figures->items[i], dated).time_ms + 1);
    if (is_known(settings->since_ms)) {
        end_ms = known_or(settings->until_ms, larger(settings->now_ms, end_ms));
        return (struct stretch){ NULL, end_ms - settings->since_ms, end_ms };
    }
    const struct stretch choices[] = {
        { "week", WEEK_MS, end_ms },
        { "month", 30 * DAY_MS, end_ms },
        { "quarter", 90 * DAY_MS, end_ms },
    };
    size_t suited[COUNT_OF(choices)] = { 0 };
    size_t best = 0;

    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        for (size_t j = 0; j < figures->count; j++)
            suited[i] += can_compare(figures->items[j], choices[i]);
        best = suited[i] > suited[best] ? i : best;
    }
    return choices[best];
}

static const char *detail_of(struct arena *arena, const struct figure_kind *kind,
                             struct figure_sample total)
{
    if (!kind->noun)
        return NULL;
    const char *cases = phrase_count(arena, total.count, kind->noun);

    if (kind->unit != UNIT_SHARE)
        return arena_printf(arena, "in %s", cases);
    return arena_printf(arena, "%s of %s", phrase_number(arena, (int64_t)total.amount), cases);
}

static int by_rank(const void *a, const void *b)
{
    return (*(struct figure *const *)a)->kind->rank - (*(struct figure *const *)b)->kind->rank;
}

/* One case in one is not "100%", but money and time are what they are. */
static struct key_figures describe(struct arena *arena, struct figures *figures,
                                   const struct settings *settings, size_t most)
{
    const struct period window = { settings->since_ms, settings->until_ms };
    struct figures chosen = { 0 };
    struct key_figures shown = { 0 };

    ARRAY_SORT(figures, by_rank);
    for (size_t i = 0; i < figures->count && chosen.count < most; i++) {
        const struct figure_kind *kind = figures->items[i]->kind;
        const struct figure_sample total = total_in(figures->items[i], window);

        if (total.count < (kind->unit == UNIT_SHARE || kind->unit == UNIT_COUNT ? LEAST_CASES : 1))
            continue;
        *ARRAY_PUSH(arena, &chosen) = figures->items[i];
        *ARRAY_PUSH(arena, &shown) =
            (struct key_figure){ kind->label,
                                 unit_format(arena, kind->unit, value_of(figures->items[i], total)),
                                 detail_of(arena, kind, total) };
    }
    const struct stretch stretch = choose_stretch(&chosen, settings);

    for (size_t i = 0; i < chosen.count; i++) {
        if (can_compare(chosen.items[i], stretch))
            compare(arena, &shown.items[i], chosen.items[i], stretch);
    }
    return shown;
}

struct key_figures figures_of_project(struct arena *arena, const struct figures *figures,
                                      const struct settings *settings, const char *project)
{
    struct figures own = { 0 };

    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *all = figures->items[i];
        struct figure *figure = figures_add(arena, &own, all->kind);

        for (size_t j = 0; j < all->samples.count; j++) {
            if (text_equal(all->samples.items[j].project, project))
                figure_count_many(arena, figure, all->samples.items[j]);
        }
    }
    struct key_figures shown = describe(arena, &own, settings, MOST_OF_A_PROJECT);

    shown.project = text_or(project, "All projects");
    return shown;
}

void figures_publish(struct figures *figures, const struct settings *settings,
                     struct results *results)
{
    results->figures = describe(&results->arena, figures, settings, MOST_FIGURES);
}
