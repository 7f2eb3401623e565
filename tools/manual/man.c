/* The tables, as the roff that packaging/debrief.1.in leaves out. */
#include "analyze/analyzers.h"
#include "base/text.h"
#include "cli/cli.h"
#include "manual.h"
#include "report/report.h"
#include "schema/event.h"

static const unsigned char config_template[] = {
#include "cli/debrief.yml.inc"
    0
};

/* These would be typeset as marks that a shell does not take when they are pasted. */
static const char *const escapes[] = {
    ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
    ['"'] = "\\(dq", ['^'] = "\\(ha", ['~'] = "\\(ti",
};

/* Prints the text between two pieces of roff. */
static void print_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (const char *c = text; *c; c++) {
        const unsigned char byte = (unsigned char)*c;

        /* A line that starts with a dot would be a request. */
        if (byte == '.' && (c == text || c[-1] == '\n'))
            fputs("\\&", stdout);
        if (byte < COUNT_OF(escapes) && escapes[byte])
            fputs(escapes[byte], stdout);
        else
            putchar(byte);
    }
    fputs(after, stdout);
}

static void print_sentence(const char *text)
{
    const bool is_lower_case = text[0] >= 'a' && text[0] <= 'z';

    if (is_lower_case)
        putchar(text[0] - 'a' + 'A');
    print_text("", text + is_lower_case, text_ends_with(text, ".") ? "\n" : ".\n");
}

static void print_term(const char *name, const char *operands)
{
    print_text(".TP\n\\fB", name, "\\fR");
    if (operands && *operands)
        print_text(" \\fI", operands, "\\fR");
    putchar('\n');
}

static void print_names(struct strings names)
{
    for (size_t i = 0; i < names.count; i++)
        print_text("\\fB", names.items[i], i + 1 < names.count ? "\\fR,\n" : "\\fR.\n");
}

static const char *flag_of(struct arena *arena, const struct option_spec *option)
{
    return arena_printf(arena, "--%s", option->name);
}

void man_title(struct arena *arena)
{
    (void)arena;
    puts(".TH DEBRIEF 1 \"\" \"debrief " DEBRIEF_VERSION "\" \"User Commands\"");
}

static void print_checks(void)
{
    for (size_t i = 0; i < check_count; i++) {
        print_term(checks[i].name, checks[i].operand);
        print_sentence(checks[i].description);
    }
}

static void print_own_options(struct arena *arena, const struct command *command)
{
    struct strings flags = { 0 };

    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (options[i].group & command->option_groups)
            strings_add(arena, &flags, flag_of(arena, &options[i]));
    }
    if (flags.count > 0) {
        puts(".PP\nOptions:");
        print_names(flags);
    }
}

void man_commands(struct arena *arena)
{
    for (size_t i = 0; i < command_count; i++) {
        const struct command *command = &commands[i];

        print_term(arena_printf(arena, "debrief %s", command->name), command->operands);
        print_sentence(command->summary);
        print_sentence(command->description);
        puts(".RS");
        if (command->run == command_check)
            print_checks();
        print_own_options(arena, command);
        print_text(".PP\n.EX\n$ ", command->example, "\n.EE\n.RE\n");
    }
}

void man_options(struct arena *arena)
{
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        print_term(flag_of(arena, &options[i]), options[i].value_name);
        print_sentence(options[i].help);
    }
}

void man_analyzers(struct arena *arena)
{
    for (size_t i = 0; i < analyzer_count; i++) {
        print_term(analyzers[i].name, NULL);
        print_sentence(arena_printf(arena, "needs %s", analyzers[i].needs));
    }
}

void man_formats(struct arena *arena)
{
    print_names(report_format_names(arena));
}

void man_fact_types(struct arena *arena)
{
    print_names(event_table_names(arena));
}

/* In the template, "## " starts an explanation, and "# " a setting that follows it. */
void man_config(struct arena *arena)
{
    /* Its first paragraph is about the template itself. */
    const char *body = text_or(strstr((const char *)config_template, "\n\n"), "");
    const struct strings lines = text_split(arena, body, '\n');
    bool is_in_example = false;

    for (size_t i = 0; i < lines.count; i++) {
        const char *text = text_or(strchr(lines.items[i], ' '), " ") + 1;
        const bool is_setting = !text_starts_with(lines.items[i], "##");

        if (is_setting != is_in_example)
            puts(is_setting ? ".PP\n.RS 4\n.EX" : ".EE\n.RE\n.PP");
        is_in_example = is_setting;
        print_text("", text, "\n");
    }
    if (is_in_example)
        puts(".EE\n.RE");
}

void man_config_keys(struct arena *arena)
{
    print_names(config_key_paths(arena));
}
