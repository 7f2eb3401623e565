/*
 * What git alone shows of the rule: changes that run no test, and tests that nothing runs. The
 * rule is applied to the latest commits, each with the test files that it had.
 */
#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
#include "base/map.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_COMMITS = 300,
    MOST_FILES_CITED = 10,
    MOST_FILES_LISTED = 200
};

enum commit_runs {
    RUNS_EVERYTHING,
    RUNS_SOMETHING,
    RUNS_NOTHING_FOR_CODE,
    RUNS_NOTHING_ELSE, /* it changed no code */
    COMMIT_RUNS_COUNT
};

/* Code that a commit changed without selecting a test, and that would still select none. */
struct untested_file {
    const char *path;
    const char *latest_commit;
    int64_t commits;
};

struct survey {
    struct arena *arena;
    const struct repo *repo;
    struct test_files tests;
    git_oid tree; /* whose tests are the present ones */
    struct map untested_by_path;

    int64_t commits;
    int64_t by_runs[COMMIT_RUNS_COUNT];
    int64_t test_files;
    int64_t helper_files;                 /* code in test folders that is not taken for a test */
    ARRAY(struct untested_file) untested; /* the most often changed first */
    struct strings unreachable; /* test files that no source selects, short of running all */
    bool code_can_run_all;      /* some code is under `full_on` */
};

/* Neighbouring commits differ little, so this is far cheaper than listing each tree. */
static int move_to(struct survey *survey, const git_oid *tree, struct error *err)
{
    struct arena scratch = { 0 };
    struct repo_changes changes = { 0 };
    const int result =
        repo_list_changes(survey->repo, &scratch, &survey->tree, tree, &changes, err);

    for (size_t i = 0; i < changes.count; i++) {
        if (path_kind_of(changes.items[i].path) == PATH_TEST)
            test_files_put(&survey->tests, changes.items[i].path,
                           !git_oid_is_zero(&changes.items[i].after));
    }
    survey->tree = *tree;
    arena_free(&scratch);
    return result;
}

static enum commit_runs runs_for(const struct survey *survey, const struct strings *changed)
{
    if (paths_are_documentation(changed))
        return RUNS_NOTHING_ELSE;
    struct arena scratch = { 0 };
    const struct selection selection = selection_of(&scratch, &survey->tests, changed);
    const bool has_code = paths_of_code(&scratch, changed, false).count > 0;

    arena_free(&scratch);
    if (selection.all_because)
        return RUNS_EVERYTHING;
    if (selection.taken > 0)
        return RUNS_SOMETHING;
    return has_code ? RUNS_NOTHING_FOR_CODE : RUNS_NOTHING_ELSE;
}

static int replay(struct survey *survey, const struct repo_commit *commit, struct error *err)
{
    struct repo_changes changes = { 0 };

    if (move_to(survey, &commit->tree, err) < 0 ||
        repo_list_changes(survey->repo, survey->arena, &commit->parent_tree, &commit->tree,
                          &changes, err) < 0)
        return -1;
    const struct strings changed = repo_changed_paths(survey->arena, &changes);
    const enum commit_runs runs = runs_for(survey, &changed);

    survey->commits++;
    survey->by_runs[runs]++;
    for (size_t i = 0; runs == RUNS_NOTHING_FOR_CODE && i < changed.count; i++) {
        struct untested_file *file =
            map_record(survey->arena, &survey->untested_by_path, changed.items[i], sizeof *file);

        file->path = changed.items[i];
        if (file->commits++ == 0)
            file->latest_commit = repo_hash(survey->arena, &commit->id);
    }
    return 0;
}

static int most_changed_first(const void *a, const void *b)
{
    const struct untested_file *left = a;
    const struct untested_file *right = b;
    const int order = compare_integers(right->commits, left->commits);

    return order ? order : strcmp(left->path, right->path);
}

static void find_untested(struct survey *survey, const struct strings *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct untested_file *file = map_get(&survey->untested_by_path, files->items[i]);
        const struct strings alone = { &files->items[i], 1, 1 };

        /* Rust keeps tests inside its source files, where a path does not show them. */
        if (file && !text_ends_with(file->path, ".rs") &&
            runs_for(survey, &alone) == RUNS_NOTHING_FOR_CODE)
            *ARRAY_PUSH(survey->arena, &survey->untested) = *file;
    }
    ARRAY_SORT(&survey->untested, most_changed_first);
}

static const char *stem_key(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%" PRIu64, path_words_of(arena, path).stem);
}

/* A test that is named after code under `full_on` does run when that code changes. */
static void find_unreachable(struct survey *survey, const struct strings *files)
{
    struct arena *arena = survey->arena;
    struct strings sources = { 0 };
    struct map full_stems = { 0 };

    for (size_t i = 0; i < files->count; i++) {
        const enum path_kind kind = path_kind_of(files->items[i]);

        if (kind == PATH_CODE || kind == PATH_OTHER)
            strings_add(arena, &sources, files->items[i]);
        if (kind == PATH_CODE && selection_runs_all_for(survey->tests.rule, files->items[i]))
            map_add(arena, &full_stems, stem_key(arena, files->items[i]));
    }
    const struct selection all = selection_of(arena, &survey->tests, &sources);

    survey->code_can_run_all = full_stems.count > 0;
    for (size_t i = 0; i < survey->tests.count; i++) {
        const struct test_file *test = survey->tests.items[i];

        survey->test_files += test->is_present;
        if (test->is_present && !all.problem && !all.because[i] &&
            !map_get(&full_stems, stem_key(arena, test->path)))
            strings_add(arena, &survey->unreachable, test->path);
    }
    ARRAY_SORT(&survey->unreachable, text_order_naturally);
}

static int make_survey(struct survey *survey, const struct settings *settings, struct error *err)
{
    struct arena *arena = survey->arena;
    const struct repo_window window = { settings->since_ms, settings->until_ms, MOST_COMMITS };
    const struct repo_log log = repo_latest(survey->repo, arena, &window);
    git_oid tree = log.count > 0 ? log.items[0].tree : (git_oid){ { 0 } };
    struct strings files = { 0 };

    for (size_t i = 0; i < log.count; i++) {
        if (replay(survey, &log.items[i], err) < 0)
            return -1;
    }
    /* HEAD may be a merge, which holds more than the newest commit of the log. */
    if (!is_known(settings->until_ms))
        repo_has_commit(survey->repo, "HEAD", &tree);
    if (move_to(survey, &tree, err) < 0 ||
        repo_list_files(survey->repo, arena, &tree, &files, err) < 0)
        return -1;
    survey->helper_files = (int64_t)(paths_of_code(arena, &files, true).count -
                                     paths_of_code(arena, &files, false).count);
    find_untested(survey, &files);
    find_unreachable(survey, &files);
    return 0;
}

static struct finding *begin(struct analysis *analysis, const char *rule, const char *key,
                             int64_t count)
{
    const char *only = analysis->projects.count == 1 ? analysis->projects.items[0] : NULL;
    const char *project = text_or(analysis->settings->project, text_or(only, analysis->repo->name));
    struct finding *finding = analysis_add_finding(analysis, rule, project, "rule");

    finding->subject = "test_selection";
    finding->weight = (double)count;
    finding->caveat = "Test files are recognised by their paths, and today's rule is applied to "
                      "them. What really ran is not known from git.";
    member_set_integer(finding->data, key, count);
    return finding;
}

static void cite(struct arena *arena, struct finding *finding, json_t *files, const char *path,
                 const char *note)
{
    if (json_array_size(files) < MOST_FILES_CITED)
        finding_add_evidence(arena, finding, arena_strdup(arena, path), UNKNOWN, note);
    json_array_append_new(files, value_from_text(path));
}

static void report_untested(struct analysis *analysis, const struct survey *survey)
{
    struct arena *arena = analysis->arena;
    const int64_t commits = survey->by_runs[RUNS_NOTHING_FOR_CODE];
    struct finding *finding = begin(analysis, "test-selection-untested-change", "commits", commits);
    json_t *files = member_add_array(finding->data, "files");

    /* So many helpers are probably tests with unusual names. */
    finding->is_suspected = survey->helper_files > 2 * survey->test_files;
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
    for (size_t i = 0; i < survey->untested.count && i < MOST_FILES_LISTED; i++) {
        const struct untested_file *file = &survey->untested.items[i];

        cite(arena, finding, files, file->path,
             arena_printf(arena, "%s with no test, the latest %s",
                          phrase_count(arena, file->commits, "commit"),
                          phrase_hash(arena, file->latest_commit)));
    }
}

static void report_unreachable(struct analysis *analysis, const struct survey *survey)
{
    struct arena *arena = analysis->arena;
    const int64_t count = (int64_t)survey->unreachable.count;
    struct finding *finding = begin(analysis, "test-selection-unreachable", "test_files", count);
    json_t *files = member_add_array(finding->data, "files");

    /* They may be meant for the code that runs everything. */
    if (survey->code_can_run_all)
        finding->severity = SEVERITY_INFO;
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
    for (size_t i = 0; i < survey->unreachable.count && i < MOST_FILES_LISTED; i++)
        cite(arena, finding, files, survey->unreachable.items[i], NULL);
}

static const char *publish(struct analysis *analysis, json_t *counts, const struct survey *survey)
{
    struct arena *arena = analysis->arena;
    const int64_t *by_runs = survey->by_runs;
    const int64_t nothing = by_runs[RUNS_NOTHING_FOR_CODE] + by_runs[RUNS_NOTHING_ELSE];
    const double all = (double)survey->commits;

    member_set_integer(counts, "commits", survey->commits);
    member_set_integer(counts, "run_everything", by_runs[RUNS_EVERYTHING]);
    member_set_integer(counts, "run_something", by_runs[RUNS_SOMETHING]);
    member_set_integer(counts, "run_nothing", nothing);
    member_set_integer(counts, "untested_changes", by_runs[RUNS_NOTHING_FOR_CODE]);
    member_set_integer(counts, "test_files", survey->test_files);
    member_set_integer(counts, "unreachable_test_files", (int64_t)survey->unreachable.count);
    if (survey->untested.count > 0)
        report_untested(analysis, survey);
    if (survey->unreachable.count > 0)
        report_unreachable(analysis, survey);
    if (survey->commits == 0)
        return NULL;
    return arena_printf(
        arena, "Over the latest %s, the rule runs every test for %s, some for %s and none for %s.",
        phrase_count(arena, survey->commits, "commit"),
        phrase_percent(arena, (double)by_runs[RUNS_EVERYTHING] / all),
        phrase_percent(arena, (double)by_runs[RUNS_SOMETHING] / all),
        phrase_percent(arena, (double)nothing / all));
}

const char *blind_spots_add(struct analysis *analysis, json_t *metrics)
{
    struct arena scratch = { 0 };
    struct error err = { 0 };
    struct survey survey = { &scratch, analysis->repo,
                             .tests = { &scratch, &analysis->settings->selection } };
    const char *sentence = NULL;

    if (make_survey(&survey, analysis->settings, &err) < 0)
        sentence =
            arena_printf(analysis->arena,
                         "The rule could not be applied to the latest commits: %s.", err.message);
    else if (survey.test_files > 0) /* or every commit would look untested */
        sentence = publish(analysis, member_add_object(metrics, "blind_spots"), &survey);
    arena_free(&scratch);
    return sentence;
}
