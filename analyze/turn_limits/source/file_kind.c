#include "analyze/turn_limits/source/file_kind.h"

#include "base/path.h"
#include "base/text.h"

/* Whether the word is in a list that has a space before and after each. */
static bool is_listed(const char *list, const char *word, size_t length)
{
    for (const char *space = list; space[1]; space = strchr(space + 1, ' ')) {
        if (strncmp(space + 1, word, length) == 0 && space[length + 1] == ' ')
            return true;
    }
    return false;
}

enum syntax file_syntax_of(const char *path)
{
    static const char *const extensions[] = {
        [SYNTAX_HASH] = " py rb pl ex exs r jl nix tf hcl ps1 ",
        [SYNTAX_SLASH] = (" js mjs cjs jsx ts mts cts tsx json jsonc json5 c h cc cpp hpp cs go rs"
                          " java kt kts scala swift php dart groovy gradle zig vue svelte "),
        [SYNTAX_SHELL] = " sh bash zsh fish env mk service ",
        [SYNTAX_YAML] = " yml yaml ",
        [SYNTAX_TOML] = " toml ini cfg conf properties ",
        [SYNTAX_MARKDOWN] = " md mdx mdc markdown ",
    };
    const char *name = path_base(path);
    const char *dot = strrchr(name, '.');

    if (!dot || text_starts_with(name, ".env") || text_starts_with(name, "Dockerfile"))
        return SYNTAX_SHELL;
    for (enum syntax syntax = SYNTAX_HASH; syntax <= SYNTAX_MARKDOWN; syntax++) {
        if (is_listed(extensions[syntax], dot + 1, strlen(dot + 1)))
            return syntax;
    }
    return SYNTAX_NONE;
}

static enum file_kind kind_of_folder(const char *name, size_t length)
{
    static const char *const folders[] = {
        [FILE_TEST] = " test tests Tests __tests__ __mocks__ spec e2e testdata fixtures ",
        [FILE_DOCUMENT] = " doc docs documentation example examples samples ",
        [FILE_DATA] = (" log logs node_modules vendor third_party dist site-packages .venv venv"
                       " __snapshots__ trajectories transcripts artifacts debrief-report "),
    };

    for (enum file_kind kind = FILE_TEST; kind <= FILE_DATA; kind++) {
        if (is_listed(folders[kind], name, length))
            return kind;
    }
    return FILE_SOURCE;
}

/* The outermost folder that says anything decides. */
static enum file_kind kind_of_folders(const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(path, '/')) {
        const enum file_kind kind = kind_of_folder(path, (size_t)(slash - path));

        if (kind != FILE_SOURCE)
            return kind;
        path = slash + 1;
    }
    return FILE_SOURCE;
}

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

enum file_kind file_kind_of(const char *path)
{
    static const char *const workflows[] = { ".github/workflows/", ".github/actions/",
                                             ".gitlab-ci",         ".circleci/",
                                             ".buildkite/",        "azure-pipelines",
                                             "Jenkinsfile",        NULL };
    static const char *const agents[] = { "agent",  "commands/", "skills/", "prompts/",
                                          "modes/", "SKILL.",    NULL };
    static const char *const tests[] = { "_test.", ".test.", ".spec.",    "_spec.",
                                         "Test.",  "Tests.", "conftest.", NULL };
    static const char *const documents[] = { ".example", ".sample", "README", "CHANGELOG",
                                             ".rst",     ".txt",    NULL };
    static const char *const data[] = { ".min.",       "-lock.",       ".traj", ".log.",
                                        "result.json", "results.json", NULL };
    const char *name = path_base(path);
    const enum file_kind by_folder = kind_of_folders(path);
    const enum syntax syntax = file_syntax_of(path);

    if (by_folder != FILE_SOURCE)
        return by_folder;
    if (has_any(name, documents))
        return FILE_DOCUMENT;
    if (syntax == SYNTAX_NONE || has_any(name, data))
        return FILE_DATA;
    if (has_any(path, workflows))
        return FILE_WORKFLOW;
    if (syntax == SYNTAX_MARKDOWN)
        return has_any(path, agents) ? FILE_AGENT : FILE_DOCUMENT;
    return text_starts_with(name, "test_") || has_any(name, tests) ? FILE_TEST : FILE_SOURCE;
}

static bool file_kind_counts(enum file_kind kind)
{
    return kind < FILE_TEST;
}

bool file_counts(void *unused, const char *path, bool is_folder)
{
    const char *name = path_base(path);

    (void)unused;
    return file_kind_counts(is_folder ? kind_of_folder(name, strlen(name)) : file_kind_of(path));
}
