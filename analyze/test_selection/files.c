/* Test files, and the words of a path, by which a test is likened to a source file. */
#include "analyze/test_selection/test_selection.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (unsigned char)c > '~';
}

/* "HTTPServer" is two words. */
static size_t word_length(const char *text)
{
    size_t length = 0;

    while (is_upper(text[length]))
        length++;
    if (length > 1 && is_lower(text[length]))
        return length - 1;
    while (is_lower(text[length]))
        length++;
    return length;
}

static void add_word(struct arena *arena, struct word_set *set, uint64_t word)
{
    size_t at = 0;

    while (at < set->count && set->items[at] < word)
        at++;
    if (at < set->count && set->items[at] == word)
        return;
    *ARRAY_PUSH(arena, set) = word;
    for (size_t i = set->count - 1; i > at; i--)
        set->items[i] = set->items[i - 1];
    set->items[at] = word;
}

static void read_name(struct arena *arena, struct path_words *words, const char *name)
{
    static const char *const marks[] = { "test", "tests", "suite", "spec", NULL };
    const char *end = text_or(strrchr(name, '.'), name + strlen(name));

    for (const char *at = name; at < end;) {
        const size_t length = word_length(at);
        const char *word = text_lower(arena, arena_strndup(arena, at, length));

        if (length > 0 && !text_is_one_of(word, marks)) {
            words->stem = hash_text(words->stem, word);
            add_word(arena, &words->name, hash_text(0, word));
        }
        at += length > 0 ? length : 1;
    }
}

struct path_words path_words_of(struct arena *arena, const char *path)
{
    const struct strings parts = text_split(arena, path, '/');
    struct path_words words = { 0 };

    for (size_t i = 0; i + 1 < parts.count; i++)
        add_word(arena, &words.folders, hash_text(0, text_lower(arena, parts.items[i])));
    read_name(arena, &words, path_base(path));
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

struct test_file *test_files_put(struct test_files *files, const char *path, bool is_present)
{
    struct arena *arena = files->arena;
    struct test_file *file = map_get(&files->by_path, path);

    if (!file) {
        file = arena_alloc(arena, sizeof *file);
        *file = (struct test_file){ arena_strdup(arena, path),
                                    selection_module_of(arena, files->rule, path), files->count,
                                    path_words_of(arena, path), .is_mapped = true };
        map_put(arena, &files->by_path, file->path, file);
        *ARRAY_PUSH(arena, files) = file;
    }
    if (file->module)
        *map_counter(arena, &files->present_by_module, file->module) +=
            is_present - file->is_present;
    file->is_present = is_present;
    return file;
}
