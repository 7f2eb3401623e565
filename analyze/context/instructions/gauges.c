#include "analyze/context/instructions/gauges.h"

#include "base/phrase.h"
#include "base/timestamp.h"

enum {
    DATE_LABELS = 5
};

const struct gauge_kind gauge_kinds[GAUGE_COUNT] = {
    [GAUGE_MAIN_LINES] = { "main_lines", "CLAUDE.md or AGENTS.md", "line", UNIT_COUNT },
    [GAUGE_STARTUP_TOKENS] = { "startup_tokens", "Instructions loaded at the start", "token",
                               UNIT_TOKENS },
    [GAUGE_WORKFLOW_LINES] = { "workflow_lines", "Workflow documents", "line", UNIT_COUNT },
};

int64_t gauge_target(const struct settings *settings, enum gauge gauge)
{
    const int64_t targets[GAUGE_COUNT] = {
        [GAUGE_MAIN_LINES] = settings->context.max_main_lines,
        [GAUGE_STARTUP_TOKENS] = settings->context.max_startup_tokens,
        [GAUGE_WORKFLOW_LINES] = settings->context.max_workflow_lines,
    };

    return targets[gauge];
}

bool gauge_is_over(const struct settings *settings, const struct snapshot *snapshot,
                   enum gauge gauge)
{
    return snapshot->gauges[gauge] > gauge_target(settings, gauge);
}

/* More than three digits would claim more than an estimate knows. */
static int64_t rounded(int64_t value)
{
    int64_t unit = 1;

    while (value / unit >= 1000)
        unit *= 10;
    return (value + unit / 2) / unit * unit;
}

const char *gauge_amount(struct arena *arena, enum gauge gauge, int64_t value)
{
    const char *noun = gauge_kinds[gauge].noun;

    if (gauge != GAUGE_STARTUP_TOKENS)
        return phrase_count(arena, value, noun);
    return arena_printf(arena, "about %s", phrase_count(arena, rounded(value), noun));
}

struct version_list gauge_top_growth(struct arena *arena, const struct instructions *instructions,
                                     enum gauge gauge, size_t most)
{
    struct version_list top = { 0 };

    for (size_t i = 0; i < instructions->versions.count; i++) {
        const struct instruction_version *version = &instructions->versions.items[i];
        size_t at = top.count;

        if (version->growth[gauge] <= 0)
            continue;
        *ARRAY_PUSH(arena, &top) = version;
        for (; at > 0 && top.items[at - 1]->growth[gauge] < version->growth[gauge]; at--)
            top.items[at] = top.items[at - 1];
        top.items[at] = version;
        top.count -= top.count > most;
    }
    return top;
}

static double day_of(int64_t time_ms)
{
    return (double)time_ms / (double)DAY_MS;
}

/* Rebased commits can be dated before their parents, and points must not go back in time. */
static void add_sizes(struct arena *arena, struct chart_series *series,
                      const struct instructions *instructions, enum gauge gauge)
{
    int64_t time_ms = UNKNOWN;

    for (size_t i = instructions->versions.count; i-- > 0;) {
        const struct instruction_version *version = &instructions->versions.items[i];

        if (version->growth[gauge] == 0)
            continue;
        time_ms = larger(time_ms, version->time_ms);
        chart_add_point(arena, series, day_of(time_ms), (double)version->gauges[gauge]);
    }
    chart_add_point(arena, series, day_of(larger(time_ms, instructions->latest_ms)),
                    (double)instructions->latest.gauges[gauge]);
}

static const char *date_of(struct arena *arena, double day)
{
    return timestamp_date(arena, (int64_t)(day * (double)DAY_MS), ZONE_LOCAL);
}

static void add_dates(struct arena *arena, struct chart *chart, double first_day, double last_day)
{
    const int64_t step = 1 + (int64_t)(last_day - first_day) / DATE_LABELS;

    for (int64_t days = 0; first_day + (double)days <= last_day; days += step) {
        const double day = first_day + (double)days;

        *ARRAY_PUSH(arena, &chart->labels) = (struct chart_label){ day, date_of(arena, day) };
    }
}

const struct chart *gauge_chart(const struct analysis *analysis,
                                const struct instructions *instructions, enum gauge gauge)
{
    struct arena *arena = analysis->arena;
    const struct gauge_kind *kind = &gauge_kinds[gauge];
    const int64_t target = gauge_target(analysis->settings, gauge);
    struct chart *chart = arena_alloc(arena, sizeof *chart);
    struct chart_series *sizes = chart_add_series(arena, chart, "size", MARK_STEPS, TONE_PRIMARY);

    add_sizes(arena, sizes, instructions, gauge);
    const struct chart_point first = sizes->points.items[0];
    const struct chart_point last = sizes->points.items[sizes->points.count - 1];

    if (sizes->points.count < 3 || last.x <= first.x)
        return NULL;
    struct chart_series *limit =
        chart_add_series(arena, chart, "target", MARK_DASHED_STEPS, TONE_MUTED);

    chart_add_point(arena, limit, first.x, (double)target);
    chart_add_point(arena, limit, last.x, (double)target);
    add_dates(arena, chart, first.x, last.x);
    chart->kind = CHART_PLOT;
    chart->unit = kind->unit;
    chart->title = arena_printf(arena, "%s, in %s%ss", kind->label,
                                gauge == GAUGE_STARTUP_TOKENS ? "estimated " : "", kind->noun);
    chart->description =
        arena_printf(arena, "From %s on %s to %s on %s. The target is %s.",
                     gauge_amount(arena, gauge, (int64_t)first.y), date_of(arena, first.x),
                     gauge_amount(arena, gauge, (int64_t)last.y), date_of(arena, last.x),
                     phrase_number(arena, target));
    return chart;
}
