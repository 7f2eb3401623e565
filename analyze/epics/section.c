/* The analyzer's entry, and its section on all epics of the period. */
#include "model/section.h"
#include "analyze/analyzers.h"
#include "analyze/epics/epics.h"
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

        if (!epic->outcome)
            figure_count_many(arena, done,
                              (struct figure_sample){ epic->place.time_ms,
                                                      epic->place.clock == CLOCK_DATED,
                                                      (double)(totals->really_done), totals->ended,
                                                      epic->place.project });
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

static const char *conclude(const struct analysis *analysis, const struct epics *epics)
{
    struct arena *arena = analysis->arena;
    const struct epic *latest = epics->items[0];
    int64_t stories = 0;
    int64_t done = 0;
    int64_t open = 0;

    if (epics->count == 1)
        return arena_printf(arena, "%s %s.", label_of(analysis, latest),
                            epic_describe_outcome(arena, latest));
    for (size_t i = 0; i < epics->count; i++) {
        if (epics->items[i]->outcome)
            continue;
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

static void check_newest(struct analysis *analysis, struct section *section,
                         const struct epics *ordered)
{
    struct arena *arena = analysis->arena;
    const size_t most = analysis->results->findings.count + MOST_FINDINGS;
    size_t checked = 0;

    while (checked < ordered->count && analysis->results->findings.count < most)
        epic_check_stories(analysis, ordered->items[checked++]);
    if (checked < ordered->count)
        section_add_paragraph(
            arena, section,
            arena_printf(arena,
                         "The list of findings leaves out the stories of the oldest %s; see those "
                         "with --until or 'debrief retro EPIC'.",
                         phrase_count(arena, (int64_t)(ordered->count - checked), "epic")));
}

static void add_epic_row(const struct analysis *analysis, struct row *row, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals *totals = &epic->totals;
    const int64_t known = totals->stories - totals->unknown;
    const int64_t commits = epic->joined.of[JOINED_COMMIT];

    row_text(row, NULL, "Epic", label_of(analysis, epic));
    row_text(row, NULL, "Last active",
             epic->has_begun ? place_date(arena, &epic->place) : "not begun");
    row_figure(row, "Completed",
               text_or(epic->outcome, known ? phrase_of(arena, totals->completed, known) : NULL));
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

static void compare_epics(const struct analysis *analysis, struct section *section,
                          const struct epics *epics)
{
    static const struct bar_part parts[] = { { "Done", TONE_PRIMARY },
                                             { "In name only", TONE_WARNING },
                                             { "Failed", TONE_BAD },
                                             { "Skipped or unfinished", TONE_MUTED },
                                             { 0 } };
    struct arena *arena = analysis->arena;
    struct chart *chart =
        bars_new(arena, section, "Stories by outcome, per epic", UNIT_COUNT, parts);
    struct dataset *table = dataset_new(arena, NULL);

    chart->description = "A bar for each epic; the table below has its numbers.";
    dataset_show(table, section, "Epics");
    if (epics->count > MOST_EPICS_LISTED)
        table->table.title =
            arena_printf(arena, "The latest %s epics",
                         phrase_of(arena, MOST_EPICS_LISTED, (int64_t)epics->count));
    for (size_t i = 0; i < epics->count && i < MOST_EPICS_LISTED; i++) {
        const struct epic *epic = epics->items[i];
        const struct epic_totals *totals = &epic->totals;
        const int64_t known = totals->stories - totals->unknown;
        const int64_t counts[] = { totals->really_done, totals->in_name_only, totals->failed,
                                   known - totals->completed - totals->failed };

        add_epic_row(analysis, dataset_add_row(table), epic);
        if (known > 0 && epic->has_begun && !epic->outcome &&
            chart->labels.count < MOST_EPICS_DRAWN)
            bars_add(arena, chart, label_of(analysis, epic),
                     phrase_of(arena, totals->really_done, known), counts);
    }
}

/* The list is oldest first, but of very many epics it holds only the newest. */
static void add_metrics(struct arena *arena, json_t *metrics, const struct epics *epics)
{
    json_t *rows = member_add_array(metrics, "epics");

    for (size_t i = 0; i < epics->count; i++) {
        const struct epic *epic = epics->items[i];

        if (epic->rank < MOST_EPICS)
            epic_add_metrics(arena, array_add_object(rows), epic,
                             epic->rank < MOST_EPICS_WITH_STORIES);
    }
    member_set_integer(metrics, "epics_left_out", (int64_t)(epics->count - json_array_size(rows)));
}

static void add_joins(struct arena *arena, struct section *section, json_t *metrics,
                      const struct epics *all)
{
    const char *joined = join_counts_describe(arena, all->joined);
    const char *unjoined = join_counts_describe(arena, all->unjoined);
    struct prose text = { arena };

    join_counts_add_metrics(metrics, "joined", all->joined);
    join_counts_add_metrics(metrics, "unjoined", all->unjoined);
    if (joined)
        prose_add(&text, "Joined to stories: %s.", joined);
    if (unjoined)
        prose_add(&text, "Not joined, as they name no known story by id, branch or subject: %s.",
                  unjoined);
    if (joined || unjoined)
        section_add_paragraph(arena, section, prose_sentences(&text));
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
    const struct epics ordered = epics_newest_first(arena, &shown);

    for (size_t i = 0; i < ordered.count; i++)
        ordered.items[i]->rank = i;
    add_metrics(arena, metrics, &shown);
    section->conclusion = conclude(analysis, &ordered);
    if (shown.count > 1)
        compare_epics(analysis, section, &ordered);
    check_newest(analysis, section, &ordered);
    epics_check_records(analysis, &ordered);
    epics_check_trust(analysis, &shown);
    epic_add_detail(arena, section, ordered.items[0]);
    epics_add_answers(analysis, section, metrics, &shown, &(struct epics){ 0 });
    add_joins(arena, section, metrics, &all);
    return 0;
}
