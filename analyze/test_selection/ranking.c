/* Ranks test files for a change by a weighted sum of signs: in their paths, and in what failed. */
#include <math.h>

#include "analyze/test_selection/test_selection.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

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

struct changed_file {
    struct path_words words;
    const struct changed_file_record *record; /* NULL if it never changed before */
};

/* "HTTPServer" is two words. Digits, and letters beyond ASCII, count as lower case. */
static size_t word_length(const char *text)
{
    const size_t capitals = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *end = text + capitals;

    while ((*end >= 'a' && *end <= 'z') || is_digit(*end) || (unsigned char)*end > '~')
        end++;
    return capitals > 1 && end > text + capitals ? capitals - 1 : (size_t)(end - text);
}

static void add_word(struct arena *arena, struct word_set *set, const char *word)
{
    const uint64_t hash = hash_text(0, word);
    size_t at = 0;

    while (at < set->count && set->items[at] < hash)
        at++;
    if (at < set->count && set->items[at] == hash)
        return;
    *ARRAY_PUSH(arena, set) = hash;
    memmove(&set->items[at + 1], &set->items[at], (set->count - at - 1) * sizeof hash);
    set->items[at] = hash;
}

struct path_words path_words_of(struct arena *arena, const char *path)
{
    static const char *const marks[] = { "test", "tests", "suite", "spec", NULL };
    const struct strings parts = text_split(arena, text_lower(arena, path), '/');
    const char *name = path_base(path);
    const char *end = text_or(strrchr(name, '.'), name + strlen(name));
    struct path_words words = { 0 };

    for (size_t i = 0; i + 1 < parts.count; i++)
        add_word(arena, &words.folders, parts.items[i]);
    for (const char *at = name; at < end;) {
        const size_t length = word_length(at);
        const char *word = text_lower(arena, arena_strndup(arena, at, length));

        if (length > 0 && !text_is_one_of(word, marks)) {
            words.stem = hash_text(words.stem, word);
            add_word(arena, &words.name, word);
        }
        at += length > 0 ? length : 1;
    }
    return words;
}

double word_overlap(const struct word_set *a, const struct word_set *b)
{
    size_t shared = 0;

    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const uint64_t left = a->items[i];
        const uint64_t right = b->items[j];

        shared += left == right;
        i += left <= right;
        j += right <= left;
    }
    return shared ? (double)shared / (double)(a->count + b->count - shared) : 0;
}

void ranking_learn(struct suite *suite, const struct suite_run *run)
{
    struct strings failed = { 0 };

    suite->learnt_runs++;
    for (size_t i = 0; i < run->failures.count; i++) {
        struct test_file *file = run->failures.items[i].file;

        if (run->failures.items[i].class == FAILURE_COUNTED &&
            file->last_failed < suite->learnt_runs) {
            file->failures++;
            file->last_failed = suite->learnt_runs;
            strings_add(suite->arena, &failed, file->path);
        }
    }
    for (size_t i = 0; i < run->changed.count && i < MOST_PATHS_COMPARED; i++) {
        struct changed_file_record *record = map_record(suite->arena, &suite->by_changed_file,
                                                        run->changed.items[i], sizeof *record);

        record->changes++;
        for (size_t j = 0; j < failed.count; j++)
            map_count(suite->arena, &record->failures, failed.items[j]);
    }
}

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

static struct candidate weigh(const struct test_file *file, int64_t tests, const double strength[])
{
    struct candidate candidate = { file, tests, .reason = "the budget has room for it" };
    double strongest = 0;

    for (enum sign sign = 0; sign < SIGN_COUNT; sign++) {
        const double part = signs[sign].weight * strength[sign];

        candidate.score += part;
        if (part > strongest)
            candidate.reason = signs[sign].reason;
        strongest = fmax(strongest, part);
    }
    return candidate;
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

struct candidates ranking_of(struct arena *arena, const struct suite *suite, const int64_t *sizes,
                             const struct strings *changed, const struct selection *selection)
{
    ARRAY(struct changed_file) change = { 0 };
    struct candidates ranked = { 0 };

    for (size_t i = 0; i < changed->count && i < MOST_PATHS_COMPARED; i++)
        *ARRAY_PUSH(arena, &change) =
            (struct changed_file){ path_words_of(arena, changed->items[i]),
                                   map_get(&suite->by_changed_file, changed->items[i]) };
    for (size_t i = 0; i < suite->files.count; i++) {
        const struct test_file *file = suite->files.items[i];
        double strength[SIGN_COUNT] = {
            [SIGN_CHANGED] = selection->is_changed[i], [SIGN_RULE] = selection->because[i] != NULL
        };

        if (sizes[i] == 0)
            continue;
        for (size_t j = 0; j < change.count; j++)
            compare_with(&change.items[j], file, strength);
        if (file->failures > 0) {
            strength[SIGN_FAILED_OFTEN] = log1p((double)file->failures);
            strength[SIGN_FAILED_LATELY] =
                pow(fading_per_run, (double)(suite->learnt_runs - file->last_failed));
        }
        *ARRAY_PUSH(arena, &ranked) = weigh(file, sizes[i], strength);
    }
    ARRAY_SORT(&ranked, likeliest_first);
    take_within(&ranked, suite->files.rule->budget);
    return ranked;
}
