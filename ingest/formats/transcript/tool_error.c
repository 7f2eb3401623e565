/* How a tool call failed, for any agent. */

#include "base/path.h"
#include "ingest/formats/transcript/shell.h"
#include "ingest/formats/transcript/thread.h"

enum {
    LONGEST_LINE = 400,
    LONGEST_NAME = 60,
    EXIT_NOT_FOUND = 127
};

/* What agents answer in place of a result, as globs for its first line. The first match counts. */
static const struct notice {
    const char *globs;
    const char *kind;
    const char *signature;
} notices[] = {
    { "The user doesn't want to *|The user rejected permission *|The user dismissed this question*|"
      "?Request interrupted by user*|*rejected by user|*rejected by user[\\\\\"]*|*aborted by "
      "user*|"
      "Sibling tool call errored*|Tool execution aborted*|Cancelled: parallel tool call*" },
    { "PreToolUse:* hook *|Hook PreToolUse:* denied*|* operation blocked by hook*|"
      "* blocked by PreToolUse hook*|Tool execution blocked: *",
      "hook_blocked", "blocked" },
    { "This command requires approval*|This Bash command contains multiple operations*|"
      "* requested permissions to *granted it yet*|Permission to use * has been auto-denied*|"
      "Permission to use * denied because *don't ask mode*|"
      "Tool execution for * requires user confirmation*",
      "permission_denied", "unapproved" },
    { "Permission to use *|Permission for this action *denied*|Tool execution denied by policy*|"
      "*denied by your permission settings*|The user has specified a rule which prevents *",
      "permission_denied", "forbidden" },
    { "exec_command failed*Sandbox*Denied*|failed in sandbox*|patch rejected: writing outside*|"
      "Path not in workspace*",
      "permission_denied", "sandbox" },
    { "String to replace not found*|apply_patch verification failed: Failed to find*|"
      "Failed to edit, 0 occurrences*|Failed to edit, could not find*|"
      "oldString not found in content*|Could not find oldString in the file*",
      "edit_not_applied", "no_match" },
    { "Found * matches of the string to replace*|Found multiple matches for oldString*|"
      "Failed to edit, [Ee]xpected * but found*",
      "edit_not_applied", "ambiguous" },
    { "File has not been read yet*|You must read * before overwriting it*", "edit_not_applied",
      "unread" },
    { "File has been *modified*|File * has been modified since it was last read*",
      "edit_not_applied", "stale" },
    { "File content (*) exceeds maximum allowed*", "other", "too_large" },
};

static const char *first_line(struct arena *arena, const char *text)
{
    const size_t length = strcspn(text, "\r\n");

    return arena_strndup(arena, text, length < LONGEST_LINE ? length : LONGEST_LINE);
}

/* The text if it can be nothing but a name, else NULL. */
static const char *plain_name(const char *text)
{
    const char *at = text;

    while (is_alphanumeric(*at) || (at > text && *at && strchr("._+-", *at)))
        at++;
    return at > text && !*at && at - text <= LONGEST_NAME ? text : NULL;
}

/* Such as "pytest", "git push" or "npm run lint". */
static const char *command_name(struct arena *arena, const struct strings *words)
{
    const char *name = plain_name(path_base(words->items[0]));
    bool goes_on =
        lists("git gh npm npx pnpm yarn bun cargo go make uv poetry docker kubectl", name);

    for (size_t i = 1; goes_on && i < words->count && plain_name(words->items[i]); i++) {
        goes_on = i == 1 && (text_equal(name, "gh") || text_equal(words->items[i], "run"));
        name = arena_printf(arena, "%s %s", name, words->items[i]);
    }
    return name;
}

/* NULL if the line runs several, since then any may be at fault. Filters do not count. */
static const char *only_command(struct arena *arena, const char *line)
{
    struct simple_command command;
    const char *name = NULL;
    size_t count = 0;

    while (line && shell_next_command(arena, &line, &command)) {
        if (command.is_piped_into || shell_program_call(&command).action == ACTION_NONE)
            continue;
        name = command_name(arena, &command.words);
        count++;
    }
    return count == 1 ? name : NULL;
}

/* A hook's command stands in brackets. Its name is that of the script, else its first word. */
static const char *hook_name(struct arena *arena, const char *line)
{
    const char *start = strchr(line, '[');
    const char *end = start ? strstr(start, "]:") : NULL;

    if (!end)
        return NULL;
    const struct strings words = text_split(arena, copy_to(arena, start + 1, end), ' ');
    const char *name = NULL;

    for (size_t i = 0; i < words.count && i < 3; i++) {
        const char *base = path_base(words.items[i]);

        if (i == 0 || strchr(base, '.'))
            name = plain_name(copy_until(arena, base, "\"'"));
    }
    return name;
}

/* The program that a shell says in this line it cannot find, or NULL. */
static const char *missing_program(struct arena *arena, const char *line)
{
    const char *term = text_after(line, "The term '"); /* PowerShell's */

    if (strstr(term, "' is not recognized"))
        return plain_name(copy_until(arena, term, "'"));
    if (!strstr(line, "not found"))
        return NULL;
    const struct strings parts = text_split(arena, line, ':');

    if (parts.count < 3 || !matches(parts.items[0], "*sh|(eval)"))
        return NULL;
    const char *last = parts.items[parts.count - 1];
    const char *before = parts.items[parts.count - 2];

    if (text_equal(before, "command not found"))
        return plain_name(last);
    return text_ends_with("command not found", last) ? plain_name(before) : NULL;
}

/* A test may print such lines too, so a missing program must be asked for or end the command. */
static struct tool_error command_error(struct arena *arena, const char *command, const char *output,
                                       int64_t exit_code)
{
    const char *line = first_line(arena, output);

    if (after_any(line, "Command timed out after|command timed out after|Command was "
                        "automatically cancelled") ||
        (!is_known(exit_code) && strstr(output, "terminated command after exceeding timeout")))
        return (struct tool_error){ "timeout", only_command(arena, command), "timeout" };
    if (!holds_any(output, "not found|not recognized"))
        return (struct tool_error){ 0 };
    for (const char *at = output; at; at = strchr(at, '\n')) {
        at += *at == '\n';
        const char *program = missing_program(arena, first_line(arena, at));

        if (program && (exit_code == EXIT_NOT_FOUND || strstr(command, program)))
            return (struct tool_error){ "not_installed", program, "not_found" };
    }
    return (struct tool_error){ 0 };
}

static struct tool_error error_of(struct arena *arena, const char *command, const char *output,
                                  int64_t exit_code)
{
    const char *text = skip_any(text_skip_space(output), "<tool_use_error>");

    text = skip_any(skip_any(text, "### Error\n"), "Error: ");
    /* This notice quotes the command, of any length, before it gives its reason. */
    const char *line =
        text_starts_with(text, "exec_command failed") ? text : first_line(arena, text);

    for (size_t i = 0; i < COUNT_OF(notices) && !(command && is_known(exit_code)); i++) {
        struct tool_error error = { notices[i].kind, NULL, notices[i].signature };

        if (!matches(line, notices[i].globs))
            continue;
        if (text_equal(error.kind, "hook_blocked"))
            error.program = hook_name(arena, line);
        else if (text_equal(error.kind, "permission_denied"))
            error.program = only_command(arena, command);
        return error;
    }
    if (command)
        return command_error(arena, command, text, exit_code);
    /* The words before the first path, number or quotation are what the same error repeats. */
    const uint64_t hash = hash_bytes(0, line, strcspn(line, "/\\0123456789\"'`"));

    return (struct tool_error){ "other", NULL, hash_label(arena, hash) };
}

void call_explain_failure(struct thread *thread, struct call *call, const char *output,
                          int64_t exit_code)
{
    /* A model can garble a call, so that its input ends up in the name. */
    if (call->tool && strpbrk(call->tool, " \n\"<"))
        call->tool = NULL;
    if (!call->tool)
        return;
    call->error = error_of(thread->scratch, call->command, output, exit_code);
    call->error.program = arena_strdup(thread->lasting, call->error.program);
    call->error.signature = arena_strdup(thread->lasting, call->error.signature);
}
