/* The index page: the latest verdict, the trend, and a line for each night. */
#include "analyze/nightly/watch.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_NIGHTS_DRAWN = 366
};

static int64_t midnight_of(const struct night *night)
{
    return timestamp_parse(night->date, ZONE_UTC);
}

static void add_trend(struct arena *arena, struct section *section, const struct nights *nights)
{
    const size_t first = nights->count > MOST_NIGHTS_DRAWN ? nights->count - MOST_NIGHTS_DRAWN : 0;
    struct chart *chart = section_add_chart(arena, section, CHART_PLOT, "Open findings by night");
    struct chart_series *errors = chart_add_series(arena, chart, "errors", MARK_COLUMNS, TONE_BAD);
    struct chart_series *warnings =
        chart_add_series(arena, chart, "warnings", MARK_COLUMNS, TONE_WARNING);
    int64_t troubled = 0;

    for (size_t i = first; i < nights->count; i++) {
        const struct night *night = &nights->items[i];
        const int64_t day = (midnight_of(night) - midnight_of(&nights->items[first])) / DAY_MS;
        const char *tooltip = arena_printf(arena, "%s: %s, %s", night->date,
                                           phrase_count(arena, night->errors, "error"),
                                           phrase_count(arena, night->warnings, "warning"));

        chart_add_point(arena, errors, (double)day, (double)night->errors)->tooltip = tooltip;
        chart_add_point(arena, warnings, (double)day, (double)night->warnings)->tooltip = tooltip;
        *ARRAY_PUSH(arena, &chart->labels) =
            (struct chart_label){ (double)day,
                                  timestamp_month_day(arena, midnight_of(night), ZONE_UTC) };
        troubled += night->errors + night->warnings > 0;
    }
    section->conclusion = arena_printf(
        arena, "An error or a warning was open on %s of %s.", phrase_number(arena, troubled),
        phrase_count(arena, (int64_t)(nights->count - first), "night"));
    chart->description = section->conclusion;
}

static void add_count(struct arena *arena, struct table *table, int64_t count, enum tone tone)
{
    table_add_toned(arena, table, phrase_number(arena, count), count > 0 ? tone : TONE_PLAIN);
}

static void add_row(struct results *index, struct table *table, const struct night *night,
                    const char *link)
{
    struct arena *arena = &index->arena;
    json_t *figures = json_loads(night->figures, 0, NULL);

    table_add_link(arena, table, night->date, link);
    add_count(arena, table, night->errors, TONE_BAD);
    add_count(arena, table, night->warnings, TONE_WARNING);
    for (size_t i = 0; i < index->figures.count; i++) {
        const json_t *value = json_object_get(figures, index->figures.items[i].label);

        table_add(arena, table, arena_strdup(arena, json_string_value(value)));
    }
    table_add(arena, table, night->news);
    json_decref(figures);
}

static void add_nights(struct results *index, const struct nights *nights,
                       const struct map *reports)
{
    struct arena *arena = &index->arena;
    struct section *section = results_add_section(index, "nights", "Nights");
    struct buf columns = { 0 };

    section->conclusion = "Each date leads to its report, for as long as that is kept.";
    buf_puts(&columns, "Night|>Errors|>Warnings");
    for (size_t i = 0; i < index->figures.count; i++)
        buf_printf(&columns, "|>%s", index->figures.items[i].label);
    buf_puts(&columns, "|Digest");
    struct table *table = section_add_table(arena, section, NULL, buf_finish(&columns, arena));

    for (size_t i = nights->count; i-- > 0;)
        add_row(index, table, &nights->items[i], map_get(reports, nights->items[i].date));
}

int watch_make_index(const struct watch *watch, const struct map *reports, struct results *index,
                     struct error *err)
{
    const struct results *tonight = watch->results;
    struct arena *arena = &index->arena;
    struct nights nights = { 0 };

    if (nights_load(watch->db, arena, watch->scope, &nights, err) < 0)
        return error_wrap(err, "cannot read the earlier nights");
    index->title = "Nightly debriefs";
    index->scope = tonight->scope;
    index->verdict = tonight->verdict;
    index->verdict_tone = tonight->verdict_tone;
    for (size_t i = 0; i < tonight->figures.count; i++)
        *ARRAY_PUSH(arena, &index->figures) = tonight->figures.items[i];
    add_trend(arena, results_add_section(index, "trend", "Trend"), &nights);
    add_nights(index, &nights, reports);
    return 0;
}
