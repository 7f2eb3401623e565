#include "cli/help.h"

#include "analyze/analyze.h"
#include "cli/checks.h"

enum {
    NAME_COLUMN_WIDTH = 22
};

static void print_row(FILE *out, const char *prefix, const char *name, const char *operands,
                      const char *text)
{
    const int used = fprintf(out, "  %s%s %s", prefix, name, operands ? operands : "");

    fprintf(out, "%*s%s\n", used < NAME_COLUMN_WIDTH ? NAME_COLUMN_WIDTH - used : 1, "", text);
}

void help_print_overview(FILE *out)
{
    fputs("debrief reads what AI coding-agent workflows leave behind, and says what went wrong,\n"
          "why, and what to change.\n\n"
          "Usage: debrief COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (size_t i = 0; i < command_count; i++)
        print_row(out, "", commands[i].name, commands[i].operands, commands[i].summary);
    fputs("\nExit codes: 0 done, 1 --fail-on was met or a check says no, 2 wrong usage or config,\n"
          "3 could not finish. "
          "'debrief COMMAND --help' lists its options, and 'debrief help rules'\n"
          "what it finds.\n\n"
          "Example, at the top of a repository:\n  debrief run\n",
          out);
}

static void print_checks(FILE *out)
{
    for (size_t i = 0; i < check_count; i++) {
        const char *operand = check_operand(&checks[i]);

        fprintf(out, "%s%s%s: %s\n", checks[i].name, *operand ? " " : "", operand,
                checks[i].description);
    }
}

void help_print_rule(FILE *out, const struct rule *rule)
{
    fprintf(out, "%s (%s, %s)\n  %s\n", rule->id, rule->analyzer, severity_name(rule->severity),
            rule->help);
}

void help_print_command(FILE *out, const struct command *command)
{
    struct arena arena = { 0 };

    fprintf(out, "Usage: debrief %s %s%s[OPTION...]\n\n%s\n", command->name, command->operands,
            *command->operands ? " " : "", command->description);
    if (command->run == command_analyze) {
        const struct strings names = analyze_names(&arena);

        fprintf(out, "Analyzers: %s.\n", strings_join(&arena, &names, ", "));
    }
    if (command->run == command_check)
        print_checks(out);
    fputs("\nOptions:\n", out);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (options[i].group & (command->option_groups | GROUP_GENERAL))
            print_row(out, "--", options[i].name, options[i].value_name, options[i].help);
    }
    fprintf(out, "\nA variable such as DEBRIEF_DB sets an option too.\n\nExample:\n  %s\n",
            command->example);
    arena_free(&arena);
}
