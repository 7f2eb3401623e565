/* `debrief check tests`: which tests to run for the range of the settings, or what is staged. */
#include "analyze/analyze.h"
#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
#include "base/file.h"
#include "base/path.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_FILES_NAMED = 3
};

struct chooser {
    struct arena *arena;
    struct results *results;
    struct suite suite;
    struct strings changed;
    struct strings files; /* all that there are once the change is made */
    const char *problem;  /* why git cannot tell the change; the files are then the best guess */
    ARRAY(const struct test_file *) candidates;
};

static int ask_git(const struct analysis *analysis, struct repo_changes *changes,
                   struct strings *files, struct error *err)
{
    const struct repo *repo = analysis->repo;
    const char *range = analysis->settings->limits.range;
    struct arena *arena = analysis->arena;
    struct repo_trees trees;

    if (!repo)
        return error_set(err, "%s", text_or(analysis->repo_problem, "there is no git repository"));
    if (!range) {
        if (repo_staged_changes(repo, arena, changes, err) < 0)
            return -1;
        return repo_staged_files(repo, arena, files, err);
    }
    if (repo_range_trees(repo, arena, range, &trees, err) < 0 ||
        repo_range_changes(repo, arena, &trees, changes, err) < 0)
        return -1;
    return repo_list_files(repo, arena, &trees.after, files, err);
}

/* The prefix is empty or ends with a slash. Links to folders are not followed. */
static void list_folder(struct arena *arena, const char *top, const char *prefix,
                        struct strings *files)
{
    struct strings names = { 0 };

    folder_list(arena, path_join(arena, top, prefix), &names, &(struct error){ 0 });
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_printf(arena, "%s%s", prefix, names.items[i]);
        struct stat status;

        if (names.items[i][0] == '.' || lstat(path_join(arena, top, path), &status) < 0)
            continue;
        if (!S_ISDIR(status.st_mode))
            strings_add(arena, files, path);
        else if (!folder_is_foreign(names.items[i]))
            list_folder(arena, top, arena_printf(arena, "%s/", path), files);
    }
}

static void read_change(struct chooser *chooser, const struct analysis *analysis)
{
    struct arena *arena = chooser->arena;
    struct repo_changes changes = { 0 };
    struct error err = { 0 };

    if (ask_git(analysis, &changes, &chooser->files, &err) == 0) {
        chooser->changed = repo_changed_paths(arena, &changes);
    } else {
        chooser->problem = arena_strdup(arena, err.message);
        /* The index leaves out what is ignored, such as copies in a build folder. */
        if (!analysis->repo || repo_staged_files(analysis->repo, arena, &chooser->files, &err) < 0)
            list_folder(arena, analysis->settings->top, "", &chooser->files);
    }
    ARRAY_SORT(&chooser->files, text_order_naturally);
}

/* The suite also knows test files that are gone, and does not know new ones. */
static void find_candidates(struct chooser *chooser)
{
    struct test_files *tests = &chooser->suite.files;

    for (size_t i = 0; i < tests->count; i++)
        test_files_put(tests, tests->items[i]->path, false);
    for (size_t i = 0; i < chooser->files.count; i++) {
        const char *path = chooser->files.items[i];
        const struct test_file *stored = map_get(&tests->by_path, path);

        if ((stored && stored->is_mapped) || path_kind_of(path) == PATH_TEST)
            *ARRAY_PUSH(chooser->arena, &chooser->candidates) = test_files_put(tests, path, true);
    }
}

static void choose(struct chooser *chooser, const struct test_file *file, const char *reason)
{
    *ARRAY_PUSH(chooser->arena, &chooser->results->choice.tests) =
        (struct chosen_test){ file->path, reason };
}

static void choose_all(struct chooser *chooser, const char *reason, bool is_fallback)
{
    for (size_t i = 0; i < chooser->candidates.count; i++)
        choose(chooser, chooser->candidates.items[i], reason);
    chooser->results->choice.is_everything = true;
    chooser->results->choice.is_fallback = is_fallback;
    chooser->results->verdict = arena_printf(chooser->arena, "selected everything: %s", reason);
}

static void choose_by_rule(struct chooser *chooser, const struct selection *selection)
{
    struct arena *arena = chooser->arena;

    for (size_t i = 0; i < chooser->candidates.count; i++) {
        const struct test_file *file = chooser->candidates.items[i];
        const char *because = selection->because[file->index];

        if (selection->is_changed[file->index])
            choose(chooser, file, "it changed");
        else if (file->module && map_get(&selection->modules, file->module))
            choose(chooser, file,
                   arena_printf(arena, "%s changed in its module, %s", because, file->module));
        else if (because)
            choose(chooser, file,
                   arena_printf(arena, "an 'also' entry adds it when %s changes", because));
    }
}

/* A file's size is its number of tests in the latest full run that lists it. */
static void choose_by_rank(struct chooser *chooser, const struct selection *selection)
{
    struct suite *suite = &chooser->suite;
    int64_t *sizes = arena_array(chooser->arena, suite->files.count, sizeof *sizes);

    suite_trace(suite);
    for (size_t i = 0; i < suite->runs.count; i++) {
        const struct suite_run *run = &suite->runs.items[i];

        if (!run->is_full)
            continue;
        ranking_learn(suite, run);
        for (size_t j = 0; j < run->results.count; j++)
            sizes[run->results.items[j].file] = 0;
        for (size_t j = 0; j < run->results.count; j++)
            sizes[run->results.items[j].file]++;
    }
    for (size_t i = 0; i < suite->files.count; i++)
        sizes[i] = suite->files.items[i]->is_present ? larger(sizes[i], 1) : 0;
    const struct candidates ranked =
        ranking_of(chooser->arena, suite, sizes, &chooser->changed, selection);

    for (size_t i = 0; i < ranked.count; i++) {
        if (ranked.items[i].is_taken)
            choose(chooser, ranked.items[i].file, ranked.items[i].reason);
    }
}

static void decide(struct chooser *chooser, const struct settings *settings)
{
    const struct selection selection =
        selection_of(chooser->arena, &chooser->suite.files, &chooser->changed);

    if (text_equal(settings->import.scope, "full"))
        choose_all(chooser, "the scope is full", false);
    else if (chooser->problem)
        choose_all(chooser, chooser->problem, true);
    else if (paths_are_documentation(&chooser->changed))
        chooser->results->verdict = "selected nothing: only documentation changed";
    else if (!settings->wants_recommended && !selection_is_configured(&settings->selection))
        choose_all(chooser, "no test_selection rule is configured; 'debrief init' proposes one",
                   true);
    else if (chooser->changed.count == 0)
        chooser->results->verdict = "selected nothing: no file changed";
    else if (selection.problem)
        choose_all(chooser, selection.problem, true);
    else if (selection.wide_because)
        choose_all(chooser, selection.wide_because, false);
    else if (settings->wants_recommended)
        choose_by_rank(chooser, &selection);
    else if (selection.all_because)
        choose_all(chooser, selection.all_because, false);
    else
        choose_by_rule(chooser, &selection);
    if (!chooser->results->verdict)
        chooser->results->verdict = arena_printf(
            chooser->arena, "selected %zu of %s", chooser->results->choice.tests.count,
            phrase_count(chooser->arena, (int64_t)chooser->candidates.count, "test file"));
}

static void refuse_untested(const struct chooser *chooser)
{
    struct results *results = chooser->results;
    struct arena *arena = &results->arena;
    const struct strings code = paths_of_code(arena, &chooser->changed, true);

    if (results->choice.tests.count > 0 || (code.count == 0 && !chooser->problem))
        return;
    results->choice.lacks_tests = true;
    if (chooser->problem)
        results->verdict = arena_printf(arena, "no test found, and %s", chooser->problem);
    else
        results->verdict = arena_printf(arena, "no test found for the change to %s",
                                        phrase_list(arena, &code, MOST_FILES_NAMED));
}

/* The tests of the other changes must not hide that there are none for these. */
static void name_untested(const struct chooser *chooser)
{
    struct arena *arena = chooser->arena;
    const struct strings code = paths_of_code(arena, &chooser->changed, false);
    const bool can_pair = selection_is_configured(chooser->suite.files.rule);
    struct map remaining = { 0 };

    for (size_t i = 0; i < chooser->files.count; i++)
        map_add(arena, &remaining, chooser->files.items[i]);
    for (size_t i = 0; i < code.count && (can_pair || chooser->candidates.count == 0); i++) {
        if (map_get(&remaining, code.items[i]) &&
            !selection_has_tests(&chooser->suite.files, code.items[i]))
            strings_add(arena, &chooser->results->choice.untested, code.items[i]);
    }
}

static int check(struct analysis *analysis, struct error *err)
{
    struct chooser chooser = { analysis->arena, analysis->results };
    const char *project = analysis_project_here(analysis);

    if (suite_load(analysis, analysis->arena, project, &chooser.suite, err) < 0)
        return -1;
    read_change(&chooser, analysis);
    analysis->results->choice.changed = chooser.changed;
    find_candidates(&chooser);
    decide(&chooser, analysis->settings);
    name_untested(&chooser);
    refuse_untested(&chooser);
    return 0;
}

int analyze_check_tests(sqlite3 *db, const struct settings *settings, struct results *results,
                        struct error *err)
{
    return analysis_run(db, settings, results, "test-selection", check, err);
}
