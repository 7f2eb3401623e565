/* The analyzer's entry, and its section on all epics of the period. */
#include "analyze/analyzers.h"
#include "analyze/epics/epics.h"
#include "base/member.h"
#include "base/phrase.h"
#include "model/dataset.h"

enum {
    MOST_EPICS_DRAWN = 12,
    MOST_EPICS_LISTED = 50,
    MOST_EPICS_WITH_STORIES = 100, /* in the metrics, like the next */
    MOST_EPICS = 1000,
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

static void add_newest_first(struct arena *arena, struct epics *ordered, const struct epics *epics,
                             bool have_begun)
{
    for (enum clock clock = CLOCK_DATED; clock <= CLOCK_NONE; clock++) {
        for (size_t i = epics->count; i-- > 0;) {
            if (epics->items[i]->place.clock == clock && epics->items[i]->has_begun == have_begun)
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
        if (epics->items[i]->totals.checked > 0)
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
        const struct epic *epic = epics->items[i];
        const struct epic_totals *totals = &epic->totals;

        figure_count_many(arena, done,
                          (struct figure_sample){ epic->place.time_ms,
                                                  epic->place.clock == CLOCK_DATED,
                                                  (double)(totals->really_done), totals->ended });
        if (is_known(totals->retries))
            figure_count(arena, retries, &epic->place, (double)totals->retries);
        if (is_known(epic->duration_ms))
            figure_count(arena, time, &epic->place,
                         (double)known_or(epic->rewrite.measured_ms, epic->duration_ms));
        if (epic->is_estimated && !is_known(epic->rewrite.measured_ms))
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
        const struct epic_totals totals = epics->items[i]->totals;
        const int64_t counts[] = { totals.really_done, totals.in_name_only, totals.failed,
                                   totals.stories - totals.completed - totals.failed };

        if (totals.stories == 0 || !epics->items[i]->has_begun)
            continue;
        const double x = chart_add_bar(arena, chart, label_of(analysis, epics->items[i]),
                                       phrase_of(arena, counts[0], totals.stories));

        for (size_t part = 0; part < COUNT_OF(names); part++) {
            if (counts[part] > 0)
                chart_add_point(arena, chart->series.items[part], x, (double)counts[part]);
        }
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
        stories += epics->items[i]->totals.ended;
        open += epics->items[i]->totals.open;
        done += epics->items[i]->totals.really_done;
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
        epic_check_stories(analysis, ordered->items[checked++]);
    return (int64_t)(ordered->count - checked);
}

static void add_epic_row(const struct analysis *analysis, struct row *row, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals *totals = &epic->totals;
    const int64_t commits = epic->joined.of[JOINED_COMMIT];

    row_text(row, NULL, "Epic", label_of(analysis, epic));
    row_text(row, NULL, "Last active",
             epic->has_begun ? place_date(arena, &epic->place) : "not begun");
    row_figure(row, "Completed",
               totals->stories ? phrase_of(arena, totals->completed, totals->stories) : NULL);
    row_count(row, NULL, "In name only", totals->checked ? totals->in_name_only : UNKNOWN);
    row_tone(row, totals->in_name_only ? TONE_WARNING : TONE_PLAIN);
    row_count(row, NULL, "Failed", totals->stories ? totals->failed : UNKNOWN);
    row_tone(row, totals->failed ? TONE_BAD : TONE_PLAIN);
    row_count(row, NULL, "Retries", totals->retries);
    row_count(row, NULL, "Rounds", totals->rounds);
    row_count(row, NULL, "Commits", commits ? commits : UNKNOWN);
    row_figure(row, "Time", epic_describe_duration(arena, epic));
    row_dollars(row, NULL, "Cost", totals->cost_usd);
}

static void add_epic_table(const struct analysis *analysis, struct section *section,
                           const struct epics *epics)
{
    struct arena *arena = analysis->arena;
    struct dataset *table = dataset_new(arena, NULL);
    const char *share = phrase_of(arena, MOST_EPICS_LISTED, (int64_t)epics->count);

    for (size_t i = 0; i < epics->count && i < MOST_EPICS_LISTED; i++)
        add_epic_row(analysis, dataset_add_row(table), epics->items[i]);
    dataset_show(table, section,
                 epics->count > MOST_EPICS_LISTED
                     ? arena_printf(arena, "The latest %s epics", share)
                     : "Epics");
}

/* The list is oldest first, but of very many epics it holds only the newest. */
static void add_metrics(struct arena *arena, json_t *metrics, const struct epics *epics,
                        const struct epics *ordered)
{
    json_t *rows = member_add_array(metrics, "epics");
    struct map ranks = { 0 };

    for (size_t i = 0; i < ordered->count; i++) {
        const struct place *place = &ordered->items[i]->place;

        *map_counter(arena, &ranks, project_key(arena, place->project, place->id)) = (int64_t)i;
    }
    for (size_t i = 0; i < epics->count; i++) {
        const struct place *place = &epics->items[i]->place;
        const int64_t rank =
            *map_counter(arena, &ranks, project_key(arena, place->project, place->id));

        if (rank < MOST_EPICS)
            epic_add_metrics(array_add_object(rows), epics->items[i],
                             rank < MOST_EPICS_WITH_STORIES);
    }
    member_set_integer(metrics, "epics_left_out", (int64_t)(epics->count - json_array_size(rows)));
}

static void add_joins(struct arena *arena, struct section *section, json_t *metrics,
                      const struct epics *all)
{
    struct strings sentences = { 0 };

    join_counts_add_metrics(metrics, "joined", all->joined);
    join_counts_add_metrics(metrics, "unjoined", all->unjoined);
    join_counts_tell(arena, &sentences, "Joined to stories", all->joined);
    join_counts_tell(arena, &sentences,
                     "Not joined, as they name no known story by id, branch or subject",
                     all->unjoined);
    if (sentences.count > 0)
        section_add_paragraph(arena, section, strings_join(arena, &sentences, " "));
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
        if (analysis_covers(analysis, all.items[i]->place.time_ms))
            *ARRAY_PUSH(arena, &shown) = all.items[i];
    }
    if (shown.count == 0)
        return 0;
    struct section *section = analysis_add_section(analysis, "Epics");
    json_t *metrics = analysis_add_metrics(analysis);
    const struct epics ordered = newest_first(arena, &shown);
    const int64_t unchecked = check_newest(analysis, &ordered);

    epics_check_trust(analysis, &shown);
    add_metrics(arena, metrics, &shown, &ordered);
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
    epics_add_answers(analysis, section, metrics, &shown, &(struct epics){ 0 });
    add_joins(arena, section, metrics, &all);
    return 0;
}
