#include "ingest/formats/junit/definitions.h"

#include "base/path.h"
#include "base/text.h"

struct scan {
    struct arena *arena;
    const char *path;
    const char *text;
};

static size_t identifier_length(const char *text)
{
    size_t length = 0;

    while (is_alphanumeric(text[length]) || text[length] == '_')
        length++;
    return length;
}

static void scan_go(const struct scan *scan, struct map *tests)
{
    static const char keyword[] = "\nfunc ";

    for (const char *at = strstr(scan->text, keyword); at; at = strstr(at, keyword)) {
        at += strlen(keyword);
        paths_add(scan->arena, tests, arena_strndup(scan->arena, at, identifier_length(at)),
                  scan->path);
    }
}

/* The name or string that an argument list goes on with. Moves past it and its comma. */
static const char *next_argument(struct arena *arena, const char **at)
{
    const char *start = text_skip_space(*at);
    const bool is_quoted = *start == '"';
    const size_t length = is_quoted ? strcspn(++start, "\"\n") : identifier_length(start);

    *at = start + length + strspn(start + length, "\" ,");
    return arena_strndup(arena, start, length);
}

/* Notes the first argument, or the first two, of each macro whose name begins so. */
static void scan_macros(const struct scan *scan, const char *prefix, bool takes_two,
                        struct map *names)
{
    for (const char *at = strstr(scan->text, prefix); at; at = strstr(at, prefix)) {
        at = text_skip_space(at + identifier_length(at));
        if (*at != '(')
            continue;
        at++;
        const char *name = next_argument(scan->arena, &at);

        if (takes_two)
            name = arena_printf(scan->arena, "%s.%s", name, next_argument(scan->arena, &at));
        paths_add(scan->arena, names, name, scan->path);
    }
}

static void scan_file(struct definitions *definitions, const char *top, const char *path,
                      struct arena *arena)
{
    struct scan scan = { arena, path };
    struct input *input = NULL;
    struct error ignored;
    size_t length = 0;

    if (input_open_regular(&input, path_join(arena, top, path), &ignored) < 0)
        return;
    if (input_rest(input, &scan.text, &length, &ignored) < 0)
        scan.text = "";
    if (text_ends_with(path, ".go")) {
        scan_go(&scan, &definitions->go_tests);
    } else {
        scan_macros(&scan, "cmocka_unit_test", false, &definitions->cmocka_tests);
        scan_macros(&scan, "cmocka_run_group_tests", false, &definitions->cmocka_groups);
        scan_macros(&scan, "TEST", true, &definitions->google_tests);
    }
    input_close(input);
}

static bool is_test_source(const char *path)
{
    static const char *const extensions[] = { ".c", ".cc", ".cpp", ".cxx", NULL };

    if (text_is_one_of(strrchr(path, '.'), extensions))
        return strstr(path, "test") || strstr(path, "Test");
    return text_ends_with(path, "_test.go");
}

struct definitions definitions_read(const struct tree *tree, const char *top, struct arena *arena)
{
    struct definitions definitions = { 0 };

    for (size_t i = 0; i < tree->paths.count; i++) {
        if (is_test_source(tree->paths.items[i]))
            scan_file(&definitions, top, tree->paths.items[i], arena);
    }
    return definitions;
}

static const char *find_cmocka(const struct definitions *definitions, const struct junit_case *test)
{
    const struct strings *paths = map_get(&definitions->cmocka_tests, test->name);
    const struct strings *of_group = map_get(&definitions->cmocka_groups, text_or(test->suite, ""));
    const char *found = NULL;

    for (size_t i = 0; paths && i < paths->count; i++) {
        if (of_group && !strings_contain(of_group, paths->items[i]))
            continue;
        if (found)
            return NULL;
        found = paths->items[i];
    }
    return found;
}

/* An import path ends with the package's folder, unless that is the module's own. */
static const char *find_go(const struct strings *paths, const char *package, struct arena *scratch)
{
    const char *rooted = arena_printf(scratch, "/%s", package);
    const char *best = NULL;
    size_t best_length = 0;

    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        const size_t length = (size_t)(path_base(path) - path);
        const char *folder = arena_printf(scratch, "/%.*s", (int)length - 1, path);

        if (length > 0 && !text_ends_with(rooted, folder))
            continue;
        if (length + 1 >= best_length) {
            best = length + 1 > best_length ? path : NULL;
            best_length = length + 1;
        }
    }
    return best || paths->count > 1 ? best : paths->items[0];
}

const char *definitions_find(const struct definitions *definitions, const struct junit_case *test,
                             struct arena *scratch)
{
    if (!test->name)
        return NULL;
    if (!test->classname)
        return find_cmocka(definitions, test);
    /* A subtest or a parameter follows a slash. */
    const char *name = arena_strndup(scratch, test->name, strcspn(test->name, "/"));
    const char *key = arena_printf(scratch, "%s.%s", path_base(test->classname), name);
    const struct strings *google = map_get(&definitions->google_tests, key);
    const struct strings *go = map_get(&definitions->go_tests, name);

    if (google)
        return google->count == 1 ? google->items[0] : NULL;
    return go ? find_go(go, test->classname, scratch) : NULL;
}
