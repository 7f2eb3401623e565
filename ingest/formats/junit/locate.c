/* Finding the file of each test case: by what the report calls it, else by where it is defined. */
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/junit/junit.h"
#include "ingest/formats/prose.h"

/* A repository's files, from its top. Each map gives struct strings of paths. */
struct file_index {
    struct arena *arena;
    struct strings paths;
    struct map by_stem;       /* a file's name without its extension */
    struct map by_definition; /* as "go TestPay"; read only once a test needs it */
    bool has_definitions;
};

struct best_file {
    const char *path; /* NULL if none fits, or several fit equally well */
    size_t fit;
};

static void consider(struct best_file *best, const char *path, size_t fit)
{
    if (fit >= best->fit)
        *best = (struct best_file){ fit > best->fit ? path : NULL, fit };
}

static void index_under(struct arena *arena, struct map *map, const char *key, const char *path)
{
    struct strings *paths = map_record(arena, map, key, sizeof *paths);

    if (paths->count == 0 || paths->items[paths->count - 1] != path)
        strings_add(arena, paths, path);
}

static struct strings paths_under(const struct map *map, const char *key)
{
    const struct strings *paths = map_get(map, key);

    return paths ? *paths : (struct strings){ 0 };
}

static const char *extension_of(const char *path)
{
    return text_or(strrchr(path_base(path), '.'), path + strlen(path));
}

static const char *without_extension(struct arena *arena, const char *path)
{
    return copy_to(arena, path, extension_of(path));
}

static void add_file(struct file_index *index, const char *path)
{
    struct arena *arena = index->arena;

    strings_add(arena, &index->paths, path);
    index_under(arena, &index->by_stem, without_extension(arena, path_base(path)), path);
}

static struct file_index index_commit(const struct repo *repo, const char *commit,
                                      struct arena *arena)
{
    struct file_index index = { arena };
    struct strings paths = { 0 };
    git_oid tree;

    if (repo_has_commit(repo, commit, &tree))
        repo_list_files(repo, arena, &tree, &paths, &(struct error){ 0 });
    for (size_t i = 0; i < paths.count; i++)
        add_file(&index, paths.items[i]);
    return index;
}

static int add_present(const char *path, unsigned int status, void *context)
{
    struct file_index *index = context;

    if (!(status & GIT_STATUS_WT_DELETED))
        add_file(index, arena_strdup(index->arena, path));
    return 0;
}

/* The tracked files, and the untracked ones that git does not ignore. Read once in an ingest. */
static struct file_index *index_checkout(struct junit_shared *shared, const struct repo *repo)
{
    const git_status_options options = {
        .version = GIT_STATUS_OPTIONS_VERSION,
        .show = GIT_STATUS_SHOW_WORKDIR_ONLY,
        .flags = GIT_STATUS_OPT_INCLUDE_UNMODIFIED | GIT_STATUS_OPT_INCLUDE_UNTRACKED |
                 GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS | GIT_STATUS_OPT_EXCLUDE_SUBMODULES,
    };
    struct arena *arena = &shared->arena;
    struct file_index *index = map_record(arena, &shared->checkouts, repo->top, sizeof *index);

    if (index->arena)
        return index;
    index->arena = arena;
    /* libgit2 cannot read a split or sparse index. */
    if (git_status_foreach_ext(repo->git, &options, add_present, index) < 0)
        *index = index_commit(repo, "HEAD", arena);
    return index;
}

/* By a path or a module's name. */

/*
 * Higher for a longer common ending, in whole names, and highest for equal paths. A file name
 * alone is no fit when both paths go on in different folders.
 */
static size_t fit(const char *a, const char *b)
{
    size_t i = strlen(a);
    size_t j = strlen(b);
    size_t names = 0;

    for (; i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--)
        names += a[i - 1] == '/';
    if (i == 0 && j == 0)
        return SIZE_MAX;
    if ((i == 0 && b[j - 1] == '/') || (j == 0 && a[i - 1] == '/'))
        return names + 1;
    return names > 1 ? names : 0;
}

static const char *find_path(const struct file_index *index, const char *path,
                             struct arena *scratch)
{
    const char *wanted = path_with_slashes(scratch, path);
    const struct strings paths =
        paths_under(&index->by_stem, without_extension(scratch, path_base(wanted)));
    struct best_file best = { 0 };

    while (text_starts_with(wanted, "./") || text_starts_with(wanted, "../"))
        wanted = strchr(wanted, '/') + 1;
    for (size_t i = 0; i < paths.count; i++)
        consider(&best, paths.items[i], fit(paths.items[i], wanted));
    return best.path;
}

static const char *find_module(const struct file_index *index, const char *dotted,
                               struct arena *scratch)
{
    static const char extensions[] = ".py|.java|.kt|.scala|.groovy|.cs|.rb|.php|.swift|.clj";
    char *wanted = copy_until(scratch, dotted, "$");

    for (char *mark = strpbrk(wanted, ".\\"); mark; mark = strpbrk(mark, ".\\"))
        *mark = '/';
    for (;;) {
        const struct strings paths = paths_under(&index->by_stem, path_base(wanted));
        char *last = strrchr(wanted, '/');
        struct best_file best = { 0 };

        for (size_t i = 0; i < paths.count; i++) {
            const char *path = paths.items[i];

            if (is_any(extension_of(path), extensions))
                consider(&best, path, fit(without_extension(scratch, path), wanted));
        }
        /* Only classes are dropped. Without its module, a name is that of a package. */
        if (best.path || !last || last[1] < 'A' || last[1] > 'Z')
            return best.path;
        *last = '\0';
    }
}

static const char *find_named(const struct file_index *index, const struct junit_case *test,
                              struct arena *scratch)
{
    /* node:test names a case after a file that it could not load. */
    const char *loaded = test->runner == RUNNER_NODE && !test->suite ? test->name : NULL;
    const char *const paths[] = { test->file, test->suite_file, test->classname, test->suite,
                                  loaded };
    /* pytest puts a module that it could not import where the test's name would be. */
    const char *dotted = text_or(test->classname, test->name);
    const char *path = NULL;

    for (size_t i = 0; i < COUNT_OF(paths) && !path; i++) {
        if (paths[i] && strchr(paths[i], '.'))
            path = find_path(index, paths[i], scratch);
    }
    if (path || !dotted || text_equal(test->classname, test->name) || strchr(dotted, '/'))
        return path;
    return find_module(index, dotted, scratch);
}

/* By its definition, for runners that name no file: Go, cmocka and GoogleTest. */

/* The name follows the keyword, or is in the first arguments of a macro that begins so. */
static const struct definer {
    const char *kind;
    const char *keyword;
    int arguments;
} definers[] = {
    { "go", "\nfunc ", 0 },
    { "cmocka", "cmocka_unit_test", 1 },
    { "group", "cmocka_run_group_tests", 1 },
    { "google", "TEST", 2 },
};

static size_t identifier_length(const char *text)
{
    size_t length = 0;

    while (is_alphanumeric(text[length]) || text[length] == '_')
        length++;
    return length;
}

/* The name or string that comes next. Moves past it and its comma. */
static const char *next_name(struct arena *arena, const char **at)
{
    const char *start = text_skip_space(*at);
    const size_t length = *start == '"' ? strcspn(++start, "\"\n") : identifier_length(start);

    *at = start + length + strspn(start + length, "\" ,");
    return arena_strndup(arena, start, length);
}

static void index_definitions(struct file_index *index, const struct definer *definer,
                              const char *path, const char *text)
{
    struct arena *arena = index->arena;

    for (const char *at = strstr(text, definer->keyword); at; at = strstr(at, definer->keyword)) {
        at += strlen(definer->keyword);
        if (definer->arguments > 0) {
            at = text_skip_space(at + identifier_length(at));
            if (*at != '(')
                continue;
            at++;
        }
        const char *key = arena_printf(arena, "%s %s", definer->kind, next_name(arena, &at));

        if (definer->arguments > 1)
            key = arena_printf(arena, "%s.%s", key, next_name(arena, &at));
        index_under(arena, &index->by_definition, key, path);
    }
}

static void read_source(struct file_index *index, const char *top, const char *path)
{
    const bool is_go = text_ends_with(path, "_test.go");
    const bool is_c =
        is_any(extension_of(path), ".c|.cc|.cpp|.cxx") && holds_any(path, "test|Test");
    struct input *input = NULL;
    struct error ignored;
    const char *text = NULL;
    size_t length = 0;

    if ((!is_go && !is_c) ||
        input_open_regular(&input, path_join(index->arena, top, path), &ignored) < 0)
        return;
    if (input_rest(input, &text, &length, &ignored) < 0)
        text = "";
    for (size_t i = 0; i < COUNT_OF(definers); i++) {
        if (is_go == text_equal(definers[i].kind, "go"))
            index_definitions(index, &definers[i], path, text);
    }
    input_close(input);
}

static struct strings defining(const struct file_index *index, const char *kind, const char *name,
                               struct arena *scratch)
{
    return paths_under(&index->by_definition,
                       arena_printf(scratch, "%s %s", kind, text_or(name, "")));
}

static const char *find_cmocka(const struct file_index *index, const struct junit_case *test,
                               struct arena *scratch)
{
    const struct strings paths = defining(index, "cmocka", test->name, scratch);
    const struct strings group = defining(index, "group", test->suite, scratch);
    struct best_file best = { 0 };

    for (size_t i = 0; i < paths.count; i++)
        consider(&best, paths.items[i], !group.count || strings_contain(&group, paths.items[i]));
    return best.path;
}

/* An import path ends with the package's folder, unless that is the module's own. */
static const char *find_go(struct strings paths, const char *package, struct arena *scratch)
{
    const char *rooted = arena_printf(scratch, "/%s/", package);
    struct best_file best = { 0 };

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const char *folder = arena_printf(scratch, "/%.*s", (int)(path_base(path) - path), path);

        if (paths.count == 1 || text_ends_with(rooted, folder))
            consider(&best, path, strlen(folder));
    }
    return best.path;
}

static const char *find_defined(struct file_index *index, const char *top,
                                const struct junit_case *test, struct arena *scratch)
{
    for (size_t i = 0; !index->has_definitions && i < index->paths.count; i++)
        read_source(index, top, index->paths.items[i]);
    index->has_definitions = true;
    if (!test->classname)
        return find_cmocka(index, test, scratch);
    /* A subtest or a parameter follows a slash. */
    const char *name = copy_until(scratch, test->name, "/");
    const char *in_suite = arena_printf(scratch, "%s.%s", path_base(test->classname), name);
    const struct strings google = defining(index, "google", in_suite, scratch);

    if (google.count > 0)
        return google.count == 1 ? google.items[0] : NULL;
    return find_go(defining(index, "go", name, scratch), test->classname, scratch);
}

static bool is_same_class(const struct junit_case *a, const struct junit_case *b)
{
    return a->classname && a->runner != RUNNER_NODE && a->suite == b->suite &&
           text_equal(a->classname, b->classname) && text_equal(a->file, b->file);
}

const char **junit_locate(struct import *import, const struct junit_report *report,
                          const char *commit)
{
    const char **files = arena_array(import->arena, report->cases.count, sizeof *files);
    const struct repo *repo = origins_lock_repo(import->origins, import->provenance.origin);
    const struct file_index committed = index_commit(repo, commit, import->arena);
    struct arena scratch = { 0 };
    const char *named = NULL;

    for (size_t i = 0; repo && i < report->cases.count; i++) {
        const struct junit_case *test = &report->cases.items[i];

        if (i == 0 || !is_same_class(test - 1, test)) {
            named = find_named(&committed, test, &scratch);
            if (!named)
                named = find_named(index_checkout(import->junit, repo), test, &scratch);
        }
        files[i] = named;
        if (!named && test->name)
            files[i] = find_defined(index_checkout(import->junit, repo), repo->top, test, &scratch);
        arena_reset(&scratch);
    }
    origins_unlock(import->origins);
    arena_free(&scratch);
    return files;
}
