#include "analyze/policy/path_kinds.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"

enum {
    LONGEST_FOLDER_NAME = 255
};

static const char *const code_endings[] = {
    ".py",  ".js",     ".jsx",  ".mjs", ".cjs",   ".ts",     ".tsx", ".mts",  ".cts",
    ".vue", ".svelte", ".java", ".kt",  ".scala", ".groovy", ".clj", ".go",   ".rs",
    ".rb",  ".php",    ".cs",   ".fs",  ".swift", ".m",      ".c",   ".cc",   ".cpp",
    ".cxx", ".h",      ".hpp",  ".ex",  ".exs",   ".erl",    ".hs",  ".dart", ".lua",
    ".pl",  ".pm",     ".t",    ".r",   ".jl",    ".zig",    ".sh",  ".bats", NULL
};

/* Build files and test settings that are written in a programming language. */
static const char *const build_names[] = { "setup.py",
                                           "noxfile.py",
                                           "conanfile.py",
                                           "*.config.[jt]s",
                                           "*.config.[cm][jt]s",
                                           "*.conf.js",
                                           "*.setup.[jt]s",
                                           "setupTests.*",
                                           ".*rc.*js",
                                           "[Gg]ulpfile.*",
                                           "Gruntfile.*",
                                           "build.rs",
                                           "build.sh",
                                           "build.zig",
                                           "mix.exs",
                                           "project.clj",
                                           "Package.swift",
                                           "Setup.hs",
                                           NULL };

static const char *const foreign_folders[] = { "node_modules",  "vendor", "third_party",
                                               "site-packages", ".venv",  "venv",
                                               ".git",          NULL };
static const char *const test_folders[] = { "test", "tests", "__tests__", "spec", NULL };
static const char *const data_folders[] = { "testdata", "__fixtures__", "__mocks__",
                                            "__snapshots__", NULL };
static const char *const helper_folders[] = { "fixtures", "helpers", "support", "utils",     "util",
                                              "common",   "mocks",   "data",    "resources", "lib",
                                              "bench",    "fuzz",    NULL };

/* Names that a test runner picks up wherever they lie. */
static const char *const test_names[] = { "test_*.py", "*_test.*",  "*_unittest.*", "tests.py",
                                          "*.test.*",  "*.spec.*",  "*.cy.[jt]s",   "*_spec.rb",
                                          "*.bats",    "*Tests.cs", "*Tests.swift", NULL };

/* Names that the product's own code may have too, so that they count only in a test folder. */
static const char *const test_folder_names[] = {
    "test[_-]*",      "*[_-]tests.*", "*-test.*",      "*_spec.*", "Test[A-Z]*.java",
    "*Test.*",        "*Tests.*",     "*Suite.*",      "*Spec.*",  "*IT.java",
    "*TestCase.java", "*.t",          "test[a-z]*.py", NULL
};

/* In these languages any file in a test folder is taken for a test. */
static const char *const plain_test_names[] = { "*.js",  "*.jsx", "*.[cm]js", "*.ts",
                                                "*.tsx", "*.rs",  "*.c",      "*.cc",
                                                "*.cpp", "*.sh",  NULL };

static const char *const helper_names[] = {
    "conftest.py", "__init__.py", "test_helper.*", "spec_helper.*",
    "Abstract*",   "TestUtil.*",  "testutil*",     "testing.*",
    "testhelper*", "TestUtils.*", "TestHelper.*",  "TestBase.*",
    "*.h",         "*.hpp",       "*.d.ts",        NULL
};
static const char *const plain_helper_names[] = {
    "*[Hh]elper*", "*[Uu]til*", "[Ss]etup*", "common.*", "fixture*",    "mock*", "*.config.*",
    "mod.rs",      "lib.*",     "main.c*",   "run.sh",   "run[_-]*.sh", NULL
};

/* Documentation only in a docs folder. Code, schemas and data there may be anything's input. */
static const char *const docs_folder_endings[] = {
    ".txt",  ".markdown", ".asciidoc", ".org",    ".tex",  ".texi", ".html", ".css", ".jpeg",
    ".webp", ".ico",      ".mp4",      ".drawio", ".puml", ".mmd",  ".docx", NULL
};
static const char *const workflow_records[] = { "*-status.yaml", "*-artifacts/*", "*/stories/*",
                                                "*/qa/gates/*", NULL };

bool path_matches_any(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    }
    return false;
}

/* What follows the outermost folder with one of the names; NULL if there is none. */
static const char *below(const char *path, const char *const *names)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(path, '/')) {
        char folder[LONGEST_FOLDER_NAME + 1];

        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        path = slash + 1;
        if (text_is_one_of(folder, names))
            return path;
    }
    return NULL;
}

static bool has_code_ending(const char *path)
{
    return text_is_one_of(text_or(strrchr(path_base(path), '.'), ""), code_endings);
}

/* The path starts below the test folder. */
static bool is_test_in_folder(const char *path)
{
    static const char *const fixture_folders[] = { "fixtures", "resources", NULL };
    const char *name = path_base(path);

    if (!has_code_ending(name) || below(path, fixture_folders))
        return false;
    if (path_matches_any(name, test_names) || path_matches_any(name, test_folder_names))
        return true;
    return path_matches_any(name, plain_test_names) &&
           !path_matches_any(name, plain_helper_names) && !below(path, helper_folders);
}

static bool is_in_docs_folder(const char *path)
{
    return text_starts_with(path, "docs/") || text_starts_with(path, "doc/");
}

bool path_is_documentation(const char *path)
{
    static const char *const endings[] = { ".md",  ".mdx", ".rst", ".adoc", ".png",
                                           ".jpg", ".gif", ".svg", ".pdf",  NULL };
    static const char *const names[] = {
        "README", "LICENSE", "NOTICE", "AUTHORS", "CHANGES", NULL
    };
    const char *name = path_base(path);
    const char *ending = text_or(strrchr(name, '.'), "");

    if (text_is_one_of(ending, endings) || text_is_one_of(name, names))
        return true;
    return is_in_docs_folder(path) && !has_code_ending(name) &&
           (text_is_one_of(ending, docs_folder_endings) ||
            path_matches_any(path, workflow_records));
}

enum path_kind path_kind_of(const char *path)
{
    const char *name = path_base(path);
    /* In a Maven layout, a folder of that name under src/main is a package of the product. */
    const char *inside = strstr(path, "src/main/") ? NULL : below(path, test_folders);

    if (below(path, foreign_folders))
        return PATH_OTHER;
    if (below(path, data_folders) || text_equal(name, "conftest.py"))
        return PATH_TEST_SUPPORT;
    if (inside && text_starts_with(name, "README"))
        return PATH_DOCUMENTATION;
    if (inside)
        return is_test_in_folder(inside) && !path_matches_any(name, helper_names)
                   ? PATH_TEST
                   : PATH_TEST_SUPPORT;
    if (has_code_ending(name) && path_matches_any(name, test_names))
        return path_matches_any(name, helper_names) ? PATH_TEST_SUPPORT : PATH_TEST;
    if (path_is_documentation(path))
        return PATH_DOCUMENTATION;
    /* Code among the docs may be the product's, or only build them: no test can be asked of it. */
    if (is_in_docs_folder(path) || path_matches_any(name, build_names))
        return PATH_OTHER;
    return has_code_ending(name) ? PATH_CODE : PATH_OTHER;
}

bool path_is_of_tests(const char *path)
{
    const bool is_end_to_end = text_starts_with(path, "e2e/") || strstr(path, "/e2e/");

    return (is_end_to_end || path_kind_of(path) <= PATH_TEST_SUPPORT) &&
           !text_ends_with(path, ".md");
}

bool folder_is_foreign(const char *name)
{
    return text_is_one_of(name, foreign_folders);
}

bool paths_are_documentation(const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (path_kind_of(paths->items[i]) != PATH_DOCUMENTATION)
            return false;
    }
    return paths->count > 0;
}

struct strings paths_of_code(struct arena *arena, const struct strings *paths, bool takes_helpers)
{
    struct strings code = { 0 };

    for (size_t i = 0; i < paths->count; i++) {
        const enum path_kind kind = path_kind_of(paths->items[i]);
        const bool is_helper = kind == PATH_TEST_SUPPORT && has_code_ending(paths->items[i]);

        if (kind == PATH_CODE || (takes_helpers && is_helper))
            strings_add(arena, &code, paths->items[i]);
    }
    return code;
}
