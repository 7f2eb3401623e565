/* Proposing a rule from how a repository lays out its code and tests. */
#include "analyze/analyze.h"
#include "analyze/policy/path_kinds.h"
#include "analyze/policy/selection.h"
#include "base/repo_proposal.h"
#include "base/text.h"

enum {
    MOST_PATTERNS = 3
};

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
      {
          { "^(tests?/)?((libs|apps|packages|services|strategies)/[^/]+)/", "\\2" },
      } },
    { "a module for each Go package",
      {
          { "^(.*/)?testdata/", "./\\1" },
          { "^(.*/)?[^/]+\\.go$", "./\\1" },
      } },
    { "a module for each Maven or Gradle project",
      {
          { "^(.+)/src/(main|test)/", "\\1" },
      } },
    { "a module for each package under src/main and src/test",
      {
          { "^src/(main|test)/[^/]+/(.+)/[^/]+$", "\\2" },
      } },
    { "test folders that mirror the source folders",
      {
          { "^tests?/(unit/|integration/)?([^/]+)/", "\\2" },
          { "^(src|lib|app)/([^/]+)/", "\\2" },
          { "^([^/]+)/", "\\1" },
      } },
    { "test folders that mirror the folders of a package",
      {
          { "^tests?/(unit/|integration/)?(test_)?([^/]+)/", "\\3" },
          { "^(src/)?[^/]+/([^/]+)/", "\\2" },
      } },
    { "tests that are named after their source files",
      {
          { "(^|/)test_([^/.]+)\\.[a-z]+$", "\\2" },
          { "(^|/)([^/.]+)([._]test|[._]spec|Tests?)\\.[a-z]+$", "\\2" },
          { "(^|/)([^/.]+)\\.(py|[jt]sx?|rb|java|kt|cs|php|exs?|[ch]|cc|cpp)$", "\\2" },
      } },
};

static const struct layout example = { NULL,
                                       {
                                           { "^(src|tests)/([^/]+)/", "\\2" },
                                       } };

/* What every test may depend on. */
static const char *const shared_files[] = { "pyproject.toml",  "setup.py",
                                            "setup.cfg",       "requirements.txt",
                                            "uv.lock",         "poetry.lock",
                                            "conftest.py",     "tests/conftest.py",
                                            "package.json",    "package-lock.json",
                                            "pnpm-lock.yaml",  "yarn.lock",
                                            "tsconfig.json",   "pom.xml",
                                            "build.gradle",    "build.gradle.kts",
                                            "settings.gradle", "settings.gradle.kts",
                                            "go.mod",          "go.sum",
                                            "Cargo.toml",      "Cargo.lock",
                                            "Gemfile.lock",    "Makefile",
                                            "CMakeLists.txt" };

/* The tests, or the code. */
struct side {
    struct strings paths;
    struct strings modules; /* of those paths that have one */
    struct map module_set;
};

struct fit {
    const struct layout *layout;
    size_t tests; /* that share a module with code */
    double score;
};

static void assign_modules(struct arena *arena, const struct selection_settings *rule,
                           struct side *side)
{
    for (size_t i = 0; i < side->paths.count; i++) {
        const char *module = selection_module_of(arena, rule, side->paths.items[i]);

        if (module) {
            strings_add(arena, &side->modules, module);
            map_add(arena, &side->module_set, module);
        }
    }
}

static size_t count_paired(const struct side *side, const struct side *other)
{
    size_t paired = 0;

    for (size_t i = 0; i < side->modules.count; i++)
        paired += map_get(&other->module_set, side->modules.items[i]) != NULL;
    return paired;
}

static struct fit try_layout(const struct layout *layout, struct side tests, struct side code)
{
    struct arena scratch = { 0 };
    struct selection_settings rule = { 0 };
    regex_t compiled[MOST_PATTERNS];

    for (size_t i = 0; i < MOST_PATTERNS && layout->patterns[i].match; i++) {
        if (regcomp(&compiled[i], layout->patterns[i].match, REG_EXTENDED) == 0)
            *ARRAY_PUSH(&scratch, &rule.modules) =
                (struct path_rule){ layout->patterns[i].match, &compiled[i],
                                    layout->patterns[i].module };
    }
    assign_modules(&scratch, &rule, &tests);
    assign_modules(&scratch, &rule, &code);
    const size_t paired = count_paired(&tests, &code);
    const double of_tests = (double)paired / (double)tests.paths.count;
    const double of_code = (double)count_paired(&code, &tests) / (double)code.paths.count;

    for (size_t i = 0; i < rule.modules.count; i++)
        regfree(rule.modules.items[i].compiled);
    arena_free(&scratch);
    return (struct fit){ layout, paired,
                         of_tests < least_share_of_tests ? 0 : (of_tests + of_code) / 2 };
}

static struct fit best_fit(const struct side *tests, const struct side *code)
{
    struct fit best = { &example };

    if (tests->paths.count == 0 || code->paths.count == 0)
        return best;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const struct fit fit = try_layout(&layouts[i], *tests, *code);

        if (fit.score > best.score + clearly_better)
            best = fit;
    }
    return best;
}

static void write_full_on(struct arena *arena, struct buf *text, const struct strings *files)
{
    struct strings patterns = { 0 };

    for (size_t i = 0; i < COUNT_OF(shared_files); i++) {
        if (strings_contain(files, shared_files[i]))
            strings_add(arena, &patterns,
                        arena_printf(arena, "^%s$", pattern_quote(arena, shared_files[i])));
    }
    strings_add(arena, &patterns, "^tests/fixtures/");
    buf_puts(text, "#   full_on:\n");
    for (size_t i = 0; i < patterns.count; i++)
        buf_printf(text, "#     - '%s'\n", patterns.items[i]);
}

static void write_rule(struct arena *arena, struct buf *text, const struct layout *layout,
                       const struct strings *files)
{
    buf_puts(text, "# test_selection:\n#   modules:\n");
    for (size_t i = 0; i < MOST_PATTERNS && layout->patterns[i].match; i++)
        buf_printf(text, "#     - {match: '%s', module: '%s'}\n", layout->patterns[i].match,
                   layout->patterns[i].module);
    buf_puts(text, "#   also:\n"
                   "#     - {when: '^apps/([^/]+)/', run: '^tests/integration/\\1/'}\n");
    write_full_on(arena, text, files);
    buf_puts(text, "#   max_modules: 5\n#   budget: 0.25\n");
}

/* Without a readable index there are none, and the example is proposed. */
static struct strings tracked_files(struct arena *arena, const char *repo_top)
{
    struct repo *repo = repo_top ? repo_open(arena, repo_top) : NULL;
    struct strings files = { 0 };
    struct error ignored = { 0 };

    if (repo)
        repo_staged_files(repo, arena, &files, &ignored);
    repo_close(repo);
    return files;
}

const char *analyze_propose_selection(struct arena *arena, const char *repo_top)
{
    const struct strings files = tracked_files(arena, repo_top);
    const struct side code = { paths_of_code(arena, &files, false) };
    struct side tests = { 0 };
    struct buf text = { 0 };

    for (size_t i = 0; i < files.count; i++) {
        if (path_kind_of(files.items[i]) == PATH_TEST)
            strings_add(arena, &tests.paths, files.items[i]);
    }
    const struct fit fit = best_fit(&tests, &code);

    buf_puts(&text, "## Which tests a change runs: those of its modules and those that `also` "
                    "adds; or all, for a\n"
                    "## path in `full_on` or over `max_modules`. `budget` is the share that "
                    "--recommended may take.\n");
    if (fit.layout == &example)
        buf_puts(&text, "## This is only an example, as no known layout fits the repository.\n");
    else
        buf_printf(&text,
                   "## Proposed from this repository: %s.\n## It pairs %zu of %zu test files with "
                   "code. The `also` entry is only an example.\n",
                   fit.layout->name, fit.tests, tests.paths.count);
    write_rule(arena, &text, fit.layout, &files);
    return buf_finish(&text, arena);
}
