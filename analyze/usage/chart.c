/* Cost over time, stacked by who started the work. */
#include "analyze/usage/usage.h"
#include "base/phrase.h"
#include "base/text.h"
#include "base/timestamp.h"

enum {
    MOST_DAILY_COLUMNS = 92,
    MOST_LABELS = 400,
    DAYS_PER_WEEK = 7,
    DAYS_PER_YEAR = 365,
    A_MONDAY = -25567 /* 1900-01-01, before any time that can be stored */
};

/* Days count from 1970-01-01. They are local dates already, so they are written out as UTC. */
struct plot {
    struct arena *arena;
    struct chart *chart;
    struct group *const *days; /* those with a date */
    size_t count;
    int64_t first_day; /* of the first column */
    int64_t days_each;
    bool needs_years;
};

static int64_t day_at(const struct plot *plot, size_t index)
{
    return timestamp_parse(plot->days[index]->name, ZONE_UTC) / DAY_MS;
}

static int64_t column_at(const struct plot *plot, size_t index)
{
    return (day_at(plot, index) - plot->first_day) / plot->days_each;
}

static const char *name_column(const struct plot *plot, int64_t column)
{
    const int64_t time_ms = (plot->first_day + column * plot->days_each) * DAY_MS;

    return plot->needs_years ? timestamp_date(plot->arena, time_ms, ZONE_UTC)
                             : timestamp_month_day(plot->arena, time_ms, ZONE_UTC);
}

/* NAN where it is not known. */
static double height_of(const struct plot *plot, const struct spend *spend)
{
    if (plot->chart->unit == UNIT_DOLLARS)
        return spend_usd(spend);
    return is_known(spend_tokens(spend)) ? (double)spend_tokens(spend) : NAN;
}

static const char *describe_height(const struct plot *plot, const struct spend *spend)
{
    if (plot->chart->unit == UNIT_DOLLARS)
        return text_or(spend_describe_cost(plot->arena, spend, phrase_dollars), UNRECORDED_NAME);
    return arena_printf(plot->arena, "%s%s tokens", spend->lacks_output ? "at least " : "",
                        phrase_magnitude(plot->arena, spend_tokens(spend)));
}

static void add_series(const struct plot *plot, enum origin origin)
{
    static const enum tone tones[ORIGIN_COUNT] = { TONE_PRIMARY, TONE_TERTIARY, TONE_SECONDARY,
                                                   TONE_MUTED };
    struct arena *arena = plot->arena;
    const char *name = text_or(origin_names[origin], "origin " UNRECORDED_NAME);
    struct chart_series *series =
        chart_add_series(arena, plot->chart, name, MARK_COLUMNS, tones[origin]);

    for (size_t i = 0; i < plot->count;) {
        const int64_t column = column_at(plot, i);
        struct spend spend = NO_SPEND;

        for (; i < plot->count && column_at(plot, i) == column; i++)
            spend_add(&spend, &plot->days[i]->by_origin[origin]);
        if (!isnan(height_of(plot, &spend)))
            chart_add_point(arena, series, (double)column, height_of(plot, &spend))->tooltip =
                arena_printf(arena, "%s%s, %s: %s", plot->days_each > 1 ? "Week of " : "",
                             name_column(plot, column), name, describe_height(plot, &spend));
    }
}

static void add_text(const struct plot *plot)
{
    struct chart *chart = plot->chart;
    const int64_t last = column_at(plot, plot->count - 1);
    const struct group *peak = plot->days[0];

    for (int64_t column = 0; column <= last; column += 1 + last / MOST_LABELS)
        *ARRAY_PUSH(plot->arena, &chart->labels) =
            (struct chart_label){ (double)column, name_column(plot, column) };
    for (size_t i = 1; i < plot->count; i++) {
        if (height_of(plot, &plot->days[i]->all) > fmax(height_of(plot, &peak->all), 0))
            peak = plot->days[i];
    }
    chart->title =
        arena_printf(plot->arena, "%s by %s", chart->unit == UNIT_DOLLARS ? "Cost" : "Tokens",
                     plot->days_each > 1 ? "week" : "day");
    chart->description =
        arena_printf(plot->arena, "%s from %s to %s. The highest day is %s, with %s.", chart->title,
                     plot->days[0]->name, plot->days[plot->count - 1]->name, peak->name,
                     describe_height(plot, &peak->all));
}

void usage_add_chart(struct usage *usage)
{
    const struct groups *days = &usage->splits[BY_DAY];
    /* What has no day sorts before the first. */
    const size_t undated = days->count > 0 && !days->items[0]->name;

    if (days->count == undated)
        return;
    struct plot plot = { usage->arena,
                         section_add_chart(usage->arena, &usage->section, CHART_PLOT, NULL),
                         days->items + undated, days->count - undated };
    const int64_t span = day_at(&plot, plot.count - 1) - day_at(&plot, 0) + 1;

    plot.days_each = span > MOST_DAILY_COLUMNS ? DAYS_PER_WEEK : 1;
    plot.first_day = day_at(&plot, 0) - (day_at(&plot, 0) - A_MONDAY) % plot.days_each;
    plot.needs_years = span > DAYS_PER_YEAR;
    plot.chart->unit = isnan(usage->total.all.nanodollars) ? UNIT_TOKENS : UNIT_DOLLARS;
    add_text(&plot);
    for (enum origin origin = 0; origin < ORIGIN_COUNT; origin++)
        add_series(&plot, origin);
    if (undated && !isnan(height_of(&plot, &days->items[0]->all)))
        section_add_paragraph(usage->arena, &usage->section,
                              arena_printf(usage->arena,
                                           "The chart leaves out %s with no recorded date.",
                                           describe_height(&plot, &days->items[0]->all)));
}
