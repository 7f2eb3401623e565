/* `debrief check tests`: which tests to run for a change. */
#include "analyze/analyze.h"
#include "analyze/policy/path_kinds.h"
#include "analyze/policy/selection.h"
#include "analyze/setup.h"
#include "analyze/test_selection/pending.h"
#include "analyze/test_selection/ranking.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    MOST_FILES_NAMED = 3
};

struct chooser {
    struct arena *arena;
    struct results *results;
    struct suite suite;
    struct candidates candidates;
    struct test_set present; /* the candidates again; the suite also knows files that are gone */
};

/* By file index: how many tests the latest full run that lists the file had in it. */
static const int64_t *recorded_sizes(struct arena *arena, const struct suite *suite)
{
    int64_t *sizes = arena_array(arena, suite->files.count, sizeof *sizes);

    for (size_t i = 0; i < suite->runs.count; i++) {
        struct arena scratch = { 0 };
        const struct suite_run *run = &suite->runs.items[i];
        const struct candidates listed = candidates_of(&scratch, suite, run);

        for (size_t j = 0; run->is_full && j < listed.count; j++)
            sizes[listed.items[j].file->index] = listed.items[j].tests;
        arena_free(&scratch);
    }
    return sizes;
}

static void find_candidates(struct chooser *chooser, const struct strings *files)
{
    struct suite *suite = &chooser->suite;
    const int64_t *sizes = recorded_sizes(chooser->arena, suite);

    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        const struct test_file *stored = map_get(&suite->files_by_path, path);

        if ((stored && stored->is_mapped) || path_kind_of(path) == PATH_TEST)
            *ARRAY_PUSH(chooser->arena, &chooser->candidates) =
                (struct candidate){ suite_file(suite, path),
                                    stored ? larger(sizes[stored->index], 1) : 1 };
    }
    for (size_t i = 0; i < chooser->candidates.count; i++) {
        const struct test_file *file = chooser->candidates.items[i].file;

        test_set_add(chooser->arena, &chooser->present, file->path, file->module);
    }
}

static void choose(struct chooser *chooser, const struct test_file *file, const char *reason)
{
    *ARRAY_PUSH(chooser->arena, &chooser->results->choice.tests) =
        (struct chosen_test){ file->path, reason };
}

static void choose_all(struct chooser *chooser, const char *reason)
{
    for (size_t i = 0; i < chooser->candidates.count; i++)
        choose(chooser, chooser->candidates.items[i].file, reason);
    chooser->results->choice.is_everything = true;
    chooser->results->verdict = arena_printf(chooser->arena, "selected everything: %s", reason);
}

static void fall_back(struct chooser *chooser, const char *problem)
{
    choose_all(chooser, problem);
    chooser->results->choice.is_fallback = true;
}

/* NULL if the rule leaves the file out. */
static const char *reason_for(struct arena *arena, const struct selection *selection,
                              const struct test_file *file)
{
    const enum selected_as how = selection_takes(selection, file->path, file->module);

    if (how == NOT_SELECTED)
        return NULL;
    if (how == SELECTED_AS_CHANGED)
        return "it changed";
    const char *because = selection_because(selection, file->path, file->module);

    if (how == SELECTED_BY_MODULE)
        return arena_printf(arena, "%s changed in its module, %s", because, file->module);
    return arena_printf(arena, "an 'also' entry adds it when %s changes", because);
}

static void choose_by_rule(struct chooser *chooser, const struct selection *selection)
{
    for (size_t i = 0; i < chooser->candidates.count; i++) {
        const struct test_file *file = chooser->candidates.items[i].file;
        const char *reason = reason_for(chooser->arena, selection, file);

        if (reason)
            choose(chooser, file, reason);
    }
}

static void choose_by_rank(struct chooser *chooser, const struct strings *changed)
{
    const struct suite *suite = &chooser->suite;
    struct experience experience = { suite };

    for (size_t i = 0; i < suite->runs.count; i++) {
        if (suite->runs.items[i].is_full)
            experience_learn(&experience, &suite->runs.items[i]);
    }
    candidates_rank(chooser->arena, &chooser->candidates, &experience, changed);
    for (size_t i = 0; i < chooser->candidates.count; i++) {
        const struct candidate *candidate = &chooser->candidates.items[i];

        if (candidate->is_taken)
            choose(chooser, candidate->file, candidate->reason);
    }
}

static void select_tests(struct chooser *chooser, const struct strings *changed, bool by_rank)
{
    struct selection selection =
        selection_of(chooser->arena, chooser->suite.rule, &chooser->present, changed);

    if (selection.problem)
        fall_back(chooser, selection.problem);
    else if (selection.wide_because)
        choose_all(chooser, selection.wide_because);
    else if (by_rank)
        choose_by_rank(chooser, changed);
    else if (selection.full_because)
        choose_all(chooser, selection.full_because);
    else
        choose_by_rule(chooser, &selection);
    selection_free(&selection);
    if (!chooser->results->verdict)
        chooser->results->verdict = arena_printf(
            chooser->arena, "selected %zu of %s", chooser->results->choice.tests.count,
            phrase_count(chooser->arena, (int64_t)chooser->candidates.count, "test file"));
}

static void decide(struct chooser *chooser, const struct settings *settings,
                   const struct pending_change *change)
{
    if (text_equal(settings->import.scope, "full"))
        choose_all(chooser, "the scope is full");
    else if (change->problem)
        fall_back(chooser, change->problem);
    else if (paths_are_documentation(&change->changed))
        chooser->results->verdict = "selected nothing: only documentation changed";
    else if (!settings->wants_recommended && !selection_is_configured(&settings->selection))
        fall_back(chooser, "no test_selection rule is configured; 'debrief init' proposes one");
    else if (change->changed.count == 0)
        chooser->results->verdict = "selected nothing: no file changed";
    else
        select_tests(chooser, &change->changed, settings->wants_recommended);
}

static void refuse_untested(struct results *results, const struct pending_change *change)
{
    struct arena *arena = &results->arena;
    const struct strings code = paths_of_code(arena, &change->changed, true);

    if (results->choice.tests.count > 0 || (code.count == 0 && !change->problem))
        return;
    results->choice.lacks_tests = true;
    if (change->problem)
        results->verdict = arena_printf(arena, "no test found, and %s", change->problem);
    else
        results->verdict = arena_printf(arena, "no test found for the change to %s",
                                        phrase_list(arena, &code, MOST_FILES_NAMED));
}

static bool has_tests(const struct chooser *chooser, const char *path)
{
    const struct selection_settings *rule = chooser->suite.rule;
    struct arena scratch = { 0 };
    const char *module = selection_module_of(&scratch, rule, path);
    struct selection selection =
        selection_of(&scratch, rule, &chooser->present, &(struct strings){ &path, 1, 1 });
    bool is_found = selection_runs_all_for(rule, path) || map_get(&chooser->present.paths, path) ||
                    (module && map_get(&chooser->present.modules, module));

    for (size_t i = 0; i < chooser->candidates.count && !is_found; i++)
        is_found =
            selection_because(&selection, chooser->candidates.items[i].file->path, NULL) != NULL;
    selection_free(&selection);
    arena_free(&scratch);
    return is_found;
}

/* The tests of the other changes must not hide that there are none for these. */
static void name_untested(const struct chooser *chooser, const struct pending_change *change)
{
    struct arena *arena = chooser->arena;
    const struct strings code = paths_of_code(arena, &change->changed, false);
    const bool can_pair = selection_is_configured(chooser->suite.rule);
    struct map remaining = { 0 };

    for (size_t i = 0; i < change->files.count; i++)
        map_add(arena, &remaining, change->files.items[i]);
    for (size_t i = 0; i < code.count && (can_pair || chooser->candidates.count == 0); i++) {
        if (map_get(&remaining, code.items[i]) && !has_tests(chooser, code.items[i]))
            strings_add(arena, &chooser->results->choice.untested, code.items[i]);
    }
}

static int check(struct analysis *analysis, struct error *err)
{
    struct chooser chooser = { analysis->arena, analysis->results };
    const struct pending_change change = pending_change_read(analysis);

    if (suite_load(analysis, analysis->arena, analysis_project_here(analysis), &chooser.suite,
                   err) < 0)
        return -1;
    analysis->results->choice.changed = change.changed;
    find_candidates(&chooser, &change.files);
    decide(&chooser, analysis->settings, &change);
    name_untested(&chooser, &change);
    refuse_untested(analysis->results, &change);
    return 0;
}

int analyze_check_tests(sqlite3 *db, const struct settings *settings, struct results *results,
                        struct error *err)
{
    return analysis_run(db, settings, results, "test-selection", check, err);
}
