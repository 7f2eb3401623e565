/* What the name of a setting, or the path of a file, tells of it. */
#include "analyze/culprit/mentions.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"

static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static const char *skip_joiners(const char *text)
{
    while (*text == '_' || *text == '-')
        text++;
    return text;
}

/* What follows the word at the start of the text, or NULL if it is not there. */
static const char *after_word(const char *text, const char *word)
{
    for (word = skip_joiners(word); *word; word = skip_joiners(word + 1)) {
        text = skip_joiners(text);
        if (folded(*text) != folded(*word))
            return NULL;
        text++;
    }
    return text;
}

const char *name_find(const char *text, const char *word)
{
    const int lower = folded(*skip_joiners(word));
    const char initials[] = { (char)lower, (char)(is_letter((char)lower) ? lower - 'a' + 'A' : 0),
                              '\0' };

    for (text = strpbrk(text, initials); text; text = strpbrk(text + 1, initials)) {
        if (after_word(text, word))
            return text;
    }
    return NULL;
}

bool name_contains(const char *text, const char *word)
{
    return name_find(text, word) != NULL;
}

bool name_has_key(const char *text, const struct strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (name_contains(text, keys->items[i]))
            return true;
    }
    return false;
}

bool name_contains_any(const char *text, const struct strings *keys)
{
    return name_has_key(text, keys) ||
           (strings_contain(keys, "max_turns") && text_has_likely_name(text));
}

bool name_equals(const char *a, const char *b)
{
    const char *rest = after_word(a, b);

    return rest && !*skip_joiners(rest);
}

const char *name_folded(struct arena *arena, const char *name)
{
    char *spelling = arena_alloc(arena, strlen(name) + 1);
    size_t length = 0;

    for (name = skip_joiners(name); *name; name = skip_joiners(name + 1))
        spelling[length++] = (char)folded(*name);
    return spelling;
}

bool name_is_key(const char *name, const struct strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (name_equals(name, keys->items[i]))
            return true;
    }
    return name_equals(name, "max_steps") || name_equals(name, "max_iterations") ||
           name_equals(name, "recursion_limit");
}

bool name_is_limit(const char *name, const struct strings *keys)
{
    static const char *const outcomes[] = { "error",   "exceeded", "reached", "exhausted",
                                            "message", "warning",  "retries" };

    if (!name_contains_any(name, keys) || strpbrk(name, " \n=:${/"))
        return false;
    if (name_is_key(name, keys))
        return true;
    if (name_has_word(name, "history context memory keep recent display visible shown width"))
        return false; /* it bounds what is kept or drawn */
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        if (name_contains(name, outcomes[i]))
            return false;
    }
    return !text_ends_with(name, "_hit") && !text_ends_with(name, "_hits") &&
           !after_word(name, "hit") && !text_starts_with(name, "is_") &&
           !text_starts_with(name, "has_");
}

bool name_is_constant(const char *name)
{
    return !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && is_letter(*skip_joiners(name));
}

/* Each row holds the words for one job. */
static const char *const jobs[][8] = {
    { "implement", "coder", "player", "worker", "developer" },
    { "review", "coach", "critic", "judge", "verifier" },
    { "planner", "planning", "architect" },
    { "triage" },
    { "tester" },
    { "summar" },
    { "research", "explorer" },
};

/* One bit for each job that the text names. */
static unsigned jobs_in(const char *text)
{
    unsigned found = 0;

    for (size_t job = 0; job < COUNT_OF(jobs); job++) {
        for (const char *const *word = jobs[job]; *word; word++) {
            if (name_contains(text, *word))
                found |= 1U << job;
        }
    }
    return found;
}

enum role_fit mention_role_fit(const struct mention *mention, const char *role, const char *path)
{
    /* The nearest name decides. */
    const char *const names[] = { mention->key, mention->scope, path_base(mention->file) };
    const unsigned own = role ? jobs_in(role) : 0;

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const unsigned named = jobs_in(names[i]);

        if ((named & own) || (role && name_contains(names[i], role)))
            return ROLE_OWN;
        if (named && own)
            return ROLE_OTHER;
        if (path && name_contains(names[i], path))
            return ROLE_OWN;
        if (named)
            return ROLE_DOUBTFUL;
    }
    return ROLE_UNNAMED;
}

/* In milliseconds; UNKNOWN if the name does not say. */
static int64_t unit_named_by(const char *name)
{
    if (name_contains(name, "milli") || name_contains(name, "msec") ||
        name_contains(name, "timeout_ms") || name_contains(name, "limit_ms"))
        return 1;
    if (name_contains(name, "minute") || name_contains(name, "timeout_min"))
        return MINUTE_MS;
    return name_contains(name, "sec") || text_ends_with(name, "_s") ? SECOND_MS : UNKNOWN;
}

bool mention_fits_timeout(const struct mention *mention, int64_t unit_ms)
{
    static const char *const others[] = { "http",       "requests", "request_timeout", "urlopen",
                                          "axios",      "connect",  "socket",          "database",
                                          "db_timeout", "sql",      "redis",           "health",
                                          "webhook" };
    const char *const names[] = { mention->key, mention->callee, mention->scope,
                                  path_base(mention->file) };
    const int64_t named = unit_named_by(mention->name);

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t j = 0; j < COUNT_OF(others); j++) {
            if (name_contains(names[i], others[j]))
                return false;
        }
    }
    return is_known(named) ? named == unit_ms : unit_ms != MINUTE_MS;
}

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
        [FILE_TEST] = (" test tests Tests __tests__ __mocks__ spec e2e testdata fixtures"
                       " __fixtures__ testutil testutils benches "),
        [FILE_DOCUMENT] = " doc docs documentation example examples samples ",
        [FILE_DATA] = (" log logs node_modules vendor third_party dist site-packages .venv venv"
                       " __snapshots__ trajectories transcripts artifacts debrief-report"
                       " .next generated __generated__ "),
    };

    for (enum file_kind kind = FILE_TEST; kind <= FILE_DATA; kind++) {
        if (is_listed(folders[kind], name, length))
            return kind;
    }
    return text_starts_with(name, "dist-") || text_starts_with(name, "dist_") ? FILE_DATA
                                                                              : FILE_SOURCE;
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
    static const char *const tests[] = { "_test.", ".test.",    ".spec.",   "_spec.",    "Test.",
                                         "Tests.", "conftest.", "tests.rs", ".stories.", NULL };
    static const char *const documents[] = { ".example", ".sample", "README", "CHANGELOG",
                                             ".rst",     ".txt",    NULL };
    static const char *const data[] = { ".min.",     "-lock.",      ".traj",
                                        ".log.",     "result.json", "results.json",
                                        "bundle.js", ".generated.", NULL };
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

bool text_is_generated(const char *text)
{
    static const char *const marks[] = { "\n//# sourceMappingURL=",
                                         "__webpack_require__(",
                                         "\nvar __toESM =",
                                         "\nvar __defProp =",
                                         "\nObject.defineProperty(exports, \"__esModule\"",
                                         "// @generated",
                                         "// Code generated ",
                                         NULL };

    return has_any(text, marks);
}

bool file_counts(void *unused, const char *path, bool is_folder)
{
    const char *name = path_base(path);

    (void)unused;
    return (is_folder ? kind_of_folder(name, strlen(name)) : file_kind_of(path)) < FILE_TEST;
}
