/* The epics analyzer: what was really completed, and what it took. */
#include "analyze/epics/epics.h"

#include "analyze/analyzers.h"
#include "analyze/epics/findings.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"

enum {
    MOST_EPICS_DRAWN = 12,
    MOST_EPICS_LISTED = 50,
    MOST_FINDINGS = 100
};

static const struct figure_kind done_figure = { "Stories really done", UNIT_SHARE, "story",
                                                HIGHER_IS_BETTER, 20 };
static const struct figure_kind completed_figure = { "Stories completed", UNIT_SHARE, "story",
                                                     HIGHER_IS_BETTER, 20 };
static const struct figure_kind retries_figure = { "Chunk retries", UNIT_COUNT, "epic",
                                                   LOWER_IS_BETTER, 70 };
static const struct figure_kind time_figure = { "Time in epics", UNIT_DURATION_MS, "epic",
                                                NEITHER_IS_BETTER, 40 };
static const struct figure_kind estimated_time_figure = { "Time in epics, partly estimated",
                                                          UNIT_DURATION_MS, "epic",
                                                          NEITHER_IS_BETTER, 40 };

const struct epic *epics_latest(const struct epics *epics)
{
    const struct epic *latest = NULL;

    for (size_t i = 0; i < epics->count; i++) {
        const struct epic *epic = &epics->items[i];

        if (epic_has_begun(epic) && (!latest || latest->place.clock == epic->place.clock))
            latest = epic;
    }
    return latest || epics->count == 0 ? latest : &epics->items[0];
}

static void add_newest_first(struct arena *arena, struct epics *ordered, const struct epics *epics,
                             bool have_begun)
{
    for (enum clock clock = CLOCK_DATED; clock <= CLOCK_NONE; clock++) {
        for (size_t i = epics->count; i-- > 0;) {
            if (epics->items[i].place.clock == clock &&
                epic_has_begun(&epics->items[i]) == have_begun)
                *ARRAY_PUSH(arena, ordered) = epics->items[i];
        }
    }
}

/* The latest comes first: dated epics before the others, and those only planned last. */
static struct epics newest_first(struct arena *arena, const struct epics *epics)
{
    struct epics ordered = { 0 };

    add_newest_first(arena, &ordered, epics, true);
    add_newest_first(arena, &ordered, epics, false);
    return ordered;
}

/* "Really done" is a claim that takes tests, chunks or a review to hold a status against. */
static bool has_checked_story(const struct epics *epics)
{
    for (size_t i = 0; i < epics->count; i++) {
        if (epic_add_up(&epics->items[i]).checked > 0)
            return true;
    }
    return false;
}

static void count_figures(struct analysis *analysis, const struct epics *epics)
{
    struct arena *arena = analysis->arena;
    struct figure *done = figures_add(arena, &analysis->figures,
                                      has_checked_story(epics) ? &done_figure : &completed_figure);
    struct figure *retries = figures_add(arena, &analysis->figures, &retries_figure);
    struct figure *time = figures_add(arena, &analysis->figures, &time_figure);

    for (size_t i = 0; i < epics->count; i++) {
        const struct epic *epic = &epics->items[i];
        const struct epic_totals totals = epic_add_up(epic);

        figure_count_many(arena, done,
                          (struct figure_sample){ epic->place.time_ms,
                                                  epic->place.clock == CLOCK_DATED,
                                                  (double)(totals.completed - totals.in_name_only),
                                                  totals.stories - totals.open });
        if (is_known(totals.retries))
            figure_count(arena, retries, &epic->place, (double)totals.retries);
        if (is_known(epic->duration_ms))
            figure_count(arena, time, &epic->place,
                         (double)known_or(epic->replaced_ms, epic->duration_ms));
        if (epic->is_estimated && !is_known(epic->replaced_ms))
            time->kind = &estimated_time_figure;
    }
}

static const char *label_of(const struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;

    return analysis_name(analysis, epic->place.project,
                         phrase_capitalised(arena, epic_full_label(arena, epic)));
}

static void chart_outcomes(const struct analysis *analysis, struct section *section,
                           const struct epics *epics)
{
    static const char *const names[] = { "Done", "In name only", "Failed",
                                         "Skipped or unfinished" };
    static const enum tone tones[] = { TONE_PRIMARY, TONE_WARNING, TONE_BAD, TONE_MUTED };
    struct arena *arena = analysis->arena;
    struct chart *chart =
        section_add_chart(arena, section, CHART_BARS, "Stories by outcome, per epic");

    chart->description = "A bar for each epic; the table below has its numbers.";
    for (size_t part = 0; part < COUNT_OF(names); part++)
        chart_add_series(arena, chart, names[part], MARK_COLUMNS, tones[part]);
    for (size_t i = 0; i < epics->count && chart->labels.count < MOST_EPICS_DRAWN; i++) {
        const struct epic_totals totals = epic_add_up(&epics->items[i]);
        const int64_t counts[] = { totals.completed - totals.in_name_only, totals.in_name_only,
                                   totals.failed,
                                   totals.stories - totals.completed - totals.failed };

        if (totals.stories == 0 || !epic_has_begun(&epics->items[i]))
            continue;
        const double x = chart_add_bar(arena, chart, label_of(analysis, &epics->items[i]),
                                       phrase_of(arena, counts[0], totals.stories));

        for (size_t part = 0; part < COUNT_OF(names); part++) {
            if (counts[part] > 0)
                chart_add_point(arena, chart->series.items[part], x, (double)counts[part]);
        }
    }
}

static void add_epic_table(const struct analysis *analysis, struct section *section,
                           const struct epics *epics)
{
    struct arena *arena = analysis->arena;
    struct table *table = section_add_table(
        arena, section,
        epics->count > MOST_EPICS_LISTED
            ? arena_printf(arena, "The latest %s epics",
                           phrase_of(arena, MOST_EPICS_LISTED, (int64_t)epics->count))
            : "Epics",
        "Epic|Last active|>Completed|>In name only|>Failed|>Retries|>Rounds|>Commits|>Time|>Cost");

    for (size_t i = 0; i < epics->count && i < MOST_EPICS_LISTED; i++) {
        const struct epic *epic = &epics->items[i];
        const struct epic_totals totals = epic_add_up(epic);

        table_add(arena, table, label_of(analysis, epic));
        table_add(arena, table,
                  epic_has_begun(epic) ? place_date(arena, &epic->place) : "not begun");
        table_add(arena, table,
                  totals.stories ? phrase_of(arena, totals.completed, totals.stories) : NULL);
        table_add_toned(arena, table, phrase_number(arena, epic_count_in_name_only(&totals)),
                        totals.in_name_only ? TONE_WARNING : TONE_PLAIN);
        table_add_toned(arena, table, totals.stories ? phrase_number(arena, totals.failed) : NULL,
                        totals.failed ? TONE_BAD : TONE_PLAIN);
        table_add(arena, table, phrase_number(arena, totals.retries));
        table_add(arena, table, phrase_number(arena, totals.rounds));
        table_add(arena, table,
                  epic->joined.commits ? phrase_number(arena, epic->joined.commits) : NULL);
        table_add(arena, table, epic_describe_duration(arena, epic));
        table_add(arena, table, phrase_dollars_and_cents(arena, totals.cost_usd));
    }
}

static const char *conclude(const struct analysis *analysis, const struct epics *epics)
{
    struct arena *arena = analysis->arena;
    const struct epic *latest = epics_latest(epics);
    int64_t stories = 0;
    int64_t done = 0;
    int64_t open = 0;

    if (epics->count == 1)
        return arena_printf(arena, "%s %s.", label_of(analysis, latest),
                            epic_describe_outcome(arena, latest));
    for (size_t i = 0; i < epics->count; i++) {
        const struct epic_totals totals = epic_add_up(&epics->items[i]);

        stories += totals.stories - totals.open;
        open += totals.open;
        done += totals.completed - totals.in_name_only;
    }
    return arena_printf(
        arena, "In %s, %s stories are %s%s. %s, %s, %s.",
        phrase_count(arena, (int64_t)epics->count, "epic"), phrase_of(arena, done, stories),
        has_checked_story(epics) ? "really done" : "completed",
        open ? arena_printf(arena, ", not counting %s still open", phrase_number(arena, open)) : "",
        latest->place.clock == CLOCK_DATED ? "The latest" : "The last in file order",
        epic_full_label(arena, latest), epic_describe_outcome(arena, latest));
}

/* Gives the number of epics left unchecked, as the list of findings was full. */
static int64_t check_newest(struct analysis *analysis, const struct epics *ordered)
{
    const size_t most = analysis->results->findings.count + MOST_FINDINGS;
    size_t checked = 0;

    while (checked < ordered->count && analysis->results->findings.count < most)
        epic_check_stories(analysis, &ordered->items[checked++]);
    return (int64_t)(ordered->count - checked);
}

int analyze_epics(struct analysis *analysis, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct epics all = { 0 };
    struct epics shown = { 0 };

    if (epics_load(analysis, &all, err) < 0)
        return -1;
    count_figures(analysis, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (analysis_covers(analysis, all.items[i].place.time_ms))
            *ARRAY_PUSH(arena, &shown) = all.items[i];
    }
    if (shown.count == 0)
        return 0;
    struct section *section = analysis_add_section(analysis, "Epics");
    json_t *metrics = analysis_add_metrics(analysis);
    const struct epics ordered = newest_first(arena, &shown);
    const int64_t unchecked = check_newest(analysis, &ordered);

    epics_check_trust(analysis, shown.items, shown.count);
    epics_add_metrics(arena, metrics, &shown, &ordered);
    section->conclusion = conclude(analysis, &shown);
    if (shown.count > 1) {
        chart_outcomes(analysis, section, &ordered);
        add_epic_table(analysis, section, &ordered);
    }
    if (unchecked > 0)
        section_add_paragraph(
            arena, section,
            arena_printf(arena,
                         "The list of findings leaves out the stories of the oldest %s; see those "
                         "with --until or 'debrief retro EPIC'.",
                         phrase_count(arena, unchecked, "epic")));
    epic_add_detail(arena, section, epics_latest(&shown));
    epics_add_answers(analysis, section, &shown, NULL);
    epics_add_joins(arena, section, metrics, &all);
    return 0;
}
