/* The rule for which tests a change runs: applying it, and proposing one for a repository. */
#include "analyze/analyze.h"
#include "analyze/policy/path_kinds.h"
#include "analyze/test_selection/test_selection.h"
#include "base/text.h"

enum {
    MOST_GROUPS = 10, /* the whole match, and \1 to \9 */
    MOST_PATTERNS = 3 /* of a layout */
};

bool selection_is_configured(const struct selection_settings *rule)
{
    return rule->modules.count + rule->also.count + rule->full_on.count > 0;
}

const char *pattern_quote(struct arena *arena, const char *text)
{
    struct buf quoted = { 0 };

    for (const char *c = text; *c; c++) {
        if (strchr(".[()*+?{|^$\\", *c))
            buf_putc(&quoted, '\\');
        buf_putc(&quoted, *c);
    }
    return buf_finish(&quoted, arena);
}

/* The rule's `result` with what its pattern captures of the path; NULL if that does not match. */
static const char *expand(struct arena *arena, const struct path_rule *rule, const char *path,
                          bool is_pattern)
{
    regmatch_t groups[MOST_GROUPS];
    struct buf text = { 0 };

    if (regexec(rule->compiled, path, MOST_GROUPS, groups, 0) != 0)
        return NULL;
    for (const char *c = rule->result; *c; c++) {
        if (c[0] != '\\' || !is_digit(c[1])) {
            const size_t length = c[0] == '\\' && c[1] ? 2 : 1;

            buf_add(&text, c, length);
            c += length - 1;
            continue;
        }
        const regmatch_t group = groups[*++c - '0'];

        if (group.rm_so >= 0) {
            const char *captured =
                arena_strndup(arena, path + group.rm_so, (size_t)(group.rm_eo - group.rm_so));

            buf_puts(&text, is_pattern ? pattern_quote(arena, captured) : captured);
        }
    }
    return buf_finish(&text, arena);
}

/* NULL if no pattern matches. */
static const char *module_of(struct arena *arena, const struct selection_settings *rule,
                             const char *path)
{
    const char *module = NULL;

    for (size_t i = 0; i < rule->modules.count && !module; i++)
        module = expand(arena, &rule->modules.items[i], path, false);
    return module;
}

bool selection_runs_all_for(const struct selection_settings *rule, const char *path)
{
    for (size_t i = 0; i < rule->full_on.count; i++) {
        if (regexec(rule->full_on.items[i].compiled, path, 0, NULL, 0) == 0)
            return true;
    }
    return false;
}

struct test_file *test_files_put(struct test_files *files, const char *path, bool is_present)
{
    struct arena *arena = files->arena;
    struct test_file *file = map_get(&files->by_path, path);

    if (!file) {
        file = arena_alloc(arena, sizeof *file);
        *file = (struct test_file){ arena_strdup(arena, path), module_of(arena, files->rule, path),
                                    files->count, path_words_of(arena, path), .is_mapped = true };
        map_put(arena, &files->by_path, file->path, file);
        *ARRAY_PUSH(arena, files) = file;
    }
    if (file->module)
        *map_counter(arena, &files->present_by_module, file->module) +=
            is_present - file->is_present;
    file->is_present = is_present;
    return file;
}

static bool module_has_tests(const struct test_files *files, const char *module)
{
    const int64_t *present = module ? map_get(&files->present_by_module, module) : NULL;

    return present && *present > 0;
}

static void take_matching(struct arena *arena, struct selection *selection,
                          const struct test_files *files, const char *source, const char *because)
{
    regex_t pattern;

    if (regcomp(&pattern, source, REG_EXTENDED | REG_NOSUB) != 0) {
        selection->problem = arena_printf(arena, "'%s' is no valid pattern", source);
        return;
    }
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i]->is_present && !selection->because[i] &&
            regexec(&pattern, files->items[i]->path, 0, NULL, 0) == 0)
            selection->because[i] = because;
    }
    regfree(&pattern);
}

static void add_changed(struct arena *arena, struct selection *selection,
                        const struct test_files *files, const char *path, const char *module)
{
    const struct test_file *test = map_get(&files->by_path, path);
    const enum path_kind kind = path_kind_of(path);
    const bool runs_all = selection_runs_all_for(files->rule, path);
    /* Code in a module without tests lacks them. A fixture or setting there may serve any test. */
    bool is_accounted_for = kind == PATH_DOCUMENTATION || kind == PATH_TEST ||
                            (test && test->is_present) || (module && kind == PATH_CODE) ||
                            module_has_tests(files, module);

    for (size_t i = 0; i < files->rule->also.count; i++) {
        const char *source = expand(arena, &files->rule->also.items[i], path, true);

        if (source && map_add(arena, &selection->patterns, source))
            take_matching(arena, selection, files, source, path);
        is_accounted_for |= source != NULL;
    }
    if (test)
        selection->is_changed[test->index] = true;
    if (is_accounted_for && !runs_all)
        return;
    const char *because =
        arena_printf(arena, "%s changed%s", path, runs_all ? "" : ", and no rule accounts for it");

    selection->all_because = text_or(selection->all_because, because);
    if (runs_all)
        selection->full_because = text_or(selection->full_because, because);
    if (runs_all || kind != PATH_CODE)
        selection->wide_because = text_or(selection->wide_because, because);
}

struct selection selection_of(struct arena *arena, const struct test_files *files,
                              const struct strings *changed)
{
    const char **modules = arena_array(arena, changed->count, sizeof *modules);
    struct selection selection = {
        .takes = arena_array(arena, files->count, sizeof(bool)),
        .is_changed = arena_array(arena, files->count, sizeof(bool)),
        .because = arena_array(arena, files->count, sizeof(const char *)),
    };

    for (size_t i = 0; i < changed->count; i++) {
        modules[i] = module_of(arena, files->rule, changed->items[i]);
        if (modules[i] && !map_get(&selection.modules, modules[i]))
            map_put(arena, &selection.modules, modules[i], arena_strdup(arena, changed->items[i]));
    }
    /* Modules go first, as that leaves fewer files to match against each `also`. */
    for (size_t i = 0; i < files->count; i++) {
        if (files->items[i]->module)
            selection.because[i] = map_get(&selection.modules, files->items[i]->module);
    }
    for (size_t i = 0; i < changed->count; i++)
        add_changed(arena, &selection, files, changed->items[i], modules[i]);
    for (size_t i = 0; i < files->count; i++) {
        selection.takes[i] =
            files->items[i]->is_present && (selection.is_changed[i] || selection.because[i]);
        selection.taken += selection.takes[i];
    }
    if (files->rule->max_modules > 0 && (int64_t)selection.modules.count > files->rule->max_modules)
        selection.full_because =
            arena_printf(arena, "%zu modules changed", selection.modules.count);
    selection.full_because = text_or(selection.problem, selection.full_because);
    selection.all_because = text_or(selection.full_because, selection.all_because);
    return selection;
}

bool selection_has_tests(const struct test_files *files, const char *path)
{
    struct arena scratch = { 0 };
    const bool is_found = selection_runs_all_for(files->rule, path) ||
                          module_has_tests(files, module_of(&scratch, files->rule, path)) ||
                          selection_of(&scratch, files, &(struct strings){ &path, 1, 1 }).taken > 0;

    arena_free(&scratch);
    return is_found;
}

/* For `debrief init`: the usual ways to lay out code and tests, and which of them fits. */

struct layout {
    const char *name;
    struct {
        const char *match;
        const char *module;
    } patterns[MOST_PATTERNS];
};

/* A coarse layout fits easily, so a later one must fit clearly better than an earlier one. */
static const double clearly_better = 0.05;
static const double least_share_of_tests = 0.5;

static const struct layout layouts[] = {
    { "a module for each library, app or package",
      { { "^(tests?/)?((libs|apps|packages|services|strategies)/[^/]+)/", "\\2" } } },
    { "a module for each Go package",
      { { "^(.*/)?testdata/", "./\\1" }, { "^(.*/)?[^/]+\\.go$", "./\\1" } } },
    { "a module for each Maven or Gradle project", { { "^(.+)/src/(main|test)/", "\\1" } } },
    { "a module for each package under src/main and src/test",
      { { "^src/(main|test)/[^/]+/(.+)/[^/]+$", "\\2" } } },
    { "test folders that mirror the source folders",
      { { "^tests?/(unit/|integration/)?([^/]+)/", "\\2" },
        { "^(src|lib|app)/([^/]+)/", "\\2" },
        { "^([^/]+)/", "\\1" } } },
    { "test folders that mirror the folders of a package",
      { { "^tests?/(unit/|integration/)?(test_)?([^/]+)/", "\\3" },
        { "^(src/)?[^/]+/([^/]+)/", "\\2" } } },
    { "tests that are named after their source files",
      { { "(^|/)test_([^/.]+)\\.[a-z]+$", "\\2" },
        { "(^|/)([^/.]+)([._]test|[._]spec|Tests?)\\.[a-z]+$", "\\2" },
        { "(^|/)([^/.]+)\\.(py|[jt]sx?|rb|java|kt|cs|php|exs?|[ch]|cc|cpp)$", "\\2" } } },
};

static const struct layout example = { NULL, { { "^(src|tests)/([^/]+)/", "\\2" } } };

/* What every test may depend on. */
static const char shared_files[] =
    "pyproject.toml setup.py setup.cfg requirements.txt uv.lock poetry.lock conftest.py "
    "tests/conftest.py package.json package-lock.json pnpm-lock.yaml yarn.lock tsconfig.json "
    "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts go.mod go.sum "
    "Cargo.toml Cargo.lock Gemfile.lock Makefile CMakeLists.txt";

struct fit {
    const struct layout *layout;
    size_t tests; /* that share a module with code */
    double score;
};

static struct fit try_layout(const struct layout *layout, const struct strings *tests,
                             const struct strings *code)
{
    struct arena scratch = { 0 };
    struct selection_settings rule = { 0 };
    regex_t compiled[MOST_PATTERNS];
    struct map tests_by_module = { 0 };
    struct map paired_modules = { 0 };
    int64_t paired_tests = 0;
    int64_t paired_code = 0;

    for (size_t i = 0; i < MOST_PATTERNS && layout->patterns[i].match; i++) {
        if (regcomp(&compiled[i], layout->patterns[i].match, REG_EXTENDED) == 0)
            *ARRAY_PUSH(&scratch, &rule.modules) =
                (struct path_rule){ .compiled = &compiled[i], layout->patterns[i].module };
    }
    for (size_t i = 0; i < tests->count; i++)
        map_count(&scratch, &tests_by_module,
                  text_or(module_of(&scratch, &rule, tests->items[i]), ""));
    for (size_t i = 0; i < code->count; i++) {
        const char *module = module_of(&scratch, &rule, code->items[i]);
        const int64_t *its_tests = module ? map_get(&tests_by_module, module) : NULL;

        paired_code += its_tests != NULL;
        if (its_tests && map_add(&scratch, &paired_modules, module))
            paired_tests += *its_tests;
    }
    for (size_t i = 0; i < rule.modules.count; i++)
        regfree(rule.modules.items[i].compiled);
    arena_free(&scratch);
    const double of_tests = (double)paired_tests / (double)tests->count;
    const double of_code = (double)paired_code / (double)code->count;

    return (struct fit){ layout, (size_t)paired_tests,
                         of_tests < least_share_of_tests ? 0 : (of_tests + of_code) / 2 };
}

static void write_rule(struct arena *arena, struct buf *text, const struct layout *layout,
                       const struct strings *files)
{
    const struct strings shared = text_split(arena, shared_files, ' ');

    buf_puts(text, "# test_selection:\n#   modules:\n");
    for (size_t i = 0; i < MOST_PATTERNS && layout->patterns[i].match; i++)
        buf_printf(text, "#     - {match: '%s', module: '%s'}\n", layout->patterns[i].match,
                   layout->patterns[i].module);
    buf_puts(text, "#   also:\n"
                   "#     - {when: '^apps/([^/]+)/', run: '^tests/integration/\\1/'}\n"
                   "#   full_on:\n");
    for (size_t i = 0; i < shared.count; i++) {
        if (strings_contain(files, shared.items[i]))
            buf_printf(text, "#     - '^%s$'\n", pattern_quote(arena, shared.items[i]));
    }
    buf_puts(text, "#     - '^tests/fixtures/'\n#   max_modules: 5\n#   budget: 0.25\n");
}

const char *analyze_propose_selection(struct arena *arena, const char *repo_top)
{
    struct repo *repo = repo_top ? repo_open(arena, repo_top) : NULL;
    struct strings files = { 0 };
    struct strings tests = { 0 };
    struct fit best = { &example };
    struct buf text = { 0 };

    /* Without a readable index there are no files, and the example is proposed. */
    if (repo)
        repo_staged_files(repo, arena, &files, &(struct error){ 0 });
    repo_close(repo);
    const struct strings code = paths_of_code(arena, &files, false);

    for (size_t i = 0; i < files.count; i++) {
        if (path_kind_of(files.items[i]) == PATH_TEST)
            strings_add(arena, &tests, files.items[i]);
    }
    for (size_t i = 0; i < COUNT_OF(layouts) && tests.count > 0 && code.count > 0; i++) {
        const struct fit fit = try_layout(&layouts[i], &tests, &code);

        if (fit.score > best.score + clearly_better)
            best = fit;
    }
    buf_puts(&text, "## Which tests a change runs: those of its modules and those that `also` "
                    "adds; or all, for a\n"
                    "## path in `full_on` or over `max_modules`. `budget` is the share that "
                    "--recommended may take.\n");
    if (best.layout == &example)
        buf_puts(&text, "## This is only an example, as no known layout fits the repository.\n");
    else
        buf_printf(&text,
                   "## Proposed from this repository: %s.\n## It pairs %zu of %zu test files with "
                   "code. The `also` entry is only an example.\n",
                   best.layout->name, best.tests, tests.count);
    write_rule(arena, &text, best.layout, &files);
    return buf_finish(&text, arena);
}
