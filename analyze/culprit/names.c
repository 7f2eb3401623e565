/* What a setting's name, the names around it and its file's path tell of it. */
#include <ctype.h>

#include "analyze/culprit/mentions.h"
#include "base/path.h"
#include "base/timestamp.h"

enum {
    LONGEST_NAME = 63
};

static const char bounds[] = "max maximum limit cap budget";
static const char inner_units[] = "turn turns step steps iter iters iteration iterations recursion";
/* These as often count what lies around an agent's call, or within one of its turns. */
static const char loose_units[] = "round rounds loop loops cycles calls";
static const char agent_words[] =
    "agent agents agentic subagent bot llm assistant anthropic claude openai gemini codex ollama "
    "litellm langgraph langchain crewai";

bool is_listed(const char *word, size_t length, const char *list)
{
    for (size_t listed = 0; *list; list += listed + (list[listed] == ' ')) {
        listed = strcspn(list, " ");
        if (listed == length && strncmp(word, list, length) == 0)
            return true;
    }
    return false;
}

static bool begins_with(const char *text, const char *word)
{
    for (; *word; word++) {
        while (*text == '_' || *text == '-')
            text++;
        if (*word != '_' && *word != '-' &&
            tolower((unsigned char)*text++) != tolower((unsigned char)*word))
            return false;
    }
    return true;
}

/* Where the word begins, or NULL. */
static const char *find(const char *text, const char *word)
{
    const unsigned char first = (unsigned char)word[strspn(word, "_-")];
    const char initials[] = { (char)tolower(first), (char)toupper(first), '\0' };

    text = strpbrk(text, initials);
    while (text && !begins_with(text, word))
        text = strpbrk(text + 1, initials);
    return text;
}

bool name_contains(const char *text, const char *word)
{
    return find(text, word) != NULL;
}

bool name_contains_one(const char *text, const char *list)
{
    char word[LONGEST_NAME + 1];

    for (int length = 0; sscanf(list, "%63s%n", word, &length) == 1; list += length) {
        if (find(text, word))
            return true;
    }
    return false;
}

bool name_has_key(const char *text, const struct strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (find(text, keys->items[i]))
            return true;
    }
    return false;
}

bool name_is_constant(const char *name)
{
    return !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") && is_letter(name[strspn(name, "_-")]);
}

/* A word of `max_turns`, `MAX_TURNS` or `maxLLMTurns`, in lower case. */
struct word {
    char text[LONGEST_NAME + 1];
    size_t length;    /* 0 at the end of the text */
    const char *rest; /* of the text */
};

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool continues_word(const char *at)
{
    return is_letter(*at) &&
           (!is_upper(*at) || (is_upper(at[-1]) && (!is_letter(at[1]) || is_upper(at[1]))));
}

static struct word word_at(const char *text)
{
    struct word word = { .length = 0 };

    while (*text && !is_letter(*text))
        text++;
    for (word.rest = text; *word.rest && (word.rest == text || continues_word(word.rest));
         word.rest++) {
        if (word.length < LONGEST_NAME)
            word.text[word.length++] = (char)tolower((unsigned char)*word.rest);
    }
    return word;
}

static bool word_is_any(const struct word *word, const char *list)
{
    return is_listed(word->text, word->length, list);
}

bool name_has_word(const char *text, const char *list)
{
    for (struct word word = word_at(text); word.length > 0; word = word_at(word.rest)) {
        if (word_is_any(&word, list))
            return true;
    }
    return false;
}

/* What the name counts: the last word of `max_steps`, `step_limit` or `max_steps_per_task`. */
static struct word unit_of(const char *name)
{
    struct word unit = { .rest = name };

    for (struct word word = word_at(name); word.length > 0 && !word_is_any(&word, "per for");
         word = word_at(word.rest)) {
        if (!word_is_any(&word, bounds) && !word_is_any(&word, "default num count"))
            unit = word;
    }
    return unit;
}

/* True of `max_steps`, `recursion_limit`, `MAX_TOOL_TURNS` and `coder_turns`. */
static bool is_likely(const char *name)
{
    const struct word unit = unit_of(name);

    if (text_same_word(name, "stepCountIs"))
        return true; /* the AI SDK's */
    if (word_is_any(&unit, "calls") && !name_has_word(name, "tool llm model"))
        return false;
    if (name_has_word(name, bounds))
        return word_is_any(&unit, inner_units) || word_is_any(&unit, loose_units);
    return word_is_any(&unit, "turns") && unit.rest > word_at(name).rest &&
           !name_has_word(name, "num n count total used completed remaining current avg min");
}

static bool is_name_part(char c)
{
    return is_alphanumeric(c) || c == '_' || c == '-';
}

/* Whole files pass through here, so only the names around a few words are taken apart. */
static bool has_likely_name(const char *text)
{
    static const char *const anchors[] = {
        "max", "limit", "turns", "cap", "budget", "stepCountIs"
    };
    char name[LONGEST_NAME + 1];

    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        for (const char *end = text, *start; (start = find(end, anchors[i]));) {
            for (end = start; is_name_part(*end);)
                end++;
            while (start > text && is_name_part(start[-1]))
                start--;
            snprintf(name, sizeof name, "%.*s", (int)(end - start), start);
            if (is_likely(name))
                return true;
        }
    }
    return false;
}

bool name_contains_any(const char *text, const struct strings *keys)
{
    return name_has_key(text, keys) ||
           (strings_contain(keys, "max_turns") && has_likely_name(text));
}

bool name_is_key(const char *name, const struct strings *keys)
{
    for (size_t i = 0; i < keys->count; i++) {
        if (text_same_word(name, keys->items[i]))
            return true;
    }
    return text_same_word(name, "max_steps") || text_same_word(name, "max_iterations") ||
           text_same_word(name, "recursion_limit");
}

bool name_is_limit(const char *name, const struct strings *keys)
{
    if (!name_contains_any(name, keys) || strpbrk(name, " \n=:${/"))
        return false;
    if (name_is_key(name, keys))
        return true;
    if (name_has_word(name, "history context memory keep recent display visible shown width"))
        return false; /* it bounds what is kept or drawn */
    return !name_contains_one(name, "error exceeded reached exhausted message warning retries") &&
           !text_ends_with(name, "_hit") && !text_ends_with(name, "_hits") &&
           !begins_with(name, "hit") && !text_starts_with(name, "is_") &&
           !text_starts_with(name, "has_");
}

bool text_runs_agent(const char *text)
{
    bool follows_user = false;

    if (name_contains(text, "learning_rate"))
        return false;
    for (struct word word = word_at(text); word.length > 0; word = word_at(word.rest)) {
        if (!follows_user && word_is_any(&word, agent_words))
            return true;
        follows_user = word_is_any(&word, "user");
    }
    return name_contains_one(text, "tool_call system_prompt chat.completions");
}

/* Whether the test finds one of the list in a name around the mention. */
static bool is_near(const struct mention *mention, bool (*test)(const char *, const char *),
                    const char *list)
{
    return test(mention->key, list) || test(mention->scope, list) || test(mention->callee, list) ||
           test(path_base(mention->file), list);
}

/* A script can only loop around an agent, though it may hand one a flag. */
static bool may_count_rounds(const struct mention *mention, const struct word *unit)
{
    if (name_has_word(mention->name, "tool") && !name_has_word(mention->name, "calls"))
        return false;
    return !word_is_any(unit, inner_units) ||
           (text_ends_with(mention->file, ".sh") && mention->name[0] != '-');
}

enum standing mention_standing(const struct mention *mention, const struct strings *keys,
                               bool is_in_agent_code)
{
    static const char other_loops[] =
        "solve solver newton optimize optimizer minimize converge convergence fit train trainer "
        "training kmeans simulation retry poll polling scroll animation wizard undo";
    const char *name = mention->name;
    const struct word unit = unit_of(name);
    const bool is_bounded = name_has_word(name, bounds);
    const bool draws_screen =
        name_has_word(text_or(strrchr(mention->file, '.'), ""), "tsx jsx vue svelte");

    if (draws_screen && mention->is_default)
        return STANDING_POSSIBLE;
    if (name_has_key(name, keys) || !is_likely(name))
        return STANDING_SURE;
    if (name_has_word(name, "consecutive failure failed malformed empty idle stall repeated"))
        return STANDING_NONE;
    if (text_same_word(name, "stepCountIs") || (is_bounded && word_is_any(&unit, "turn turns")))
        return STANDING_SURE;
    if (is_near(mention, name_has_word, other_loops))
        return STANDING_NONE;
    if (!is_in_agent_code && !name_has_word(name, "tool turns") &&
        !name_has_word(mention->file, agent_words))
        return STANDING_UNLIKELY;
    if (draws_screen && !is_near(mention, name_has_word, agent_words))
        return STANDING_POSSIBLE;
    return is_bounded && !may_count_rounds(mention, &unit) ? STANDING_SURE : STANDING_POSSIBLE;
}

/* One bit for each job that the text names. */
static unsigned jobs_in(const char *text)
{
    static const char *const jobs[] = { "implement coder player worker developer",
                                        "review coach critic judge verifier",
                                        "planner planning architect",
                                        "triage",
                                        "tester",
                                        "summar",
                                        "research explorer" };
    unsigned found = 0;

    for (size_t job = 0; job < COUNT_OF(jobs); job++)
        found |= (unsigned)name_contains_one(text, jobs[job]) << job;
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

bool mention_fits_timeout(const struct mention *mention, int64_t unit_ms)
{
    if (is_near(mention, name_contains_one,
                "http requests request_timeout urlopen axios connect socket database db_timeout "
                "sql redis health webhook"))
        return false;
    if (name_contains_one(mention->name, "milli msec timeout_ms limit_ms"))
        return unit_ms == 1;
    if (name_contains_one(mention->name, "minute timeout_min"))
        return unit_ms == MINUTE_MS;
    if (name_contains(mention->name, "sec") || text_ends_with(mention->name, "_s"))
        return unit_ms == SECOND_MS;
    return unit_ms != MINUTE_MS;
}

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
