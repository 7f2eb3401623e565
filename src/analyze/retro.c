/* The retrospective of one epic. */
#include <math.h>

#include "analyze/analyze.h"
#include "analyze/analyzers.h"
#include "analyze/epics/epics.h"
#include "analyze/overview.h"
#include "analyze/reviews/reviews.h"
#include "analyze/stats/rates.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_EPICS_LISTED = 20
};

/* One key figure of an epic. A value of NAN is not recorded. */
struct measure {
    const char *label;
    enum direction direction;
    double value;
    const char *text;
};

enum {
    MEASURE_COUNT = 5
};

/* "4" is asked for as "4", "epic-4" or "Epic 4". */
static bool is_named(struct arena *arena, const struct epic *epic, const char *wanted)
{
    const char *name = text_lower(arena, wanted);
    const char *id = text_lower(arena, epic->place.id);

    if (text_starts_with(name, "epic") && text_equal(name + 4 + strspn(name + 4, "-_ "), id))
        return true;
    return text_equal(name, id);
}

static const struct epic *choose_epic(const struct analysis *analysis, const struct epics *epics,
                                      const char *wanted, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct epics matches = { 0 };
    struct strings known = { 0 };

    for (size_t i = epics->count; i-- > 0;)
        strings_add_once(arena, &known, epics->items[i].place.id);
    for (size_t i = 0; i < epics->count; i++) {
        if (!wanted || is_named(arena, &epics->items[i], wanted))
            *ARRAY_PUSH(arena, &matches) = epics->items[i];
    }
    if (epics->count == 0)
        error_set(err, "no epic is recorded; import its metrics or logs first, as in "
                       "'debrief ingest docs/epic-4-metrics.json'");
    else if (matches.count == 0)
        error_usage(err, "unknown epic '%s'; the known ones are %s", wanted,
                    phrase_list(arena, &known, MOST_EPICS_LISTED));
    else if (wanted && matches.count > 1)
        error_usage(err, "several projects have an epic '%s'; choose one with --project", wanted);
    else
        return epics_latest(&matches);
    return NULL;
}

static const struct epic *epic_before(const struct epics *epics, const struct epic *epic)
{
    const struct epic *before = NULL;

    for (size_t i = 0; i < epics->count; i++) {
        const struct place *place = &epics->items[i].place;

        if (text_equal(place->project, epic->place.project) && place->clock == epic->place.clock &&
            place_compare(place, &epic->place) < 0)
            before = &epics->items[i];
    }
    return before;
}

static struct rate first_pass_rate(const struct epic *epic)
{
    struct rate rate = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct subject *review = epic->stories.items[i]->review;
        const int64_t passed = review ? subject_passed_first(review) : UNKNOWN;

        rate = (struct rate){ rate.hits + (passed == 1), rate.total + is_known(passed) };
    }
    return rate;
}

static struct measure rate_measure(struct arena *arena, const char *label, int64_t part,
                                   int64_t whole)
{
    const double share = is_known(part) ? rate_share((struct rate){ part, whole }) : NAN;

    return (struct measure){ label, HIGHER_IS_BETTER, share, phrase_of(arena, part, whole) };
}

static void measure_epic(struct arena *arena, const struct epic *epic, struct measure *measures)
{
    const struct epic_totals totals = epic_add_up(epic);
    const struct rate first_pass = first_pass_rate(epic);
    const bool counts_retries = is_known(totals.retries);
    const int64_t effort = counts_retries ? totals.retries : totals.rounds;

    measures[0] = rate_measure(arena, "Stories really done", totals.completed - totals.in_name_only,
                               totals.stories - totals.open);
    measures[1] =
        (struct measure){ "Time", NEITHER_IS_BETTER, is_known(epic->duration_ms) ? 1 : NAN,
                          phrase_duration(arena, epic->duration_ms) };
    measures[2] =
        rate_measure(arena, "Passed their first review", first_pass.hits, first_pass.total);
    measures[3] = rate_measure(arena, "Chunks that succeeded", totals.chunks_completed,
                               totals.chunks_planned);
    measures[4] =
        (struct measure){ counts_retries ? "Chunk retries" : "Rounds", NEITHER_IS_BETTER,
                          is_known(effort) ? (double)effort : NAN, phrase_number(arena, effort) };
}

static void add_figures(struct results *results, const struct epic *epic, const struct epic *before)
{
    struct arena *arena = &results->arena;
    struct measure now[MEASURE_COUNT];
    struct measure then[MEASURE_COUNT];

    measure_epic(arena, epic, now);
    measure_epic(arena, before ? before : epic, then);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        if (isnan(now[i].value))
            continue;
        struct key_figure *figure = ARRAY_PUSH(arena, &results->figures);

        *figure = (struct key_figure){ now[i].label, now[i].text };
        if (before && !isnan(then[i].value) && text_equal(now[i].label, then[i].label)) {
            figure->comparison =
                arena_printf(arena, "%s in %s", then[i].text, epic_label(arena, before));
            figure->tone = direction_tone(now[i].direction, then[i].value, now[i].value);
        }
    }
}

static void add_sections(struct analysis *analysis, const struct epic *epic)
{
    struct arena *arena = analysis->arena;
    const struct epic_totals totals = epic_add_up(epic);
    struct subject_list reviewed = { 0 };

    epic_add_lessons(analysis->results, epic);
    analysis->analyzer = "epics";
    struct section *section = analysis_add_section(analysis, "Stories");

    section->conclusion = arena_printf(arena, "The epic %s.", epic_describe_outcome(arena, epic));
    if (totals.planner_ms > 0 && totals.work_ms > 0)
        section->conclusion = arena_printf(
            arena, "%s Planning took %s of the %s of agent time on record.", section->conclusion,
            phrase_duration(arena, totals.planner_ms), phrase_duration(arena, totals.work_ms));
    epic_add_detail(arena, section, epic);
    epic_add_metrics(array_add_object(member_add_array(analysis_add_metrics(analysis), "epics")),
                     epic);
    epic_find_problems(analysis, epic);
    for (size_t i = 0; i < epic->stories.count; i++) {
        if (epic->stories.items[i]->review)
            *ARRAY_PUSH(arena, &reviewed) = epic->stories.items[i]->review;
    }
    analysis->analyzer = "reviews";
    reviews_report(analysis, reviewed);
}

static void add_verdict(struct results *results, const struct epic *epic)
{
    struct arena *arena = &results->arena;
    const struct epic_totals totals = epic_add_up(epic);

    results->verdict =
        arena_printf(arena, "%s %s.", phrase_capitalised(arena, epic_label(arena, epic)),
                     epic_describe_outcome(arena, epic));
    results->verdict_tone = totals.completed == totals.stories ? TONE_GOOD : TONE_MUTED;
    if (results_count_open(results, SEVERITY_WARNING) > 0)
        results->verdict_tone =
            results_count_open(results, SEVERITY_ERROR) ? TONE_BAD : TONE_WARNING;
}

/* Turn limits are judged over the whole project, and kept where they touch the epic's tasks. */
static int add_turn_limits(struct analysis *analysis, const struct epic *epic, struct error *err)
{
    struct map tasks = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++)
        map_add(analysis->arena, &tasks, epic->stories.items[i]->place.id);
    analysis->analyzer = "turn-limits";
    analysis->focus = &tasks;
    const int result = analyze_turn_limits(analysis, err);

    analysis->focus = NULL;
    return result;
}

/* The others' facts name no epic, so more of them would not bring those analyses here. */
static void add_gaps(struct results *results)
{
    static const char *const covered[] = { "turn-limits", "epics", "reviews", NULL };

    for (size_t i = 0; i < analyzer_count; i++) {
        if (member_exists(results->metrics, analyzers[i].name))
            continue;
        analyzer_add_gap(&analyzers[i], results);
        struct gap *gap = &results->gaps.items[results->gaps.count - 1];

        if (!text_is_one_of(analyzers[i].name, covered))
            gap->need = arena_printf(&results->arena,
                                     "%s It is shown by 'debrief report', not here.", gap->need);
    }
}

static int look_back(struct analysis *analysis, const char *wanted, const char **epic_id,
                     struct error *err)
{
    struct results *results = analysis->results;
    struct arena *arena = analysis->arena;
    struct epics epics = { 0 };

    if (epics_load(analysis, &epics, err) < 0)
        return -1;
    const struct epic *epic = choose_epic(analysis, &epics, wanted, err);

    if (!epic)
        return -1;
    const char *date = place_date(arena, &epic->place);

    *epic_id = epic->place.id;
    analysis->project = epic->place.project;
    results->title = arena_printf(arena, "Retrospective: %s", epic_full_label(arena, epic));
    results->scope =
        date ? arena_printf(arena, "%s, %s", analysis->project, date) : analysis->project;
    add_sections(analysis, epic);
    if (add_turn_limits(analysis, epic, err) < 0)
        return -1;
    add_gaps(results);

    results_rank_findings(results);
    add_verdict(results, epic);
    add_figures(results, epic, epic_before(&epics, epic));
    return overview_add_sources(analysis, err);
}

int analyze_retro(sqlite3 *db, const struct settings *settings, const char *wanted,
                  struct results *results, const char **epic_id, struct error *err)
{
    struct settings all_times = *settings;
    struct analysis analysis;

    all_times.since_ms = all_times.until_ms = UNKNOWN;
    int result = overview_begin(&analysis, db, &all_times, results, err);

    if (result == 0)
        result = look_back(&analysis, wanted, epic_id, err);
    overview_end(&analysis);
    return result;
}
