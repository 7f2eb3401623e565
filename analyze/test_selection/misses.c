#include "analyze/test_selection/misses.h"

#include "analyze/policy/path_kinds.h"
#include "analyze/policy/selection.h"
#include "base/text.h"

enum {
    MOST_FILES_NAMED = 6, /* in a pattern; more are taken by their folder */
    MOST_CHANGES_COMPARED = 200
};

/* A test file that changed runs anyway, so the cause is likelier to lie in other code. */
static const char *likeliest_cause(const struct suite *suite, const struct suite_run *run,
                                   const struct test_file *file)
{
    struct arena scratch = { 0 };
    const char *likeliest = NULL;
    double best = -1;

    for (size_t i = 0; i < run->changed.count && i < MOST_CHANGES_COMPARED; i++) {
        const char *path = run->changed.items[i];
        const struct path_words words = path_words_of(&scratch, path);
        const bool is_code = !path_is_documentation(path) && !map_get(&suite->files_by_path, path);
        const double likeness = 2 * is_code + word_overlap(&words.name, &file->words.name) +
                                word_overlap(&words.folders, &file->words.folders);

        if (likeness > best) {
            best = likeness;
            likeliest = path;
        }
    }
    arena_free(&scratch);
    return likeliest;
}

static struct hole *hole_for(struct holes *holes, const struct suite *suite,
                             const struct miss *miss)
{
    struct arena *arena = suite->arena;
    const char *changed = likeliest_cause(suite, miss->run, miss->failure->file);
    const char *key = arena_printf(arena, "%s %s", miss->targeted ? "recorded" : "replayed",
                                   text_or(changed, miss->run->place.id));
    const char *full_key = project_key(arena, suite->project, key);
    struct hole *hole = map_get(&holes->by_key, full_key);

    if (!hole) {
        hole = arena_alloc(arena, sizeof *hole);
        *hole = (struct hole){ suite, miss->targeted != NULL, changed, .key = key };
        map_put(arena, &holes->by_key, full_key, hole);
        *ARRAY_PUSH(arena, &holes->all) = hole;
    }
    return hole;
}

/* A targeted run that failed stopped the change, even if the full run failed elsewhere. */
static bool was_stopped(const struct suite_run *targeted, const struct suite_run *full)
{
    if (!targeted ||
        (targeted->commit && full->commit && !commits_are_same(targeted->commit, full->commit)))
        return false;
    for (size_t i = 0; i < targeted->results.count; i++) {
        if (targeted->results.items[i].status == TEST_FAILED)
            return true;
    }
    return false;
}

void holes_add(struct holes *holes, const struct suite *suite, const struct pick *pick,
               struct miss_context context)
{
    const bool has_escaped = !pick_catches_any(pick) && !was_stopped(context.targeted, pick->run);

    for (size_t i = 0; i < pick->run->failures.count; i++) {
        const struct miss miss = { pick->run, &pick->run->failures.items[i], context.targeted };
        const uint32_t test = miss.failure->test->index;

        if (!pick_judges(pick, miss.failure) || pick->takes[test] ||
            (context.already_noted && !context.already_noted->takes[test]))
            continue;
        struct hole *hole = hole_for(holes, suite, &miss);
        const bool is_new_run =
            hole->misses.count == 0 || hole->misses.items[hole->misses.count - 1].run != pick->run;

        hole->escapes += is_new_run && has_escaped;
        hole->is_open = hole->is_open || !context.by_rule || !context.by_rule->takes[test];
        *ARRAY_PUSH(suite->arena, &hole->misses) = miss;
        if (miss.failure->file->is_mapped)
            strings_add_once(suite->arena, &hole->test_files, miss.failure->file->path);
    }
}

static int worst_first(const void *a, const void *b)
{
    const struct hole *left = *(const struct hole *const *)a;
    const struct hole *right = *(const struct hole *const *)b;
    int order = compare_integers(right->is_recorded, left->is_recorded);

    if (order == 0)
        order = compare_integers(right->escapes, left->escapes);
    if (order == 0)
        order = compare_integers((int64_t)right->misses.count, (int64_t)left->misses.count);
    if (order == 0)
        order = strcmp(left->key, right->key);
    return order ? order : strcmp(left->suite->project, right->suite->project);
}

void holes_sort(struct holes *holes)
{
    ARRAY_SORT(&holes->all, worst_first);
}

/* With its final slash; "" if there is none. */
static const char *common_folder(struct arena *arena, const struct strings *paths)
{
    const char *first = paths->items[0];
    size_t length = strlen(first);

    for (size_t i = 0; i < paths->count; i++) {
        while (length > 0 &&
               (first[length - 1] != '/' || strncmp(first, paths->items[i], length) != 0))
            length--;
    }
    return arena_strndup(arena, first, length);
}

static const char *pattern_for(struct arena *arena, const struct strings *paths, const char *folder)
{
    struct strings names = { 0 };

    if (paths->count > MOST_FILES_NAMED)
        return arena_printf(arena, "^%s", pattern_quote(arena, folder));
    if (paths->count == 1)
        return arena_printf(arena, "^%s$", pattern_quote(arena, paths->items[0]));
    for (size_t i = 0; i < paths->count; i++)
        strings_add(arena, &names, pattern_quote(arena, paths->items[i] + strlen(folder)));
    return arena_printf(arena, "^%s(%s)$", pattern_quote(arena, folder),
                        strings_join(arena, &names, "|"));
}

static int64_t tests_added(const struct hole *hole, const struct suite_run *run, const char *folder)
{
    struct arena scratch = { 0 };
    const struct pick pick = pick_by_rule(&scratch, hole->suite, run);
    int64_t added = 0;

    for (size_t i = 0; i < run->results.count; i++) {
        const struct result *result = &run->results.items[i];
        const char *path = hole->suite->files.items[result->file]->path;
        const bool is_matched = hole->test_files.count > MOST_FILES_NAMED
                                    ? text_starts_with(path, folder)
                                    : strings_contain(&hole->test_files, path);

        added += is_matched && !pick.takes[result->test];
    }
    arena_free(&scratch);
    return added;
}

struct patch hole_patch(struct arena *arena, const struct hole *hole)
{
    if (!hole->changed_file || hole->test_files.count == 0)
        return (struct patch){ 0 };
    const char *folder = common_folder(arena, &hole->test_files);
    struct patch patch = { arena_printf(arena, "^%s$", pattern_quote(arena, hole->changed_file)),
                           pattern_for(arena, &hole->test_files, folder) };

    for (size_t i = 0; i < hole->suite->runs.count; i++) {
        const struct suite_run *run = &hole->suite->runs.items[i];

        if (!run->is_full || !run->is_shown || !run->knows_changes)
            continue;
        patch.added.total += (int64_t)run->results.count;
        if (strings_contain(&run->changed, hole->changed_file))
            patch.added.hits += tests_added(hole, run, folder);
    }
    return patch;
}
