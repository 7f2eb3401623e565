#include "analyze/test_selection/survey.h"

#include "analyze/policy/path_kinds.h"
#include "analyze/policy/selection.h"
#include "analyze/test_selection/likeness.h"
#include "base/repo_diff.h"
#include "base/repo_walk.h"
#include "base/text.h"

enum {
    MOST_COMMITS = 300
};

struct tree_test {
    const char *path;
    const char *module;
    bool is_present;
};

struct surveyor {
    struct arena *arena;
    const struct repo *repo;
    const struct selection_settings *rule;
    struct survey *survey;
    git_oid tree; /* that the tests are those of */
    ARRAY(struct tree_test *) tests;
    struct map tests_by_path;
    struct map untested; /* by path */
};

static void note_test(struct surveyor *surveyor, const char *path, bool is_present)
{
    struct tree_test *test = map_get(&surveyor->tests_by_path, path);

    if (!test) {
        test = arena_alloc(surveyor->arena, sizeof *test);
        test->path = arena_strdup(surveyor->arena, path);
        test->module = selection_module_of(surveyor->arena, surveyor->rule, path);
        map_put(surveyor->arena, &surveyor->tests_by_path, test->path, test);
        *ARRAY_PUSH(surveyor->arena, &surveyor->tests) = test;
    }
    test->is_present = is_present;
}

/* Neighbouring commits differ little, so this is far cheaper than listing each tree. */
static int move_to(struct surveyor *surveyor, const git_oid *tree, struct error *err)
{
    struct arena scratch = { 0 };
    struct repo_changes changes = { 0 };
    const int result =
        repo_list_changes(surveyor->repo, &scratch, &surveyor->tree, tree, &changes, err);

    for (size_t i = 0; i < changes.count; i++) {
        if (path_kind_of(changes.items[i].path) == PATH_TEST)
            note_test(surveyor, changes.items[i].path, !git_oid_is_zero(&changes.items[i].after));
    }
    surveyor->tree = *tree;
    arena_free(&scratch);
    return result;
}

static bool takes_any(const struct surveyor *surveyor, const struct selection *selection)
{
    for (size_t i = 0; i < surveyor->tests.count; i++) {
        const struct tree_test *test = surveyor->tests.items[i];

        if (test->is_present &&
            selection_takes(selection, test->path, test->module) != NOT_SELECTED)
            return true;
    }
    return false;
}

static struct selection select_for(struct arena *arena, const struct surveyor *surveyor,
                                   const struct strings *changed)
{
    struct test_set present = { 0 };

    for (size_t i = 0; i < surveyor->tests.count; i++) {
        const struct tree_test *test = surveyor->tests.items[i];

        if (test->is_present)
            test_set_add(arena, &present, test->path, test->module);
    }
    return selection_of(arena, surveyor->rule, &present, changed);
}

static enum commit_runs runs_for(const struct surveyor *surveyor, const struct strings *changed)
{
    if (paths_are_documentation(changed))
        return RUNS_NOTHING_ELSE;
    struct arena scratch = { 0 };
    struct selection selection = select_for(&scratch, surveyor, changed);
    enum commit_runs runs = RUNS_NOTHING_ELSE;

    if (selection.full_because)
        runs = RUNS_EVERYTHING;
    else if (takes_any(surveyor, &selection))
        runs = RUNS_SOMETHING;
    else if (paths_of_code(&scratch, changed, false).count > 0)
        runs = RUNS_NOTHING_FOR_CODE;
    selection_free(&selection);
    arena_free(&scratch);
    return runs;
}

static void note_untested(struct surveyor *surveyor, const char *path, const git_oid *commit)
{
    struct untested_file *file = map_get(&surveyor->untested, path);

    if (!file) {
        file = arena_alloc(surveyor->arena, sizeof *file);
        *file = (struct untested_file){ path, repo_hash(surveyor->arena, commit) };
        map_put(surveyor->arena, &surveyor->untested, path, file);
    }
    file->commits++;
}

static int replay(struct surveyor *surveyor, const struct repo_commit *commit, struct error *err)
{
    struct repo_changes changes = { 0 };

    if (move_to(surveyor, &commit->tree, err) < 0 ||
        repo_list_changes(surveyor->repo, surveyor->arena, &commit->parent_tree, &commit->tree,
                          &changes, err) < 0)
        return -1;
    const struct strings changed = repo_changed_paths(surveyor->arena, &changes);
    const enum commit_runs runs = runs_for(surveyor, &changed);

    surveyor->survey->commits++;
    surveyor->survey->by_runs[runs]++;
    for (size_t i = 0; runs == RUNS_NOTHING_FOR_CODE && i < changed.count; i++)
        note_untested(surveyor, changed.items[i], &commit->id);
    return 0;
}

static int most_changed_first(const void *a, const void *b)
{
    const struct untested_file *left = a;
    const struct untested_file *right = b;
    const int order = compare_integers(right->commits, left->commits);

    return order ? order : strcmp(left->path, right->path);
}

static void find_untested(const struct surveyor *surveyor, const struct strings *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct untested_file *file = map_get(&surveyor->untested, files->items[i]);
        const struct strings alone = { &files->items[i], 1, 1 };

        /* Rust keeps tests inside its source files, where a path does not show them. */
        if (file && !text_ends_with(file->path, ".rs") &&
            runs_for(surveyor, &alone) == RUNS_NOTHING_FOR_CODE)
            *ARRAY_PUSH(surveyor->arena, &surveyor->survey->untested) = *file;
    }
    ARRAY_SORT(&surveyor->survey->untested, most_changed_first);
}

static const char *stem_key(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%" PRIu64, path_words_of(arena, path).stem);
}

/* A test that is named after code under `full_on` does run when that code changes. */
static void find_unreachable(const struct surveyor *surveyor, const struct strings *files)
{
    struct arena *arena = surveyor->arena;
    struct strings sources = { 0 };
    struct map full_stems = { 0 };

    for (size_t i = 0; i < files->count; i++) {
        const enum path_kind kind = path_kind_of(files->items[i]);

        if (kind == PATH_CODE || kind == PATH_OTHER)
            strings_add(arena, &sources, files->items[i]);
        if (kind == PATH_CODE && selection_runs_all_for(surveyor->rule, files->items[i]))
            map_add(arena, &full_stems, stem_key(arena, files->items[i]));
    }
    struct selection all = select_for(arena, surveyor, &sources);

    surveyor->survey->code_can_run_all = full_stems.count > 0;
    for (size_t i = 0; i < surveyor->tests.count; i++) {
        const struct tree_test *test = surveyor->tests.items[i];

        surveyor->survey->test_files += test->is_present;
        if (test->is_present && !all.problem &&
            !selection_because(&all, test->path, test->module) &&
            !map_get(&full_stems, stem_key(arena, test->path)))
            strings_add(arena, &surveyor->survey->unreachable, test->path);
    }
    selection_free(&all);
    ARRAY_SORT(&surveyor->survey->unreachable, text_order_naturally);
}

/* HEAD may be a merge, which holds more than the newest commit of the log. */
static git_oid final_tree(const struct analysis *analysis, const struct repo_log *log)
{
    git_oid tree = log->count > 0 ? log->items[0].tree : (git_oid){ { 0 } };
    git_object *head = NULL;

    if (!is_known(analysis->settings->until_ms) &&
        git_revparse_single(&head, analysis->repo->git, "HEAD^{tree}") == 0)
        tree = *git_object_id(head);
    git_object_free(head);
    return tree;
}

int survey_make(const struct analysis *analysis, struct arena *arena, struct survey *survey,
                struct error *err)
{
    const struct settings *settings = analysis->settings;
    const struct repo_window window = { settings->since_ms, settings->until_ms, MOST_COMMITS };
    const struct repo_log log = repo_latest(analysis->repo, arena, &window);
    struct surveyor surveyor = { arena, analysis->repo, &settings->selection, survey };
    struct strings files = { 0 };

    *survey = (struct survey){ 0 };
    for (size_t i = 0; i < log.count; i++) {
        if (replay(&surveyor, &log.items[i], err) < 0)
            return -1;
    }
    const git_oid tree = final_tree(analysis, &log);

    if (move_to(&surveyor, &tree, err) < 0 ||
        repo_list_files(analysis->repo, arena, &tree, &files, err) < 0)
        return -1;
    survey->helper_files = (int64_t)(paths_of_code(arena, &files, true).count -
                                     paths_of_code(arena, &files, false).count);
    find_untested(&surveyor, &files);
    find_unreachable(&surveyor, &files);
    return 0;
}
