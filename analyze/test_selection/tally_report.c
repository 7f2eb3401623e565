/* The scores in the report. Recall never stands without what was run to reach it. */
#include "analyze/test_selection/tally.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_FAILING_RUNS_TO_CHART = 5,
    LEAST_SAVING_MS = 1000
};

static void add_recall(struct arena *arena, json_t *entry, const char *name, struct rate rate)
{
    const struct interval interval = rate_interval(rate);

    member_set_real(entry, name, rate_share(rate));
    member_set_real(entry, arena_printf(arena, "%s_low", name), interval.low);
    member_set_real(entry, arena_printf(arena, "%s_high", name), interval.high);
}

static json_t *add_metrics(struct arena *arena, json_t *metrics, const char *name,
                           const struct score *score)
{
    json_t *entry = member_add_object(metrics, name);

    member_set_integer(entry, "runs", score->runs);
    member_set_integer(entry, "failing_runs", score->failing_runs.total);
    member_set_integer(entry, "caught_runs", score->failing_runs.hits);
    member_set_integer(entry, "failures", score->failures.total);
    member_set_integer(entry, "caught_failures", score->failures.hits);
    member_set_integer(entry, "first_failure_runs", score->first_failures.total);
    member_set_integer(entry, "caught_first_failure_runs", score->first_failures.hits);
    member_set_real(entry, "selection_rate", rate_share(score->selected));
    member_set_real(entry, "time_share", rate_share(score->time_ms));
    member_set_integer(entry, "flaky", score->set_aside[FAILURE_FLAKY]);
    member_set_integer(entry, "already_failing", score->set_aside[FAILURE_ALREADY_FAILING]);
    member_set_integer(entry, "no_change", score->set_aside[FAILURE_NO_CHANGE]);
    member_set_integer(entry, "unmapped", score->unmapped);
    add_recall(arena, entry, "change_recall", score->failing_runs);
    add_recall(arena, entry, "test_recall", score->failures);
    add_recall(arena, entry, "first_failure_recall", score->first_failures);
    return entry;
}

static bool sets_any_aside(const struct score *score)
{
    int64_t count = score->unmapped;

    for (size_t i = FAILURE_FLAKY; i < FAILURE_CLASS_COUNT; i++)
        count += score->set_aside[i];
    return count > 0;
}

static void add_rows(struct arena *arena, struct table *caught, struct table *set_aside,
                     const char *name, const struct score *score)
{
    if (score->runs == 0)
        return;
    table_add(arena, caught, name);
    table_add(arena, caught, phrase_percent(arena, rate_share(score->selected)));
    table_add(arena, caught,
              score->time_ms.total > 0 ? phrase_percent(arena, rate_share(score->time_ms))
                                       : "unknown");
    table_add(arena, caught, recall_phrase(arena, score->failing_runs));
    table_add(arena, caught, recall_phrase(arena, score->failures));
    table_add(arena, caught, recall_phrase(arena, score->first_failures));
    if (!sets_any_aside(score))
        return;
    table_add(arena, set_aside, name);
    table_add(arena, set_aside, phrase_number(arena, score->runs));
    for (enum failure_class class = FAILURE_FLAKY; class < FAILURE_CLASS_COUNT; class ++)
        table_add(arena, set_aside, phrase_number(arena, score->set_aside[class]));
    table_add(arena, set_aside, phrase_number(arena, score->unmapped));
}

static void add_tables(struct arena *arena, const struct tally *tally, struct section *section)
{
    struct table *caught =
        section_add_table(arena, section, "What each selection catches, with 95% intervals",
                          "Selection|>Tests|>Time|>Failing runs|>Failures|>First failures");
    struct table *set_aside =
        section_add_table(arena, section, "Failures that were set aside",
                          "Selection|>Full runs|>Flaky|>Already failing|>No change|>No file");

    add_rows(arena, caught, set_aside, "Targeted runs, as recorded", &tally->recorded);
    add_rows(arena, caught, set_aside, "Your rule, replayed", &tally->replay);
    add_rows(arena, caught, set_aside, "Your rule, last 40%", &tally->replay_later);
    add_rows(arena, caught, set_aside, "Recommended, last 40%", &tally->recommended);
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
    struct strings gaps = { 0 };

    if (tally->unscoped_runs > 0)
        strings_add(
            arena, &gaps,
            arena_printf(
                arena,
                "The scope of %s is not recorded. Import with --scope full or --scope targeted.",
                phrase_count(arena, tally->unscoped_runs, "run")));
    if (tally->runs_without_changes > 0)
        strings_add(arena, &gaps,
                    arena_printf(arena,
                                 "The changed files of %s are not known. Import with --commit, in "
                                 "a clone that has the commit and its parent.",
                                 phrase_count(arena, tally->runs_without_changes, "full run")));
    if (tally->unmapped.hits > 0)
        strings_add(arena, &gaps,
                    arena_printf(arena, "Of the results, %s could not be traced to a file.",
                                 phrase_rate(arena, tally->unmapped.hits, tally->unmapped.total)));
    return gaps;
}

/* What a first import of JUnit files comes to, and the one step that makes more of it. */
static const char *describe_unscoped(struct arena *arena, const struct tally *tally)
{
    return arena_printf(arena,
                        "In %s, %s of %s failed. What a selection misses shows only in a full run: "
                        "if these ran every test, import them with --scope full.",
                        phrase_count(arena, tally->unscoped_runs, "test run"),
                        tally->failed_results ? phrase_number(arena, tally->failed_results)
                                              : "none",
                        phrase_count(arena, tally->unmapped.total, "test"));
}

static const char *conclude(struct arena *arena, const struct tally *tally)
{
    const struct rate time_ms = tally->targeted_time_ms;
    struct buf text = { 0 };

    if (tally->full_runs + tally->targeted_runs == 0 && tally->unmapped.total > 0)
        return describe_unscoped(arena, tally);
    if (tally->recorded.runs > 0)
        buf_printf(&text, "Targeted runs ran %s. ", describe(arena, &tally->recorded));
    if (time_ms.total - time_ms.hits >= LEAST_SAVING_MS)
        buf_printf(&text, "They saved %s (%s) against full runs. ",
                   phrase_duration(arena, time_ms.total - time_ms.hits),
                   phrase_percent(arena, 1 - rate_share(time_ms)));
    if (tally->replay.runs > 0)
        buf_printf(&text, "Replayed, your rule ran %s. ", describe(arena, &tally->replay));
    if (tally->recommended.failing_runs.total >= LEAST_FAILING_RUNS_TO_CHART)
        buf_printf(
            &text,
            "In the last 40%% of runs, 'debrief check tests --recommended' would have run %s. ",
            describe(arena, &tally->recommended));
    if (tally->full_runs == 0)
        buf_puts(&text, "A miss shows only in a full run, and none is recorded.");
    else if (text.length == 0)
        buf_puts(&text, "There is no selection to judge: import targeted runs, or set "
                        "test_selection in debrief.yml.");
    return text_trim(arena, buf_finish(&text, arena));
}

const char *tally_report(struct analysis *analysis, const struct tally *tally,
                         struct section *section, json_t *metrics)
{
    struct arena *arena = analysis->arena;
    const struct rate time_ms = tally->targeted_time_ms;
    json_t *recorded = add_metrics(arena, metrics, "recorded", &tally->recorded);

    member_set_integer(recorded, "saved_ms",
                       time_ms.total > 0 ? time_ms.total - time_ms.hits : UNKNOWN);
    add_metrics(arena, metrics, "replay", &tally->replay);
    add_metrics(arena, metrics, "replay_later", &tally->replay_later);
    add_metrics(arena, metrics, "recommended", &tally->recommended);
    member_set_real(metrics, "unmapped_share", rate_share(tally->unmapped));
    if (tally->recommended.failing_runs.total >= LEAST_FAILING_RUNS_TO_CHART)
        add_chart(arena, tally, section);
    add_tables(arena, tally, section);
    section_add_list(arena, section, "What could not be judged", list_gaps(arena, tally));
    return conclude(arena, tally);
}
