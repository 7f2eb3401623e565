/* The analyzer, and its scores in the report. Recall never stands without what was run for it. */
#include "analyze/analyzers.h"
#include "analyze/test_selection/test_selection.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"
#include "model/dataset.h"

enum {
    LEAST_FAILING_RUNS_TO_CHART = 5,
    LEAST_SAVING_MS = 1000
};

/* Reads "37 of 47 (65% to 88%)". */
static void add_recall(struct row *row, const char *key, const char *title, struct rate rate)
{
    struct arena *arena = row->arena;
    const struct interval interval = rate_interval(rate);

    row_share(row, key, title, rate_share(rate));
    row_reword(row, rate.total == 0 ? "nothing to measure"
                                    : arena_printf(arena, "%s (%s to %s)",
                                                   phrase_of(arena, rate.hits, rate.total),
                                                   phrase_percent(arena, interval.low),
                                                   phrase_percent(arena, interval.high)));
    row_share(row, arena_printf(arena, "%s_low", key), NULL, interval.low);
    row_share(row, arena_printf(arena, "%s_high", key), NULL, interval.high);
}

/* A row of the dataset's table, if it is to be shown, that fills the object in any case. */
static struct row *row_for(struct dataset *dataset, json_t *object, bool is_shown)
{
    struct row *row = is_shown ? dataset_add_row(dataset) : row_of_object(dataset->arena, NULL);

    row->object = object;
    return row;
}

/* The two tables share the object. */
static void add_score(struct dataset *caught, struct dataset *set_aside, json_t *object,
                      const char *name, const struct score *score)
{
    const int64_t *aside = score->set_aside;
    const bool sets_any_aside = aside[FAILURE_FLAKY] || aside[FAILURE_ALREADY_FAILING] ||
                                aside[FAILURE_NO_CHANGE] || aside[FAILURE_COUNTED];
    struct row *row = row_for(caught, object, score->runs > 0);
    struct row *aside_row = row_for(set_aside, object, sets_any_aside);

    row_text(row, NULL, "Selection", name);
    row_text(aside_row, NULL, "Selection", name);
    row_count(aside_row, "runs", "Full runs", score->runs);
    row_count(row, "failing_runs", NULL, score->failing_runs.total);
    row_count(row, "caught_runs", NULL, score->failing_runs.hits);
    row_count(row, "failures", NULL, score->failures.total);
    row_count(row, "caught_failures", NULL, score->failures.hits);
    row_count(row, "first_failure_runs", NULL, score->first_failures.total);
    row_count(row, "caught_first_failure_runs", NULL, score->first_failures.hits);
    row_share(row, "selection_rate", "Tests", rate_share(score->selected));
    row_share(row, "time_share", "Time", rate_share(score->time_ms));
    if (score->time_ms.total == 0)
        row_reword(row, "unknown");
    row_count(aside_row, "flaky", "Flaky", aside[FAILURE_FLAKY]);
    row_count(aside_row, "already_failing", "Already failing", aside[FAILURE_ALREADY_FAILING]);
    row_count(aside_row, "no_change", "No change", aside[FAILURE_NO_CHANGE]);
    row_count(aside_row, "unmapped", "No file", aside[FAILURE_COUNTED]);
    add_recall(row, "change_recall", "Failing runs", score->failing_runs);
    add_recall(row, "test_recall", "Failures", score->failures);
    add_recall(row, "first_failure_recall", "First failures", score->first_failures);
}

static void add_scores(struct arena *arena, const struct tally *tally, struct section *section,
                       json_t *metrics)
{
    const struct rate time_ms = tally->targeted_time_ms;
    struct dataset *caught = dataset_new(arena, NULL);
    struct dataset *set_aside = dataset_new(arena, NULL);
    json_t *recorded = member_add_object(metrics, "recorded");

    add_score(caught, set_aside, recorded, "Targeted runs, as recorded", &tally->recorded);
    member_set_integer(recorded, "saved_ms",
                       time_ms.total > 0 ? time_ms.total - time_ms.hits : UNKNOWN);
    add_score(caught, set_aside, member_add_object(metrics, "replay"), "Your rule, replayed",
              &tally->replay);
    add_score(caught, set_aside, member_add_object(metrics, "replay_later"), "Your rule, last 40%",
              &tally->replay_later);
    add_score(caught, set_aside, member_add_object(metrics, "recommended"), "Recommended, last 40%",
              &tally->recommended);
    member_set_real(metrics, "unmapped_share", rate_share(tally->unmapped));
    dataset_show(caught, section, "What each selection catches, with 95% intervals");
    dataset_show(set_aside, section, "Failures that were set aside");
}

static const char *describe(struct arena *arena, const struct score *score)
{
    const char *share = phrase_percent(arena, rate_share(score->selected));

    if (score->failing_runs.total == 0)
        return arena_printf(arena, "%s of the tests, with no failure to measure that by", share);
    return arena_printf(arena, "%s of the tests and caught %s failing runs", share,
                        phrase_of(arena, score->failing_runs.hits, score->failing_runs.total));
}

static void mark(struct arena *arena, struct chart *chart, const char *name,
                 const struct score *score, enum tone tone)
{
    if (score->failing_runs.total == 0)
        return;
    struct chart_series *series = chart_add_series(arena, chart, name, MARK_POINTS, tone);

    chart_add_point(arena, series, rate_share(score->selected), rate_share(score->failing_runs))
        ->tooltip = arena_printf(arena, "%s ran %s", name, describe(arena, score));
}

static void add_chart(struct arena *arena, const struct tally *tally, struct section *section)
{
    const double failing = (double)tally->recommended.failing_runs.total;
    struct chart *chart = section_add_chart(arena, section, CHART_PLOT,
                                            "Failing runs caught, in the last 40% of runs");
    struct chart_series *ranked = chart_add_series(arena, chart, "Ranked", MARK_LINE, TONE_PRIMARY);
    struct chart_series *by_chance =
        chart_add_series(arena, chart, "A random pick", MARK_LINE, TONE_MUTED);

    chart->x_title = "Share of the tests that is run";
    chart->x_unit = chart->unit = UNIT_SHARE;
    chart->description = arena_printf(arena, "The recommended selection ran %s.",
                                      describe(arena, &tally->recommended));
    for (size_t step = 0; step <= CURVE_STEPS; step++) {
        const double share = (double)step / CURVE_STEPS;

        chart_add_point(arena, ranked, share, (double)tally->caught_by_ranking[step] / failing);
        chart_add_point(arena, by_chance, share, tally->caught_by_chance[step] / failing);
    }
    mark(arena, chart, "Recommended", &tally->recommended, TONE_GOOD);
    mark(arena, chart, "Your rule", &tally->replay_later, TONE_BAD);
}

static struct strings list_gaps(struct arena *arena, const struct tally *tally)
{
    struct prose gaps = { arena };

    if (tally->unscoped_runs > 0)
        prose_add(&gaps,
                  "The scope of %s is not recorded. Import with --scope full or --scope targeted.",
                  phrase_count(arena, tally->unscoped_runs, "run"));
    if (tally->runs_without_changes > 0)
        prose_add(&gaps,
                  "The changed files of %s are not known. Import with --commit, in a clone that "
                  "has the commit and its parent.",
                  phrase_count(arena, tally->runs_without_changes, "full run"));
    if (tally->runs_with_untested_merges > 0)
        prose_add(&gaps,
                  "Before %s, some code went in with no recorded run, so the targeted runs of the "
                  "rest are not judged.",
                  phrase_count(arena, tally->runs_with_untested_merges, "full run"));
    if (tally->unmapped.hits > 0)
        prose_add(&gaps, "Of the results, %s could not be traced to a file.",
                  phrase_rate(arena, tally->unmapped.hits, tally->unmapped.total));
    return gaps.parts;
}

static const char *conclude(struct arena *arena, const struct tally *tally)
{
    const struct rate time_ms = tally->targeted_time_ms;
    struct prose text = { arena };

    /* What a first import of JUnit files comes to, and the one step that makes more of it. */
    if (tally->runs == tally->unscoped_runs && tally->unmapped.total > 0)
        return arena_printf(
            arena,
            "In %s, %s of %s failed. What a selection misses shows only in a full run: "
            "if these ran every test, import them with --scope full.",
            phrase_count(arena, tally->unscoped_runs, "test run"),
            tally->failed_results ? phrase_number(arena, tally->failed_results) : "none",
            phrase_count(arena, tally->unmapped.total, "test"));
    if (tally->recorded.runs > 0)
        prose_add(&text, "Targeted runs ran %s.", describe(arena, &tally->recorded));
    if (time_ms.total - time_ms.hits >= LEAST_SAVING_MS)
        prose_add(&text, "They saved %s (%s) against full runs.",
                  phrase_duration(arena, time_ms.total - time_ms.hits),
                  phrase_percent(arena, 1 - rate_share(time_ms)));
    if (tally->replay.runs > 0)
        prose_add(&text, "Replayed, your rule ran %s.", describe(arena, &tally->replay));
    if (tally->recommended.failing_runs.total >= LEAST_FAILING_RUNS_TO_CHART)
        prose_add(
            &text,
            "In the last 40%% of runs, 'debrief check tests --recommended' would have run %s.",
            describe(arena, &tally->recommended));
    if (tally->full_runs == 0)
        prose_add(&text, "A miss shows only in a full run, and none is recorded.");
    return text_or(prose_sentences(&text), "There is no selection to judge: import targeted runs, "
                                           "or set test_selection in debrief.yml.");
}

static void publish(struct analysis *analysis, struct tally *tally)
{
    const bool has_rule = analysis->repo && selection_is_configured(&analysis->settings->selection);
    struct arena *arena = analysis->arena;

    if (tally->runs == 0 && !has_rule)
        return;
    struct section *section = analysis_add_section(analysis, "Test selection");
    json_t *metrics = analysis_add_metrics(analysis);

    if (tally->recommended.failing_runs.total >= LEAST_FAILING_RUNS_TO_CHART)
        add_chart(arena, tally, section);
    add_scores(arena, tally, section, metrics);
    section_add_list(arena, section, "What could not be judged", list_gaps(arena, tally));
    misses_report(analysis, &tally->misses, section, metrics);
    const char *of_git = has_rule ? blind_spots_add(analysis, metrics) : NULL;

    section->conclusion = conclude(arena, tally);
    if (of_git && tally->full_runs > 0)
        section_add_paragraph(arena, section, of_git);
    else if (of_git)
        section->conclusion = arena_printf(arena, "%s %s", of_git, section->conclusion);
}

int analyze_test_selection(struct analysis *analysis, struct error *err)
{
    struct arena scratch = { 0 };
    struct tally tally = { 0 };
    int result = 0;

    for (size_t i = 0; i < analysis->projects.count; i++) {
        const char *project = analysis->projects.items[i];
        struct suite *suite = arena_alloc(&scratch, sizeof *suite);

        if (analysis->project && !text_equal(project, analysis->project))
            continue;
        result = suite_load(analysis, &scratch, project, suite, err);
        if (result < 0)
            break;
        suite_trace(suite);
        merges_trace(suite);
        tally_add(analysis, &tally, suite);
        safety_net_check(analysis, suite);
    }
    if (result == 0)
        publish(analysis, &tally);
    arena_free(&scratch);
    return result;
}
