#include "analyze/test_selection/blind_spots.h"

#include "analyze/test_selection/survey.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_FILES_CITED = 10,
    MOST_FILES_LISTED = 200
};

static const char by_name_caveat[] = "Test files are recognised by their paths, and today's rule "
                                     "is applied to them. What really ran is not known from git.";

static struct finding *begin(struct analysis *analysis, const char *rule)
{
    const char *only = analysis->projects.count == 1 ? analysis->projects.items[0] : NULL;
    const char *project = text_or(analysis->settings->project, text_or(only, analysis->repo->name));
    struct finding *finding = analysis_add_finding(analysis, rule, project, "rule");

    finding->severity = SEVERITY_WARNING;
    finding->subject = "test_selection";
    finding->caveat = by_name_caveat;
    return finding;
}

static void cite(struct arena *arena, struct finding *finding, const char *path, const char *note)
{
    json_t *files = member(finding->data, "files");

    if (!files)
        files = member_add_array(finding->data, "files");
    if (json_array_size(files) < MOST_FILES_CITED)
        finding_add_evidence(arena, finding, arena_strdup(arena, path), UNKNOWN, note);
    json_array_append_new(files, value_from_text(path));
}

static void report_untested(struct analysis *analysis, const struct survey *survey)
{
    struct arena *arena = analysis->arena;
    const int64_t commits = survey->by_runs[RUNS_NOTHING_FOR_CODE];
    struct finding *finding = begin(analysis, "test-selection-untested-change");

    /* So many helpers are probably tests with unusual names. */
    finding->is_suspected = survey->helper_files > 2 * survey->test_files;
    finding->weight = (double)commits;
    finding->title = arena_printf(arena, "The rule selects no test for %s that changed code",
                                  phrase_count(arena, commits, "commit"));
    finding->summary = arena_printf(arena,
                                    "That is %s of the latest commits. For %s among those changed, "
                                    "it would still select none; the most often changed is %s.",
                                    phrase_rate(arena, commits, survey->commits),
                                    phrase_count(arena, (int64_t)survey->untested.count, "file"),
                                    survey->untested.items[0].path);
    finding->cause = "The files lie in no module, or in a module that has no test file.";
    finding->fix =
        "Map them to their tests under test_selection.modules or also, list them under full_on, or "
        "write the missing tests. 'debrief check tests' in a pre-commit hook stops such a change.";
    member_set_integer(finding->data, "commits", commits);
    for (size_t i = 0; i < survey->untested.count && i < MOST_FILES_LISTED; i++) {
        const struct untested_file *file = &survey->untested.items[i];

        cite(arena, finding, file->path,
             arena_printf(arena, "%s with no test, the latest %s",
                          phrase_count(arena, file->commits, "commit"),
                          phrase_hash(arena, file->latest_commit)));
    }
}

static void report_unreachable(struct analysis *analysis, const struct survey *survey)
{
    struct arena *arena = analysis->arena;
    const int64_t count = (int64_t)survey->unreachable.count;
    struct finding *finding = begin(analysis, "test-selection-unreachable");

    /* They may be meant for the code that runs everything. */
    if (survey->code_can_run_all)
        finding->severity = SEVERITY_INFO;
    finding->weight = (double)count;
    finding->title = arena_printf(arena, "The rule never selects %s for a change to source code%s",
                                  phrase_count(arena, count, "test file"),
                                  survey->code_can_run_all ? ", unless it runs everything" : "");
    finding->summary = arena_printf(
        arena,
        "Of the test files, %s run only in a full run or when test code changes. The first is %s.",
        phrase_rate(arena, count, survey->test_files), survey->unreachable.items[0]);
    finding->cause = "No source file shares their module, and no 'also' entry adds them.";
    finding->fix = "Add a test_selection.also entry that runs them when the code they test "
                   "changes, or move them into that code's module.";
    member_set_integer(finding->data, "test_files", count);
    for (size_t i = 0; i < survey->unreachable.count && i < MOST_FILES_LISTED; i++)
        cite(arena, finding, survey->unreachable.items[i], NULL);
}

static int64_t runs_nothing(const struct survey *survey)
{
    return survey->by_runs[RUNS_NOTHING_FOR_CODE] + survey->by_runs[RUNS_NOTHING_ELSE];
}

static const char *describe(struct arena *arena, const struct survey *survey)
{
    const double all = (double)survey->commits;

    return arena_printf(
        arena, "Over the latest %s, the rule runs every test for %s, some for %s and none for %s.",
        phrase_count(arena, survey->commits, "commit"),
        phrase_percent(arena, (double)survey->by_runs[RUNS_EVERYTHING] / all),
        phrase_percent(arena, (double)survey->by_runs[RUNS_SOMETHING] / all),
        phrase_percent(arena, (double)runs_nothing(survey) / all));
}

static void chart_commits(struct arena *arena, struct section *section, const struct survey *survey)
{
    static const char *const names[COMMIT_RUNS_COUNT] = { "everything", "some tests",
                                                          "nothing, though code changed",
                                                          "nothing, and no code changed" };
    static const enum tone tones[COMMIT_RUNS_COUNT] = { TONE_SECONDARY, TONE_PRIMARY, TONE_BAD,
                                                        TONE_MUTED };
    struct chart *chart =
        section_add_chart(arena, section, CHART_BARS, "Commits by what the rule runs");

    chart->description = describe(arena, survey);
    for (enum commit_runs runs = 0; runs < COMMIT_RUNS_COUNT; runs++) {
        const int64_t count = survey->by_runs[runs];
        const double x =
            chart_add_bar(arena, chart, names[runs], phrase_rate(arena, count, survey->commits));

        chart_add_point(arena, chart_add_series(arena, chart, NULL, MARK_COLUMNS, tones[runs]), x,
                        (double)count);
    }
}

static void add_metrics(json_t *metrics, const struct survey *survey)
{
    json_t *object = member_add_object(metrics, "blind_spots");

    member_set_integer(object, "commits", survey->commits);
    member_set_integer(object, "run_everything", survey->by_runs[RUNS_EVERYTHING]);
    member_set_integer(object, "run_something", survey->by_runs[RUNS_SOMETHING]);
    member_set_integer(object, "run_nothing", runs_nothing(survey));
    member_set_integer(object, "untested_changes", survey->by_runs[RUNS_NOTHING_FOR_CODE]);
    member_set_integer(object, "test_files", survey->test_files);
    member_set_integer(object, "unreachable_test_files", (int64_t)survey->unreachable.count);
}

static const char *publish(struct analysis *analysis, struct section *section,
                           const struct survey *survey)
{
    if (survey->untested.count > 0)
        report_untested(analysis, survey);
    if (survey->unreachable.count > 0)
        report_unreachable(analysis, survey);
    if (survey->commits == 0)
        return arena_printf(analysis->arena, "A change to a source file can select %s test files.",
                            phrase_of(analysis->arena,
                                      survey->test_files - (int64_t)survey->unreachable.count,
                                      survey->test_files));
    chart_commits(analysis->arena, section, survey);
    return describe(analysis->arena, survey);
}

const char *blind_spots_add(struct analysis *analysis, struct section *section, json_t *metrics)
{
    struct arena scratch = { 0 };
    struct error err = { 0 };
    struct survey survey;
    const char *sentence = NULL;

    /* Where no test file is recognised, every commit would look untested. */
    if (survey_make(analysis, &scratch, &survey, &err) < 0) {
        sentence =
            arena_printf(analysis->arena,
                         "The rule could not be applied to the latest commits: %s.", err.message);
    } else if (survey.test_files > 0) {
        add_metrics(metrics, &survey);
        sentence = publish(analysis, section, &survey);
    }
    arena_free(&scratch);
    return sentence;
}
