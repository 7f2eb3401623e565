/* What one simple command does, by what is known of the usual programs. */
#include "base/path.h"
#include "ingest/formats/transcript/shell.h"

/* All three are lists. The first rule that fits decides. */
static const struct rule {
    const char *programs;
    const char *subcommands; /* NULL for any */
    const char *arguments;   /* one of which must be given; NULL for any */
    enum action action;
} rules[] = {
    { "cat head tail less more bat nl Get-Content", NULL, NULL, ACTION_READ },
    { "rg grep egrep fgrep ag ack find fd ls tree Select-String Get-ChildItem", NULL, NULL,
      ACTION_SEARCH },
    { "cd pushd popd pwd echo printf export set source . true : sleep wc for [ [[ test fi done }",
      NULL, NULL, ACTION_NONE },
    { "sed perl", NULL, "-i -i'' -i.bak -Ei -pi -0pi --in-place", ACTION_EDIT },
    { "sed", NULL, NULL, ACTION_READ },
    { "git", "diff show range-diff", NULL, ACTION_DIFF },
    { "git", "log", "-p --patch", ACTION_DIFF },
    { "git", "grep ls-files", NULL, ACTION_SEARCH },
    { "git", "blame", NULL, ACTION_READ },
    { "git", "status log rev-parse", NULL, ACTION_NONE },
    { "git", "apply", NULL, ACTION_EDIT },
    { "diff", NULL, NULL, ACTION_DIFF },
    { "gh glab", "pr mr", "diff", ACTION_DIFF },
    { "curl wget", NULL, NULL, ACTION_WEB },
    { "apply_patch patch", NULL, NULL, ACTION_EDIT },
    { "pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit pest ctest prove bats "
      "gotestsum ginkgo run_tests.sh run-tests.sh runtests.py test.sh",
      NULL, NULL, ACTION_TEST },
    { "npm pnpm yarn bun deno go cargo mix dotnet swift flutter dart zig bazel stack cabal rails "
      "composer nx turbo playwright",
      "test t nextest", NULL, ACTION_TEST },
    { "make gmake just task mise rake mvn mvnw gradle gradlew sbt ninja meson manage.py", NULL,
      "test tests check verify", ACTION_TEST },
    { "pnpm yarn bun", "jest vitest mocha", NULL, ACTION_TEST },
    { "node", NULL, "--test", ACTION_TEST },
};

/* These only start the command that follows. */
static const char wrappers[] = "sudo time timeout env nice nohup exec xargs xvfb-run npx bunx uvx "
                               "if elif then else while do { !";
static const char launchers[] = "uv poetry pipenv pdm hatch bundle pnpm yarn npm bun mise coverage";
static const char options_with_value[] = "-C -c --prefix --filter -F --cwd --dir -w --workspace "
                                         "--project --with --extra -R --env --volume";

/* "test:unit" and "test-e2e" count as "test", "python3.12" as "python". */
static const char *stem(const char *word, const char *start)
{
    return text_starts_with(word, start) && !is_letter(word[strlen(start)]) ? start : word;
}

/* The index of the first word from `from` on that is no option. */
static size_t next_operand(const struct strings *words, size_t from)
{
    while (from < words->count && (words->items[from][0] == '-' || words->items[from][0] == '+'))
        from += lists(options_with_value, words->items[from]) ? 2 : 1;
    return from < words->count ? from : words->count;
}

static const char *word_at(const struct strings *words, size_t index)
{
    return index < words->count ? words->items[index] : "";
}

/* The index of the command in "docker compose exec web pytest"; `at` itself if there is none. */
static size_t after_container(const struct strings *words, size_t at)
{
    size_t verb = next_operand(words, at + 1);

    if (text_equal(word_at(words, verb), "compose"))
        verb = next_operand(words, verb + 1);
    const size_t container = next_operand(words, verb + 1);

    return lists("exec run", word_at(words, verb)) && container < words->count ? container + 1 : at;
}

/* The index of the program that does the work, as pytest does in "CI=1 uv run python -m pytest". */
static size_t find_program(const struct strings *words)
{
    size_t at = 0;

    while (at < words->count) {
        const char *word = path_base(words->items[at]);
        const size_t next = next_operand(words, at + 1);

        if (lists(wrappers, word) || strchr(words->items[at], '=') || is_digit(word[0]) ||
            text_equal(stem(word, "python"), "python"))
            at = next;
        else if (lists("docker podman docker-compose", word) && after_container(words, at) > at)
            at = after_container(words, at);
        else if (lists(launchers, word) && lists("run exec dlx", word_at(words, next)))
            at = next_operand(words, next + 1);
        else
            break;
    }
    return at;
}

static bool has_argument(const struct strings *words, const char *wanted)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *after_colon = strrchr(words->items[i], ':');

        if (lists(wanted, stem(words->items[i], "test")) ||
            (after_colon && lists(wanted, after_colon + 1)))
            return true;
    }
    return false;
}

static bool fetches_review_comments(const struct strings *words)
{
    if (!text_equal(path_base(words->items[0]), "gh"))
        return false;
    const bool is_view =
        text_equal(word_at(words, 1), "pr") && text_equal(word_at(words, 2), "view");

    for (size_t i = 2; (is_view || text_equal(word_at(words, 1), "api")) && i < words->count; i++) {
        if (holds_any(words->items[i], "comments|review"))
            return true;
    }
    return false;
}

static enum action action_of(const struct strings *words)
{
    const char *program = path_base(words->items[0]);
    const char *subcommand = stem(word_at(words, next_operand(words, 1)), "test");

    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const struct rule *rule = &rules[i];

        if (lists(rule->programs, program) &&
            (!rule->subcommands || lists(rule->subcommands, subcommand)) &&
            (!rule->arguments || has_argument(words, rule->arguments)))
            return rule->action;
    }
    return fetches_review_comments(words) ? ACTION_PR_COMMENTS : ACTION_SHELL;
}

/* The one file that a reading command names, such as in "sed -n 1,80p main.c". */
static const char *only_file(const struct strings *words)
{
    const char *file = NULL;
    size_t operands = 0;

    for (size_t i = 1; i < words->count; i++) {
        if (words->items[i][0] != '-' && !is_known(text_to_integer(words->items[i]))) {
            file = words->items[i];
            operands++;
        }
    }
    const bool has_script = lists("sed git", path_base(words->items[0]));

    return operands == 1U + has_script && file && !strpbrk(file, "*$`\"'\n") ? file : NULL;
}

struct program_call shell_program_call(const struct simple_command *command)
{
    const struct strings *all = &command->words;
    const size_t first = find_program(all);
    const char *opening = word_at(all, 0);

    /* Of words that hold no program: an assignment does nothing, but "python -c ..." does. */
    if (first == all->count) {
        const bool is_idle = first == 0 || strchr(opening, '=') || lists("then else do {", opening);

        return (struct program_call){ is_idle ? ACTION_NONE : ACTION_SHELL, *all };
    }
    const struct strings words = { all->items + first, all->count - first };
    const char *program = path_base(words.items[0]);
    const bool is_launched = first > 0 && lists(launchers, opening);
    struct program_call call = { action_of(&words), words };

    /* After "npm run" comes the name of a script. Alone, "test" is the shell's. */
    if (is_launched && text_equal(stem(program, "test"), "test"))
        call.action = ACTION_TEST;
    else if (command->writes_file && lists("cat echo printf sed", program))
        call.action = ACTION_EDIT;
    if (is_launched && text_starts_with(words.items[0], "test"))
        call.words = *all;
    if (lists("sh bash zsh", program) && lists("-c -lc", word_at(&words, 1)))
        call.script = word_at(&words, 2);
    if (call.action == ACTION_READ)
        call.file = only_file(&words);
    return call;
}
