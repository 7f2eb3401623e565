/* The test-selection analyzer: what targeted runs miss, and what would catch it. */
#include "analyze/analyzers.h"
#include "analyze/policy/selection.h"
#include "analyze/test_selection/blind_spots.h"
#include "analyze/test_selection/safety_net.h"
#include "analyze/test_selection/tally.h"
#include "base/text.h"

static void observe_test_times(struct analysis *analysis, const struct suite *suite)
{
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];
        int64_t duration_ms = UNKNOWN;

        for (size_t j = 0; run->is_targeted && run->is_shown && j < run->results.count; j++) {
            if (run->results.items[j].duration_ms >= 0)
                duration_ms = sum_known(duration_ms, run->results.items[j].duration_ms);
        }
        targets_observe(analysis, TARGET_TEST_TIME, duration_ms);
    }
}

static int tally_projects(struct analysis *analysis, struct arena *scratch, struct tally *tally,
                          struct error *err)
{
    for (size_t i = 0; i < analysis->projects.count; i++) {
        const char *project = analysis->projects.items[i];

        if (analysis->project && !text_equal(project, analysis->project))
            continue;
        struct suite *suite = arena_alloc(scratch, sizeof *suite);

        if (suite_load(analysis, scratch, project, suite, err) < 0)
            return -1;
        tally_add(tally, suite);
        observe_test_times(analysis, suite);
        safety_net_check(analysis, suite);
    }
    holes_sort(&tally->holes);
    return 0;
}

static void publish(struct analysis *analysis, const struct tally *tally)
{
    const bool has_runs = tally->full_runs + tally->targeted_runs + tally->unscoped_runs > 0;
    const bool has_rule = analysis->repo && selection_is_configured(&analysis->settings->selection);

    if (!has_runs && !has_rule)
        return;
    struct section *section = analysis_add_section(analysis, "Test selection");
    json_t *metrics = analysis_add_metrics(analysis);
    const char *of_runs = tally_report(analysis, tally, section, metrics);

    holes_report(analysis, &tally->holes, section, metrics);
    const char *of_git = has_rule ? blind_spots_add(analysis, section, metrics) : NULL;

    section->conclusion = of_git && tally->full_runs == 0
                              ? arena_printf(analysis->arena, "%s %s", of_git, of_runs)
                              : of_runs;
    if (of_git && tally->full_runs > 0)
        section_add_paragraph(analysis->arena, section, of_git);
}

int analyze_test_selection(struct analysis *analysis, struct error *err)
{
    struct arena scratch = { 0 };
    struct tally tally = { 0 };
    const int result = tally_projects(analysis, &scratch, &tally, err);

    if (result == 0)
        publish(analysis, &tally);
    arena_free(&scratch);
    return result;
}
