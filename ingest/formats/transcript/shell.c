#include "ingest/formats/transcript/shell.h"

#include "base/path.h"

static const char *const kinds[] = {
    [ACTION_NONE] = "shell",  [ACTION_READ] = "read", [ACTION_SEARCH] = "search",
    [ACTION_DIFF] = "diff",   [ACTION_WEB] = "web",   [ACTION_PR_COMMENTS] = "pr_comments",
    [ACTION_SHELL] = "shell", [ACTION_EDIT] = "edit", [ACTION_TEST] = "test",
};

enum {
    MOST_NESTING = 3
};

struct reading {
    enum action action;
    const char *target;
    size_t files_read;
    const regex_t *test_pattern; /* if set, it says which command is the test */
    size_t tests;
    bool is_filtered;
    struct shell_test test;
    bool has_other_work;
};

/* Follows one command's output along the line. */
struct flow {
    size_t depth;    /* of the groups that were opened after the command */
    bool is_carried; /* the output of what was read last includes it */
};

/* A group that was opened before the command has its output too. */
static void follow_group(struct flow *flow, bool opens, bool closes)
{
    if (opens)
        flow->depth++;
    else if (closes && flow->depth > 0)
        flow->depth--;
    else if (closes)
        flow->is_carried = true;
}

/* Tells whether the operators pipe the output into the next command. */
static bool follow_operators(struct flow *flow, const char *operators)
{
    bool is_piped = false;

    for (const char *at = operators; *at; at++) {
        const bool is_or = text_starts_with(at, "||");

        follow_group(flow, *at == '(', *at == ')');
        if (*at == '|' && !is_or)
            is_piped = flow->is_carried && flow->depth == 0;
        else if (strchr("|;&\n", *at) && flow->depth == 0 && !is_piped)
            flow->is_carried = false;
        at += is_or;
    }
    return is_piped;
}

/* Whether it goes to a file or into a filter, alone or as part of a group or loop. */
static bool is_filtered(struct arena *arena, const struct simple_command *command, const char *rest)
{
    struct flow flow = { .is_carried = true };
    bool is_diverted = command->diverts_output;

    for (struct simple_command next; !is_diverted && shell_next_command(arena, &rest, &next);) {
        const char *word = next.words.count > 0 ? next.words.items[0] : "";

        if (follow_operators(&flow, next.operators) && !lists("tee cat", path_base(word)))
            return true;
        follow_group(&flow, lists("{ if for while until", word), lists("} fi done", word));
        is_diverted = flow.is_carried && flow.depth == 0 && next.diverts_output;
    }
    return is_diverted;
}

/* A pattern may span commands, so its test is the one with which the line first matches. */
static bool completes_pattern(struct arena *arena, const struct reading *reading, const char *line,
                              const char *rest)
{
    return reading->tests == 0 &&
           regexec(reading->test_pattern, text_trim(arena, copy_to(arena, line, rest)), 0, NULL,
                   0) == 0;
}

static void note_test(const struct program_call *call, const char *rest, struct reading *reading)
{
    const bool is_last = !rest[strspn(rest, " \t\r\n;)}")];

    reading->test = (struct shell_test){ call->words, .sets_exit_code = is_last,
                                         .is_alone = is_last && !reading->has_other_work };
}

static void note_action(enum action action, const char *file, struct reading *reading)
{
    if (action == ACTION_READ)
        reading->target = ++reading->files_read == 1 ? file : NULL;
    if (action > reading->action)
        reading->action = action;
}

static void note_other(const struct simple_command *command, enum action action,
                       struct reading *reading)
{
    if (command->words.count == 0)
        return;
    reading->test.sets_exit_code = reading->test.is_alone = false;
    if (command->is_piped_into && text_equal(command->words.items[0], "head"))
        reading->test.may_lose_end = true;
    if (action != ACTION_NONE)
        reading->has_other_work = true;
}

static void read_line(struct arena *arena, const char *line, int depth, struct reading *reading)
{
    struct simple_command command;
    const char *rest = line;

    while (shell_next_command(arena, &rest, &command)) {
        const size_t tests_before = reading->tests;
        const struct program_call call = shell_program_call(&command);
        const bool is_nested = call.script && depth < MOST_NESTING;
        const enum action action = is_nested ? ACTION_NONE : call.action;

        /* A nested shell does nothing itself: its script is read as a part of the line. */
        if (is_nested)
            read_line(arena, call.script, depth + 1, reading);
        reading->tests += reading->test_pattern ? completes_pattern(arena, reading, line, rest)
                                                : action == ACTION_TEST;
        if (reading->tests == tests_before)
            note_other(&command, action, reading);
        else if (action != ACTION_NONE) /* else a nested shell has noted it */
            note_test(&call, rest, reading);
        if (reading->tests > tests_before && !reading->is_filtered)
            reading->is_filtered = is_filtered(arena, &command, rest);
        /* What output is piped into only filters it. */
        if (!command.is_piped_into || action == ACTION_TEST)
            note_action(action, call.file, reading);
    }
}

struct shell_action shell_classify(struct arena *arena, const char *command,
                                   const struct import_settings *settings)
{
    struct reading reading = { 0 };

    for (size_t i = 0; command && i < settings->command_patterns.count; i++) {
        const struct command_pattern *pattern = &settings->command_patterns.items[i];

        if (regexec(pattern->compiled, command, 0, NULL, 0) != 0)
            continue;
        reading.test_pattern = pattern->compiled;
        if (!text_equal(pattern->kind, "test"))
            return (struct shell_action){ pattern->kind, NULL, UNKNOWN };
        read_line(arena, command, 0, &reading);
        return (struct shell_action){ pattern->kind, NULL, reading.is_filtered, reading.test };
    }
    read_line(arena, text_or(command, ""), 0, &reading);
    if (reading.tests > 0 && text_ends_with(text_trim(arena, command), "&"))
        reading.test.sets_exit_code = reading.test.is_alone = false;
    return (struct shell_action){ kinds[reading.action],
                                  reading.action == ACTION_READ ? reading.target : NULL,
                                  reading.action == ACTION_TEST ? reading.is_filtered : UNKNOWN,
                                  reading.test };
}
