/* Cost over time, stacked by who started the work. */
#include <math.h>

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
struct column {
    int64_t first_day;
    struct group sum;
};

struct columns {
    struct column *items;
    size_t count;
    size_t capacity;
    int64_t days_each;
    bool needs_years;
    enum unit unit;
};

static int64_t day_number(const struct group *day)
{
    const int64_t time_ms = timestamp_parse(day->name, ZONE_UTC);

    return is_known(time_ms) ? time_ms / DAY_MS : UNKNOWN;
}

static int64_t days_spanned(const struct groups *days)
{
    int64_t first = UNKNOWN;
    int64_t last = UNKNOWN;

    for (size_t i = 0; i < days->count; i++) {
        first = smaller_known(first, day_number(days->items[i]));
        last = larger(last, day_number(days->items[i]));
    }
    return is_known(first) ? last - first + 1 : 0;
}

static struct columns gather_columns(struct arena *arena, const struct usage *usage)
{
    const int64_t span = days_spanned(&usage->days);
    struct columns columns = {
        .days_each = span > MOST_DAILY_COLUMNS ? DAYS_PER_WEEK : 1,
        .needs_years = span > DAYS_PER_YEAR,
        .unit = spend_is_priced(&usage->total.all) ? UNIT_DOLLARS : UNIT_TOKENS,
    };

    for (size_t i = 0; i < usage->days.count; i++) {
        const struct group *day = usage->days.items[i];
        const int64_t number = day_number(day);

        if (!is_known(number))
            continue;
        const int64_t first_day = number - (number - A_MONDAY) % columns.days_each;

        if (columns.count == 0 || columns.items[columns.count - 1].first_day != first_day)
            *ARRAY_PUSH(arena, &columns) = (struct column){ first_day, group_empty(NULL, NULL) };
        for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++)
            group_add(&columns.items[columns.count - 1].sum, origin, &day->by_origin[origin]);
    }
    return columns;
}

static double x_of(const struct columns *columns, int64_t day)
{
    return (double)(day - columns->items[0].first_day) / (double)columns->days_each;
}

static const char *name_day(struct arena *arena, const struct columns *columns, int64_t day)
{
    return columns->needs_years ? timestamp_date(arena, day * DAY_MS, ZONE_UTC)
                                : timestamp_month_day(arena, day * DAY_MS, ZONE_UTC);
}

/* NAN where it is not known. */
static double height_of(const struct columns *columns, const struct spend *spend)
{
    if (columns->unit == UNIT_DOLLARS)
        return spend_usd(spend);
    return is_known(spend_tokens(spend)) ? (double)spend_tokens(spend) : NAN;
}

static const char *describe_height(struct arena *arena, const struct columns *columns,
                                   const struct spend *spend)
{
    if (columns->unit == UNIT_DOLLARS)
        return text_or(spend_describe_cost(arena, spend, phrase_dollars), UNRECORDED_NAME);
    return arena_printf(arena, "%s%s tokens", spend->lacks_output ? "at least " : "",
                        phrase_magnitude(arena, spend_tokens(spend)));
}

static void add_series(struct arena *arena, struct chart *chart, const struct columns *columns,
                       enum origin origin)
{
    static const enum tone tones[ORIGIN_COUNT] = { TONE_PRIMARY, TONE_TERTIARY, TONE_SECONDARY,
                                                   TONE_MUTED };
    const char *name = text_or(origin_name(origin), "origin " UNRECORDED_NAME);
    struct chart_series *series = chart_add_series(arena, chart, name, MARK_COLUMNS, tones[origin]);

    for (size_t i = 0; i < columns->count; i++) {
        const struct column *column = &columns->items[i];
        const struct spend *spend = &column->sum.by_origin[origin];
        const double height = height_of(columns, spend);

        if (isnan(height))
            continue;
        struct chart_point *point =
            chart_add_point(arena, series, x_of(columns, column->first_day), height);

        point->tooltip =
            arena_printf(arena, "%s%s, %s: %s", columns->days_each > 1 ? "Week of " : "",
                         name_day(arena, columns, column->first_day), name,
                         describe_height(arena, columns, spend));
    }
}

static void add_labels(struct arena *arena, struct chart *chart, const struct columns *columns)
{
    const int64_t first = columns->items[0].first_day;
    const int64_t last = columns->items[columns->count - 1].first_day;
    const int64_t step = columns->days_each * (1 + (int64_t)x_of(columns, last) / MOST_LABELS);

    for (int64_t day = first; day <= last; day += step)
        *ARRAY_PUSH(arena, &chart->labels) =
            (struct chart_label){ x_of(columns, day), name_day(arena, columns, day) };
}

static const char *describe_chart(struct arena *arena, const struct columns *columns,
                                  const char *title)
{
    const struct column *peak = &columns->items[0];

    for (size_t i = 1; i < columns->count; i++) {
        const double highest = height_of(columns, &peak->sum.all);

        if (isnan(highest) || height_of(columns, &columns->items[i].sum.all) > highest)
            peak = &columns->items[i];
    }
    return arena_printf(arena, "%s from %s to %s. The highest is %s, %s %s.", title,
                        name_day(arena, columns, columns->items[0].first_day),
                        name_day(arena, columns, columns->items[columns->count - 1].first_day),
                        describe_height(arena, columns, &peak->sum.all),
                        columns->days_each > 1 ? "in the week of" : "on",
                        name_day(arena, columns, peak->first_day));
}

/* What has no day sorts before the first. */
static void note_undated(struct arena *arena, struct section *section,
                         const struct columns *columns, const struct group *first_day)
{
    if (first_day->name || isnan(height_of(columns, &first_day->all)))
        return;
    section_add_paragraph(arena, section,
                          arena_printf(arena, "The chart leaves out %s with no recorded date.",
                                       describe_height(arena, columns, &first_day->all)));
}

void usage_add_chart(struct arena *arena, struct section *section, const struct usage *usage)
{
    const struct columns columns = gather_columns(arena, usage);

    if (columns.count == 0)
        return;
    const char *title =
        arena_printf(arena, "%s by %s", columns.unit == UNIT_DOLLARS ? "Cost" : "Tokens",
                     columns.days_each > 1 ? "week" : "day");
    struct chart *chart = section_add_chart(arena, section, CHART_PLOT, title);

    chart->unit = columns.unit;
    chart->description = describe_chart(arena, &columns, title);
    add_labels(arena, chart, &columns);
    for (enum origin origin = ORIGIN_INTERACTIVE; origin < ORIGIN_COUNT; origin++)
        add_series(arena, chart, &columns, origin);
    note_undated(arena, section, &columns, usage->days.items[0]);
}
