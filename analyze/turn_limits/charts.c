#include <math.h>

#include "analyze/turn_limits/diagnosis.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_RUNS_DRAWN = 240
};

static size_t index_of(const struct runs *series, const struct run *run)
{
    size_t index = 0;

    while (index + 1 < series->count && series->items[index] != run)
        index++;
    return index;
}

/* The newest runs, or those around the start of the marked ones. */
static struct runs runs_to_draw(const struct runs *series, const struct runs *marked)
{
    if (series->count <= MOST_RUNS_DRAWN)
        return *series;
    size_t from = series->count - MOST_RUNS_DRAWN;

    if (marked) {
        const size_t start = index_of(series, runs_first(marked));
        const size_t lead = start < MOST_RUNS_DRAWN / 2 ? start : MOST_RUNS_DRAWN / 2;

        from = start - lead < from ? start - lead : from;
    }
    return runs_slice(series, from, from + MOST_RUNS_DRAWN);
}

static const char *tooltip_of(struct arena *arena, const struct run *run)
{
    return arena_printf(arena, "%s: %s, %s", text_or(run->task, run->place.id),
                        phrase_count(arena, run->turns, "turn"), place_when(arena, &run->place));
}

/* A label where each day begins. Runs within one day, or without dates, are just numbered. */
static void label_days(struct arena *arena, struct chart *chart, const struct runs *drawn)
{
    const char *previous = NULL;

    for (size_t i = 0; i < drawn->count && drawn->items[i]->place.clock == CLOCK_DATED; i++) {
        const char *day = timestamp_month_day(arena, drawn->items[i]->place.time_ms, ZONE_LOCAL);

        if (!text_equal(day, previous))
            *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ (double)i + 1, day };
        previous = day;
    }
    if (chart->labels.count < 2)
        chart->labels.count = 0;
}

static void add_runs(struct arena *arena, struct chart *chart, const struct runs *drawn)
{
    struct chart_series *limit =
        chart_add_series(arena, chart, "Limit", MARK_DASHED_STEPS, TONE_MUTED);
    struct chart_series *under =
        chart_add_series(arena, chart, "Turns used", MARK_POINTS, TONE_PRIMARY);
    struct chart_series *hits =
        chart_add_series(arena, chart, "Hit the limit", MARK_POINTS, TONE_BAD);

    for (size_t i = 0; i < drawn->count; i++) {
        const struct run *run = drawn->items[i];
        const double x = (double)i + 1;

        /* The limit steps between two runs, so that each run stands clearly under its own. */
        if (is_known(run->limit))
            chart_add_point(arena, limit, x - 0.5,
                            is_known(run_known_limit(run)) ? (double)run->limit : NAN);
        if (is_known(run_known_limit(run)) && i + 1 == drawn->count)
            chart_add_point(arena, limit, x + 0.5, (double)run->limit);
        if (is_known(run->turns))
            chart_add_point(arena, run->hit == 1 ? hits : under, x, (double)run->turns)->tooltip =
                tooltip_of(arena, run);
    }
}

struct chart *chart_turns(const struct analysis *analysis, const struct run_group *group,
                          const struct runs *series, const struct runs *marked,
                          const char *mark_text)
{
    struct arena *arena = analysis->arena;
    const struct runs drawn = runs_to_draw(series, marked);
    const struct rate rate = runs_hit_rate(&drawn);
    struct chart *chart = arena_alloc(arena, sizeof *chart);

    chart->title =
        arena_printf(arena, "Turns per run against the limit: %s", run_group_name(analysis, group));
    chart->x_title = "Runs, in order";
    chart->description = arena_printf(arena, "Of %s in order, %s hit the limit.",
                                      phrase_count(arena, (int64_t)drawn.count, "run"),
                                      phrase_number(arena, rate.hits));
    add_runs(arena, chart, &drawn);
    label_days(arena, chart, &drawn);
    if (marked) {
        const size_t from = index_of(&drawn, runs_first(marked)) + 1;
        const size_t to = index_of(&drawn, runs_last(marked)) + 1;

        *ARRAY_PUSH(arena, &chart->highlights) =
            (struct chart_highlight){ (double)from - 0.5, (double)to + 0.5, mark_text, TONE_BAD };
        chart->description = arena_printf(arena, "%s Runs %zu to %zu are marked: %s.",
                                          chart->description, from, to, mark_text);
    }
    return chart;
}

static void add_shortfall_point(struct arena *arena, struct chart *chart,
                                const struct survival *needed, int64_t limit)
{
    const struct shortfall shortfall = shortfall_at(needed, limit);

    chart_add_point(arena, chart->series.items[0], (double)limit, shortfall.interval.high)->low =
        shortfall.interval.low;
    chart_add_point(arena, chart->series.items[1], (double)limit, shortfall.share)->tooltip =
        arena_printf(arena, "limit %" PRId64 ": %s", limit, phrase_percent(arena, shortfall.share));
}

static void mark_limit(struct arena *arena, struct chart *chart, const char *name, int64_t limit,
                       enum tone tone)
{
    *ARRAY_PUSH(arena, &chart->highlights) =
        (struct chart_highlight){ (double)limit, (double)limit,
                                  arena_printf(arena, "%s %" PRId64, name, limit), tone };
}

struct chart *chart_shortfall(const struct analysis *analysis, const struct run_group *group,
                              const struct advice *advice, int64_t current_limit)
{
    struct arena *arena = analysis->arena;
    const struct survival *needed = &advice->needed;
    struct chart *chart = arena_alloc(arena, sizeof *chart);

    chart->title = arena_printf(arena, "Runs that each limit would cut off: %s",
                                run_group_name(analysis, group));
    chart->description = advice_sentence(arena, advice);
    chart->x_title = "Turn limit";
    chart->unit = UNIT_SHARE;
    chart_add_series(arena, chart, "95% interval", MARK_BAND, TONE_PRIMARY);
    chart_add_series(arena, chart, "Estimate", MARK_STEPS, TONE_PRIMARY);
    if (needed->steps.count == 0 || needed->steps.items[0].length > 0)
        add_shortfall_point(arena, chart, needed, 0);
    for (size_t i = 0; i < needed->steps.count; i++)
        add_shortfall_point(arena, chart, needed, needed->steps.items[i].length);
    if (survival_at(needed, needed->longest).length != needed->longest || needed->steps.count == 0)
        add_shortfall_point(arena, chart, needed, needed->longest);
    /* A limit far beyond every run would squeeze the curve into a corner. */
    if (is_known(current_limit) && current_limit <= 3 * needed->longest)
        mark_limit(arena, chart, "now", current_limit, TONE_MUTED);
    if (is_known(advice->limit))
        mark_limit(arena, chart, advice->kind == ADVICE_FIRM ? "recommended" : "provisional",
                   advice->limit, TONE_GOOD);
    return chart;
}
