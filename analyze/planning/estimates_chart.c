/* Estimate against actual, as a bar for each task. */
#include "analyze/planning/planning.h"
#include "base/phrase.h"
#include "base/timestamp.h"

enum {
    MOST_BARS = 12
};

static void add_part(struct arena *arena, struct chart_series *series, double x, double ms)
{
    if (ms > 0)
        chart_add_point(arena, series, x, ms);
}

void planning_chart_estimates(struct planning *planning, const struct planned_tasks *tasks)
{
    struct arena *arena = planning->arena;

    if (tasks->count < 2)
        return;
    struct chart *chart = section_add_chart(
        arena, planning->section, CHART_BARS,
        tasks->count > MOST_BARS
            ? arena_printf(arena, "Time taken against the estimate: the %d highest ratios",
                           MOST_BARS)
            : "Time taken against the estimate");
    struct chart_series *within =
        chart_add_series(arena, chart, "Within the estimate", MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *over =
        chart_add_series(arena, chart, "Over it", MARK_COLUMNS, TONE_WARNING);
    struct chart_series *unused =
        chart_add_series(arena, chart, "Estimated, not needed", MARK_COLUMNS, TONE_MUTED);

    chart->unit = UNIT_DURATION_MS;
    chart->description =
        arena_printf(arena, "%s has the highest ratio: it took %s its estimate.",
                     planning_name(planning, tasks->items[0]),
                     planning_factor(arena, task_percent_of_estimate(tasks->items[0])));
    for (size_t i = 0; i < tasks->count && i < MOST_BARS; i++) {
        const struct planned_task *task = tasks->items[i];
        const double estimate_ms = (double)task->size.minutes * (double)MINUTE_MS;
        const double actual_ms = (double)task->actual_ms;
        const char *times = arena_printf(arena, "%s of %s", phrase_duration(arena, task->actual_ms),
                                         planning_minutes(arena, task->size.minutes));
        const double x = chart_add_bar(arena, chart, planning_name(planning, task), times);

        add_part(arena, within, x, actual_ms < estimate_ms ? actual_ms : estimate_ms);
        add_part(arena, over, x, actual_ms - estimate_ms);
        add_part(arena, unused, x, estimate_ms - actual_ms);
    }
}
