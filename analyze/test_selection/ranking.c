/* Ranks test files for a change by a weighted sum of signs: in their paths, and in what failed. */
#include <math.h>

#include "analyze/test_selection/test_selection.h"

enum {
    MOST_PATHS_COMPARED = 200 /* of one change; a sweeping one resembles every test anyway */
};

enum sign {
    SIGN_CHANGED,
    SIGN_SAME_STEM,
    SIGN_FAILED_TOGETHER,
    SIGN_NAME,
    SIGN_FOLDERS,
    SIGN_RULE,
    SIGN_FAILED_OFTEN,
    SIGN_FAILED_LATELY,
    SIGN_COUNT
};

/* The weights say what matters more. They were not fitted to any project. */
static const struct {
    double weight;
    const char *reason;
} signs[SIGN_COUNT] = {
    { 3, "it changed" },
    { 2, "it is named after a changed file" },
    { 1, "it failed before when one of these files changed" },
    { 1, "its name is like a changed file's" },
    { 1, "it lies near a changed file" },
    { 0.5, "the rule selects it" },
    { 0.5, "it has often failed" },
    { 0.5, "it failed lately" },
};

static const double fading_per_run = 0.98;

struct changed_file_record {
    int64_t changes;
    struct map failures; /* by test file: in how many of them it failed */
};

struct test_file_record {
    int64_t failures;
    int64_t last_failed; /* the number of the run */
};

static void *record_of(struct arena *arena, struct map *map, const char *key, size_t size)
{
    void *record = map_get(map, key);

    if (!record) {
        record = arena_alloc(arena, size);
        map_put(arena, map, key, record);
    }
    return record;
}

void history_add(struct failure_history *history, const struct suite_run *run)
{
    struct arena *arena = history->suite->arena;
    struct strings failed = { 0 };

    history->runs++;
    for (size_t i = 0; i < run->failures.count; i++) {
        const char *path = run->failures.items[i].file->path;

        if (run->failures.items[i].class != FAILURE_COUNTED)
            continue;
        struct test_file_record *record =
            record_of(arena, &history->by_test_file, path, sizeof *record);

        if (record->last_failed < history->runs) {
            *record = (struct test_file_record){ record->failures + 1, history->runs };
            strings_add(arena, &failed, path);
        }
    }
    for (size_t i = 0; i < run->changed.count && i < MOST_PATHS_COMPARED; i++) {
        struct changed_file_record *record =
            record_of(arena, &history->by_changed_file, run->changed.items[i], sizeof *record);

        record->changes++;
        for (size_t j = 0; j < failed.count; j++)
            map_count(arena, &record->failures, failed.items[j]);
    }
}

struct candidates candidates_of(struct arena *arena, const struct suite *suite,
                                const struct suite_run *run)
{
    int64_t *tests = arena_array(arena, suite->files.count, sizeof *tests);
    struct candidates candidates = { 0 };

    for (size_t i = 0; i < run->results.count; i++)
        tests[run->results.items[i].file]++;
    for (size_t i = 0; i < suite->files.count; i++) {
        if (tests[i] > 0)
            *ARRAY_PUSH(arena, &candidates) = (struct candidate){ suite->files.items[i], tests[i] };
    }
    return candidates;
}

struct changed_file {
    struct path_words words;
    const struct changed_file_record *record; /* NULL if it never changed before */
};

struct changed_files {
    const struct selection *selection;
    ARRAY(struct changed_file) files;
};

static void compare_with(const struct changed_file *changed, const struct test_file *file,
                         double strength[])
{
    const struct path_words *words = &file->words;
    const int64_t *together =
        changed->record ? map_get(&changed->record->failures, file->path) : NULL;

    if (words->stem && words->stem == changed->words.stem)
        strength[SIGN_SAME_STEM] = 1;
    strength[SIGN_NAME] =
        fmax(strength[SIGN_NAME], word_overlap(&words->name, &changed->words.name));
    strength[SIGN_FOLDERS] =
        fmax(strength[SIGN_FOLDERS], word_overlap(&words->folders, &changed->words.folders));
    if (together)
        strength[SIGN_FAILED_TOGETHER] =
            fmax(strength[SIGN_FAILED_TOGETHER],
                 (double)*together / (double)(changed->record->changes + 1));
}

static void score(struct candidate *candidate, const struct changed_files *change,
                  const struct failure_history *history)
{
    const struct test_file *file = candidate->file;
    const struct test_file_record *record = map_get(&history->by_test_file, file->path);
    double strength[SIGN_COUNT] = { 0 };
    double strongest = -1;

    strength[SIGN_CHANGED] = change->selection->is_changed[file->index];
    strength[SIGN_RULE] = change->selection->because[file->index] != NULL;
    for (size_t i = 0; i < change->files.count; i++)
        compare_with(&change->files.items[i], file, strength);
    if (record) {
        strength[SIGN_FAILED_OFTEN] = log1p((double)record->failures);
        strength[SIGN_FAILED_LATELY] =
            pow(fading_per_run, (double)(history->runs - record->last_failed));
    }
    candidate->score = 0;
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++) {
        const double part = signs[sign].weight * strength[sign];

        candidate->score += part;
        if (part > strongest) {
            strongest = part;
            candidate->reason = part > 0 ? signs[sign].reason : "the budget has room for it";
        }
    }
}

static int likeliest_first(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;
    const int order = compare_reals(right->score, left->score);

    return order ? order : strcmp(left->file->path, right->file->path);
}

/* The likeliest file is taken even if it alone is over the budget. */
static void take_within(struct candidates *candidates, double budget)
{
    int64_t all = 0;
    int64_t taken = 0;

    for (size_t i = 0; i < candidates->count; i++)
        all += candidates->items[i].tests;
    for (size_t i = 0; i < candidates->count; i++) {
        struct candidate *candidate = &candidates->items[i];

        candidate->is_taken = i == 0 || (double)(taken + candidate->tests) <= budget * (double)all;
        taken += candidate->is_taken ? candidate->tests : 0;
    }
}

void candidates_rank(struct arena *arena, struct candidates *candidates,
                     const struct failure_history *history, const struct strings *changed,
                     const struct selection *selection)
{
    struct changed_files change = { selection };

    for (size_t i = 0; i < changed->count && i < MOST_PATHS_COMPARED; i++)
        *ARRAY_PUSH(arena, &change.files) =
            (struct changed_file){ path_words_of(arena, changed->items[i]),
                                   map_get(&history->by_changed_file, changed->items[i]) };
    for (size_t i = 0; i < candidates->count; i++)
        score(&candidates->items[i], &change, history);
    ARRAY_SORT(candidates, likeliest_first);
    take_within(candidates, history->suite->files.rule->budget);
}
