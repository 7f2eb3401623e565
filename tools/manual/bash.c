/* The tables, as the shell code that packaging/debrief.bash.in leaves out. */
#include "analyze/analyze.h"
#include "base/text.h"
#include "cli/cli.h"
#include "manual.h"
#include "report/report.h"
#include "schema/event.h"

static void print_branch(const char *pattern, const char *answer)
{
    printf("    %s) echo '%s' ;;\n", pattern, answer);
}

static const char *words(struct arena *arena, struct strings list)
{
    return strings_join(arena, &list, " ");
}

static bool names_files(const char *usage)
{
    return strstr(usage, "FILE") || strstr(usage, "PATH");
}

void bash_commands(struct arena *arena)
{
    struct strings names = { 0 };

    for (size_t i = 0; i < command_count; i++)
        strings_add(arena, &names, commands[i].name);
    printf("    echo '%s'\n", words(arena, names));
}

static const char *flags_of(struct arena *arena, unsigned groups)
{
    struct strings flags = { 0 };

    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (options[i].group & (groups | GROUP_GENERAL))
            strings_add(arena, &flags, arena_printf(arena, "--%s", options[i].name));
    }
    return words(arena, flags);
}

void bash_options(struct arena *arena)
{
    for (size_t i = 0; i < command_count; i++)
        print_branch(commands[i].name, flags_of(arena, commands[i].option_groups));
    print_branch("*", flags_of(arena, 0));
}

static const char *fail_levels(struct arena *arena)
{
    struct strings levels = { 0 };

    for (enum severity level = SEVERITY_INFO; level <= SEVERITY_ERROR; level++)
        strings_add(arena, &levels, severity_name(level));
    strings_add(arena, &levels, "never");
    return words(arena, levels);
}

static const char *values_of(struct arena *arena, const struct option_spec *option)
{
    if (option == &options[OPTION_FORMAT])
        return words(arena, report_format_names(arena));
    if (option == &options[OPTION_TYPE])
        return words(arena, event_table_names(arena));
    if (option == &options[OPTION_FAIL_ON])
        return fail_levels(arena);
    if (option == &options[OPTION_SCOPE])
        return "full targeted";
    if (text_equal(option->value_name, "DIR"))
        return "FOLDERS";
    return names_files(option->value_name) ? "FILES" : "ANYTHING";
}

void bash_values(struct arena *arena)
{
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (options[i].value_name)
            print_branch(arena_printf(arena, "--%s", options[i].name),
                         values_of(arena, &options[i]));
    }
}

static void print_check_operands(struct arena *arena, const char *command)
{
    for (size_t i = 0; i < check_count; i++) {
        if (names_files(checks[i].operand))
            print_branch(arena_printf(arena, "'%s %s'", command, checks[i].name), "FILES");
    }
    print_branch(command, words(arena, check_names(arena)));
}

void bash_operands(struct arena *arena)
{
    for (size_t i = 0; i < command_count; i++) {
        const struct command *command = &commands[i];
        const char *with_any = arena_printf(arena, "%s | '%s '*", command->name, command->name);

        if (command->run == command_check)
            print_check_operands(arena, command->name);
        else if (command->run == command_analyze)
            print_branch(with_any, words(arena, analyze_names(arena)));
        else if (names_files(command->operands))
            print_branch(with_any, "FILES");
    }
}
