/* An epic against those before it. One odd epic differs; it takes more to show a trend. */
#include <math.h>

#include "analyze/retro/measures.h"
#include "analyze/retro/retro.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_FIGURES = 5,
    MOST_EPICS_COMPARED = 10,
    FEWEST_FOR_A_RANGE = 3
};

/* So that a value just outside the earlier ones is not worth a sentence. */
#define RANGE_MARGIN 0.2

/* Newest first: the epic itself, then the earlier ones. */
struct comparison {
    const struct epic *epics[MOST_EPICS_COMPARED + 1];
    struct measures measures[MOST_EPICS_COMPARED + 1];
    size_t count;
};

static struct comparison compare(const struct retro *retro)
{
    struct comparison comparison = { .epics = { retro->epic }, .count = 1 };

    for (size_t i = retro->earlier.count; i-- > 0 && comparison.count <= MOST_EPICS_COMPARED;)
        comparison.epics[comparison.count++] = &retro->earlier.items[i];
    for (size_t i = 0; i < comparison.count; i++)
        comparison.measures[i] = measures_of(retro->analysis->arena, comparison.epics[i]);
    return comparison;
}

/* Amounts depend on an epic's size, so only a share is up or down. */
static const char *relate(const struct measure_kind *kind, double then, double now)
{
    if (kind->unit != UNIT_SHARE || then == now)
        return "against";
    return now > then ? "up from" : "down from";
}

/* Without tests, chunks or reviews to hold them against, stories are only said to be done. */
static const char *label_of(const struct comparison *comparison, size_t id)
{
    bool is_checked = false;

    for (size_t i = 0; i < comparison->count; i++)
        is_checked |= epic_add_up(comparison->epics[i]).checked > 0;
    return id == MEASURE_DONE && !is_checked ? "Stories completed" : measure_kinds[id].label;
}

static bool is_unchecked_among_checked(const struct comparison *comparison)
{
    return comparison->count > 1 && epic_add_up(comparison->epics[0]).checked == 0 &&
           epic_add_up(comparison->epics[1]).checked > 0;
}

void retro_add_figures(const struct retro *retro)
{
    struct results *results = retro->analysis->results;
    struct arena *arena = &results->arena;
    const struct comparison comparison = compare(retro);

    for (size_t id = 0; id < MEASURE_COUNT && results->figures.count < MOST_FIGURES; id++) {
        const struct measure_kind *kind = &measure_kinds[id];
        const struct measure *now = &comparison.measures[0].of[id];
        const struct measure *then = &comparison.measures[1].of[id];

        if (!now->text)
            continue;
        struct key_figure *figure = ARRAY_PUSH(arena, &results->figures);

        *figure = (struct key_figure){ label_of(&comparison, id), now->text };
        if (id == MEASURE_DONE && is_unchecked_among_checked(&comparison)) {
            figure->label = "Stories completed";
            figure->detail = "nothing on record confirms it";
        }
        if (!then->text || figure->detail)
            continue;
        figure->comparison =
            arena_printf(arena, "%s %s in %s", relate(kind, then->value, now->value), then->text,
                         epic_label(arena, comparison.epics[1]));
        if (kind->unit == UNIT_SHARE)
            figure->tone = direction_tone(kind->direction, then->value, now->value);
    }
}

/* NULL unless the value lies well outside the range of enough earlier epics. */
static const char *describe_difference(struct arena *arena, const struct comparison *comparison,
                                       enum measure_id id)
{
    const double value = comparison->measures[0].of[id].value;
    double low = NAN;
    double high = NAN;
    int64_t count = 0;

    for (size_t i = 1; i < comparison->count; i++) {
        const double earlier = comparison->measures[i].of[id].value;

        low = fmin(low, earlier);
        high = fmax(high, earlier);
        count += !isnan(earlier);
    }
    const bool is_outside = value < low * (1 - RANGE_MARGIN) || value > high * (1 + RANGE_MARGIN);

    if (count < FEWEST_FOR_A_RANGE || !is_outside)
        return NULL;
    const char *from = measure_format(arena, id, low);
    const char *to = measure_format(arena, id, high);

    return arena_printf(arena, "%s was %s, against %s in the %" PRId64 " epics before.",
                        measure_kinds[id].subject, measure_format(arena, id, value),
                        text_equal(from, to) ? from : arena_printf(arena, "%s to %s", from, to),
                        count);
}

static const char *conclude(struct arena *arena, const struct comparison *comparison,
                            size_t differences)
{
    const int64_t earlier = (int64_t)comparison->count - 1;
    const char *label = phrase_capitalised(arena, epic_label(arena, comparison->epics[0]));

    if (earlier < FEWEST_FOR_A_RANGE)
        return arena_printf(arena,
                            "With only %s on record, the figures can stand side by side, but "
                            "it is too early to say what is usual.",
                            phrase_count(arena, earlier, "earlier epic"));
    if (differences == 0)
        return arena_printf(arena, "%s is in line with the %" PRId64 " epics before it.", label,
                            earlier);
    return arena_printf(arena,
                        "%s differs from the %" PRId64
                        " epics before it in %s. One epic does not make a trend.",
                        label, earlier, phrase_count(arena, (int64_t)differences, "figure"));
}

static void add_table(struct arena *arena, struct section *section,
                      const struct comparison *comparison)
{
    struct buf columns = { 0 };

    buf_puts(&columns, "Epic|Ended");
    for (size_t id = 0; id < MEASURE_COUNT; id++)
        buf_printf(&columns, "|>%s", label_of(comparison, id));
    struct table *table = section_add_table(arena, section, "This epic and those before it",
                                            buf_finish(&columns, arena));

    for (size_t i = 0; i < comparison->count; i++) {
        const struct epic *epic = comparison->epics[i];

        table_add(arena, table,
                  text_shorten(arena, phrase_capitalised(arena, epic_full_label(arena, epic)), 48));
        table_add(arena, table, place_date(arena, &epic->place));
        for (size_t id = 0; id < MEASURE_COUNT; id++)
            table_add(arena, table, comparison->measures[i].of[id].text);
    }
}

static void chart_time(struct arena *arena, struct section *section,
                       const struct comparison *comparison)
{
    const enum measure_id id =
        comparison->measures[0].of[MEASURE_TIME].text ? MEASURE_TIME : MEASURE_SPAN;

    if (comparison->count <= FEWEST_FOR_A_RANGE || isnan(comparison->measures[0].of[id].value))
        return;
    struct chart *chart =
        section_add_chart(arena, section, CHART_BARS,
                          arena_printf(arena, "%s per story, by epic", measure_kinds[id].label));
    struct chart_series *own = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_PRIMARY);
    struct chart_series *others = chart_add_series(arena, chart, NULL, MARK_COLUMNS, TONE_MUTED);

    chart->unit = UNIT_DURATION_MS;
    chart->description =
        "Each epic's time, divided by its stories that ended. The newest is first.";
    for (size_t i = 0; i < comparison->count; i++) {
        const double value = comparison->measures[i].of[id].value;
        const char *name = phrase_capitalised(arena, epic_label(arena, comparison->epics[i]));

        if (!isnan(value))
            chart_add_point(arena, i == 0 ? own : others, chart_add_bar(arena, chart, name, NULL),
                            value);
    }
}

void retro_write_comparison(const struct retro *retro, struct section *section)
{
    struct arena *arena = retro->analysis->arena;
    const struct comparison comparison = compare(retro);
    struct strings differences = { 0 };

    if (comparison.count == 1)
        return;
    for (enum measure_id id = 0; id < MEASURE_COUNT; id++) {
        const char *difference = describe_difference(arena, &comparison, id);

        if (difference)
            strings_add(arena, &differences, difference);
    }
    section->conclusion = conclude(arena, &comparison, differences.count);
    section_add_list(arena, section, "Where it differs", differences);
    chart_time(arena, section, &comparison);
    add_table(arena, section, &comparison);
}
