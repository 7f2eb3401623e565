/* What the path of a file tells of it. */
#include "analyze/culprit/mentions.h"
#include "base/path.h"

enum syntax file_syntax_of(const char *path)
{
    static const char *const extensions[] = {
        [SYNTAX_HASH] = "py rb pl ex exs r jl nix tf hcl ps1",
        [SYNTAX_SLASH] = ("js mjs cjs jsx ts mts cts tsx json jsonc json5 c h cc cpp hpp cs go rs "
                          "java kt kts scala swift php dart groovy gradle zig vue svelte"),
        [SYNTAX_SHELL] = "sh bash zsh fish env mk service",
        [SYNTAX_YAML] = "yml yaml",
        [SYNTAX_TOML] = "toml ini cfg conf properties",
        [SYNTAX_MARKDOWN] = "md mdx mdc markdown",
    };
    const char *name = path_base(path);
    const char *dot = strrchr(name, '.');

    if (!dot || text_starts_with(name, ".env") || text_starts_with(name, "Dockerfile"))
        return SYNTAX_SHELL;
    for (enum syntax syntax = SYNTAX_HASH; syntax <= SYNTAX_MARKDOWN; syntax++) {
        if (is_listed(dot + 1, strlen(dot + 1), extensions[syntax]))
            return syntax;
    }
    return SYNTAX_NONE;
}

/* The name ends at a slash, or with the text. */
static enum file_kind kind_of_folder(const char *name)
{
    static const char *const folders[] = {
        [FILE_TEST] = ("test tests Tests __tests__ __mocks__ spec e2e testdata fixtures "
                       "__fixtures__ testutil testutils benches"),
        [FILE_DOCUMENT] = "doc docs documentation example examples samples",
        [FILE_DATA] = ("log logs node_modules vendor third_party dist site-packages .venv venv "
                       "__snapshots__ trajectories transcripts artifacts debrief-report .next "
                       "generated __generated__"),
    };

    for (enum file_kind kind = FILE_TEST; kind <= FILE_DATA; kind++) {
        if (is_listed(name, strcspn(name, "/"), folders[kind]))
            return kind;
    }
    return is_listed(name, strlen("dist-"), "dist- dist_") ? FILE_DATA : FILE_SOURCE;
}

static bool has_any(const char *text, const char *list)
{
    for (size_t length = 0; *list; list += length + (list[length] == ' ')) {
        length = strcspn(list, " ");
        for (const char *at = strchr(text, *list); at; at = strchr(at + 1, *list)) {
            if (strncmp(at, list, length) == 0)
                return true;
        }
    }
    return false;
}

enum file_kind file_kind_of(const char *path)
{
    static const char workflows[] = ".github/workflows/ .github/actions/ .gitlab-ci .circleci/ "
                                    ".buildkite/ azure-pipelines Jenkinsfile";
    static const char agents[] = "agent commands/ skills/ prompts/ modes/ SKILL.";
    static const char tests[] =
        "_test. .test. .spec. _spec. Test. Tests. conftest. tests.rs .stories.";
    static const char documents[] = ".example .sample README CHANGELOG .rst .txt";
    static const char data[] =
        ".min. -lock. .traj .log. result.json results.json bundle.js .generated.";
    const enum syntax syntax = file_syntax_of(path);
    const char *name = path;

    /* The outermost folder that says anything decides. */
    for (; strchr(name, '/'); name = strchr(name, '/') + 1) {
        if (kind_of_folder(name) != FILE_SOURCE)
            return kind_of_folder(name);
    }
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

bool file_counts(const char *path, bool is_folder)
{
    return (is_folder ? kind_of_folder(path_base(path)) : file_kind_of(path)) < FILE_TEST;
}
