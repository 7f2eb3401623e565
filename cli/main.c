#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/nightly/unattended.h"

static int reject_command(struct arena *arena, const char *name, struct error *err)
{
    /* What people type for a command, where the nearest spelling would be the wrong one. */
    static const char *const meant[][2] = {
        { "import", "ingest" },
        { "query", "sql" },
        { "retrospective", "retro" },
        { "version", "--version" },
    };
    struct strings names = { 0 };

    for (size_t i = 0; i < COUNT_OF(meant); i++) {
        if (text_equal(meant[i][0], name))
            return error_usage(err, "unknown command '%s'; did you mean '%s'?", name, meant[i][1]);
    }
    for (size_t i = 0; i < command_count; i++)
        strings_add(arena, &names, commands[i].name);
    const char *suggestion = text_suggest(arena, name, &names);

    return error_usage(err, "unknown command '%s'%s", name,
                       *suggestion ? suggestion : "; 'debrief --help' lists them");
}

static int run_command(struct invocation *invocation, const struct command *command,
                       struct error *err)
{
    const struct strings *operands = &invocation->operands;

    if (operands->count < command->least_operands)
        return error_usage(err, "'%s' needs %s, as in: %s", command->name, command->operands,
                           command->example);
    if (operands->count > command->most_operands)
        return error_usage(err, "unexpected argument '%s'; see 'debrief %s --help'",
                           operands->items[command->most_operands], command->name);
    invocation->is_unattended = command->run == command_nightly;
    invocation->must_be_quick = command->run == command_ingest || command->run == command_check ||
                                command->run == command_sql;
    if (invocation->is_unattended)
        unattended_fill_environment();
    if (settle_invocation(invocation, command->run != command_init, err) < 0)
        return -1;
    if (command->run != command_init && invocation_share_database(invocation, err) < 0)
        return -1;
    invocation->results = results_new(invocation->settings.now_ms);
    return command->run(invocation, err);
}

/* Tells whether the word names a rule, or all of them. */
static bool help_with_rules(const char *word)
{
    const bool wants_all = text_equal(word, "rules");

    for (const struct rule *rule = rule_table; rule < rule_table + rule_count; rule++) {
        if (wants_all || text_equal(word, rule->id))
            printf("%s (%s, %s)\n  %s\n", rule->id, rule->analyzer, severity_name(rule->severity),
                   rule->help);
    }
    return wants_all || rule_find(word);
}

static int dispatch(struct invocation *invocation, struct error *err)
{
    const struct strings *words = &invocation->arguments.words;
    const size_t first = words->count > 0 && strcmp(words->items[0], "help") == 0;
    const bool wants_help = first > 0 || invocation->arguments.values[OPTION_HELP].text;

    if (invocation->arguments.values[OPTION_VERSION].text) {
        puts("debrief " DEBRIEF_VERSION);
        return 0;
    }
    if (words->count == first) {
        help_print_overview(wants_help ? stdout : stderr);
        invocation->exit_code = wants_help ? EXIT_DONE : EXIT_USAGE;
        return 0;
    }
    if (wants_help && help_with_rules(words->items[first]))
        return 0;
    const struct command *command = commands;

    while (!text_equal(command->name, words->items[first])) {
        if (++command == commands + command_count)
            return reject_command(&invocation->arena, words->items[first], err);
    }
    if (wants_help) {
        help_print_command(&invocation->arena, command);
        return 0;
    }
    invocation->operands = (struct strings){ words->items + 1, words->count - 1 };
    return run_command(invocation, command, err);
}

/*
 * The next file to be opened would take a closed stream's number, and with it what is printed.
 * Each is opened the wrong way round, so that using it still fails.
 */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

int main(int argc, char **argv)
{
    struct invocation invocation = { 0 };
    struct error err = { 0 };

    occupy_closed_streams();
    signal(SIGXFSZ, SIG_IGN); /* past `ulimit -f`, a write then fails as on a full disk */
    tzset();
    if (arguments_parse(&invocation.arguments, &invocation.arena, argc, argv, &err) < 0 ||
        dispatch(&invocation, &err) < 0 || terminal_flush(&err) < 0) {
        terminal_say("%s", err.message);
        invocation.exit_code = err.is_usage ? EXIT_USAGE : EXIT_INCOMPLETE;
    }
    invocation_free(&invocation);
    return (int)invocation.exit_code;
}
