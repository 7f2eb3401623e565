/* Codex's tool calls and their outputs, whether direct or from a script. */
#include "ingest/formats/transcript/codex.h"

#define QUOTES "\"'`"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."
#define TOOL_PREFIX "tools."
#define RUNNING_PREFIX "Script running with cell ID "
#define OUTPUT_HEADING "Output:\n"
#define ENCRYPTED_PREFIX "gAAAAA"

/* What a script of the `exec` tool spells out in JavaScript. What it computes is not seen. */
struct script {
    struct strings tools;
    struct strings commands;
    const char *patch; /* all of them; may be NULL */
    int64_t session;   /* of a running command that it writes to; may be UNKNOWN */
};

/* How a call ended. Each number may be UNKNOWN. */
struct codex_ending {
    const char *output;
    const char *cell;  /* NULL unless a script is still running */
    int64_t session;   /* of a command that is still running */
    int64_t exit_code; /* of its only command */
    int64_t failed;    /* a script, or any command */
};

static const struct translation kinds[] = {
    { "shell", "exec_command shell_command shell write_stdin local_shell_call" },
    { "read", "read_file view_image" },
    { "edit", "apply_patch" },
    { "search", "grep_files list_dir" },
    { "delegate", "spawn_agent" },
    { "web", "web_search_call web__run" },
    { "other" },
};

/* A string, or a program's arguments such as ["bash", "-lc", "make test"]. */
static const char *command_text(struct arena *arena, struct span command)
{
    struct scan items = scan_inside(command, '[');
    struct strings words = { 0 };

    for (struct span word; next_item(&items, &word);)
        strings_add(arena, &words, text_or(span_text(arena, word), ""));
    if (words.count == 3 && matches(words.items[1], "-*c"))
        return words.items[2];
    return text_or(span_text(arena, command), strings_join(arena, &words, " "));
}

/* A command that outlasts its call is known by its script's cell, or by its session. */
static const char *process_key(struct arena *arena, const char *cell, int64_t session)
{
    if (cell)
        return arena_printf(arena, "cell %s", cell);
    return is_known(session) ? arena_printf(arena, "%" PRId64, session) : "";
}

/* Gives the key of the process whose further output the call fetches, or "". */
static const char *read_arguments(struct arena *arena, const struct payload *payload,
                                  struct tool_use *use)
{
    const struct span arguments = span_of(span_text(arena, payload->arguments));

    use->kind = translate(kinds, use->tool);
    if (lists("write_stdin wait", use->tool))
        return process_key(arena, text_in(arena, arguments, "cell_id"),
                           count_in(arguments, "session_id"));
    if (text_equal(use->kind, "shell")) {
        use->command =
            command_text(arena, arguments.start ? either(arguments, "cmd", "command")
                                                : span_member(payload->whole, "action.command"));
    } else if (text_equal(use->kind, "delegate")) {
        const struct span message = span_member(arguments, "message");

        use->prompt = span_starts_with(message, ENCRYPTED_PREFIX) ? (struct span){ 0 } : message;
        use->agent_type = span_member(arguments, "agent_type");
    }
    use->file = patched_file(arena, span_text(arena, payload->input));
    return "";
}

/* Steps over the string literal at *at. Escapes by number are left as they are. */
static const char *take_string(struct arena *arena, const char **at)
{
    const char quote = **at;
    const char *next = *at + 1;
    struct buf text = { 0 };

    for (; *next && *next != quote; next++) {
        const bool is_escape = *next == '\\' && next[1] && !strchr("ux", next[1]);

        next += is_escape;
        if (is_escape && *next == 'n')
            buf_putc(&text, '\n');
        else if (is_escape && *next == 't')
            buf_putc(&text, '\t');
        else
            buf_putc(&text, *next);
    }
    *at = next + (*next != '\0');
    return buf_finish(&text, arena);
}

/* Steps over a dotted name or a string. Anything else gives "". */
static const char *take_word(struct arena *arena, const char **at)
{
    const char *start = *at;
    const size_t length = strspn(start, NAME_CHARACTERS);

    if (strchr(QUOTES, *start))
        return take_string(arena, at);
    if (length > 0)
        *at += length;
    else if (text_starts_with(start, "//"))
        *at += strcspn(start, "\n");
    else
        *at += 1;
    return length > 0 ? arena_strndup(arena, start, length) : "";
}

static struct script script_read(struct arena *arena, const char *source)
{
    struct script script = { .session = UNKNOWN };
    struct strings patches = { 0 };

    for (const char *at = text_skip_space(source); *at;) {
        const char *word = take_word(arena, &at);

        at = text_skip_space(at);
        const char *value = *at == ':' ? text_skip_space(at + 1) : "";

        if (*at == '(' && text_starts_with(word, TOOL_PREFIX))
            strings_add(arena, &script.tools, word + strlen(TOOL_PREFIX));
        else if (text_starts_with(text_skip_space(word), "*** Begin Patch"))
            strings_add(arena, &patches, word);
        else if (*at == ':' && text_equal(word, "session_id"))
            script.session = count_at(value);
        else if (*at == ':' && lists("cmd command", word) && strspn(value, QUOTES) > 0)
            strings_add(arena, &script.commands, take_string(arena, &value));
    }
    if (strings_contain(&script.tools, "apply_patch"))
        script.patch = strings_join(arena, &patches, "\n");
    return script;
}

/* Like read_arguments. A script has one result, so its commands count as the lines of one. */
static const char *read_script(struct thread *thread, const struct payload *payload,
                               struct tool_use *use)
{
    struct arena *arena = thread->scratch;
    const struct script script = script_read(arena, text_or(span_text(arena, payload->input), ""));

    use->kind = "other";
    for (size_t i = 0; i < script.tools.count; i++) {
        const char *kind = translate(kinds, script.tools.items[i]);

        if (text_equal(use->kind, "other") || text_equal(kind, "shell"))
            use->kind = kind;
    }
    use->command = strings_join(arena, &script.commands, "\n");
    if (text_equal(use->kind, "edit")) {
        use->file = patched_file(arena, script.patch);
    } else if (script.patch) { /* it may edit and then test */
        const struct tool_use edit = { arena_printf(arena, "%s:patch", use->id), .kind = "edit",
                                       .file = patched_file(arena, script.patch) };

        thread_add_call(thread, &thread->next, &edit, payload->at.line);
    }
    const bool only_waits = text_equal(use->kind, "shell") && script.commands.count == 0;

    return only_waits ? process_key(arena, NULL, script.session) : "";
}

void codex_read_call(struct codex *codex, const struct payload *payload)
{
    struct thread *thread = codex->thread;
    struct arena *scratch = thread->scratch;
    struct tool_use use = { call_id_in(thread, payload->call_id),
                            span_text(scratch, span_or(payload->name, payload->type)),
                            .command = "" };

    if (!span_is_string(payload->call_id)) /* as for a web search */
        use.id = arena_printf(scratch, "%s:%" PRId64 ".%zu", thread->id, thread->seq + 1,
                              thread->next.calls.count + 1);
    const char *awaited = text_equal(use.tool, "exec") ? read_script(thread, payload, &use)
                                                       : read_arguments(scratch, payload, &use);
    const struct call *running = map_get(&codex->processes, awaited);
    struct call *call = thread_add_call(thread, &thread->next, &use, payload->at.line);

    if (!call)
        return;
    call->is_unmeasurable = text_equal(use.tool, "view_image");
    if (text_equal(use.kind, "delegate"))
        call->background = true;
    if (running) {
        call->kind = running->kind;
        call->filtered = running->filtered;
        call->attempt = running->attempt;
    }
}

/* A printed piece is plain text, or a command's whole result as JSON. Gives its text. */
static const char *unwrap(struct arena *arena, const char *piece, struct codex_ending *result)
{
    const struct span whole = span_of(piece);
    const struct span output = span_member(whole, "output");
    const int64_t exit_code = count_in(whole, "exit_code");

    if (!span_is_string(output))
        return piece;
    result->session = known_or(count_in(whole, "session_id"), result->session);
    if (is_known(exit_code)) {
        result->exit_code = is_known(result->failed) ? UNKNOWN : exit_code;
        result->failed = result->failed > 0 || exit_code > 0;
    }
    return text_or(span_text(arena, output), "");
}

/* False for the output of any other tool. */
static bool script_read_result(struct arena *arena, struct span output, struct codex_ending *result)
{
    struct scan pieces = scan_inside(output, '[');
    struct span piece;
    const struct span first = next_item(&pieces, &piece) ? span_member(piece, "text") : output;
    const char *header = span_starts_with(first, "Script ") ? span_text(arena, first) : NULL;
    const char *text = text_after(header, OUTPUT_HEADING);
    struct strings texts = { 0 };

    if (!header || !strstr(header, OUTPUT_HEADING))
        return false;
    *result = (struct codex_ending){ .session = UNKNOWN, .exit_code = UNKNOWN, .failed = UNKNOWN };
    do {
        if (text && *text)
            strings_add(arena, &texts, unwrap(arena, text, result));
        text = next_item(&pieces, &piece) ? text_in(arena, piece, "text") : NULL;
    } while (piece.start);
    result->output = strings_join(arena, &texts, "\n");
    if (text_starts_with(header, "Script failed"))
        result->failed = true;
    if (text_starts_with(header, RUNNING_PREFIX))
        result->cell = copy_until(arena, header + strlen(RUNNING_PREFIX), "\n");
    return true;
}

/* Older versions give JSON, and newer ones some lines about the command before its output. */
static struct codex_ending ending_of(struct arena *arena, struct span output)
{
    const char *text = text_or(output.start, "");
    const char *body = strstr(text, OUTPUT_HEADING);
    const char *header = body ? copy_to(arena, text, body) : text;
    struct codex_ending ending = { text, .session = count_after(
                                             header, "Process running with session ID ") };

    ending.exit_code = known_or(count_in(output, "metadata.exit_code"),
                                count_after(header, "Process exited with code "));
    ending.exit_code = known_or(ending.exit_code, count_after(header, "Exit code: "));
    ending.failed = is_known(ending.exit_code) ? ending.exit_code != 0 : UNKNOWN;
    if (body && (is_known(ending.exit_code) || is_known(ending.session)))
        ending.output = body + strlen(OUTPUT_HEADING);
    ending.output = text_or(text_in(arena, output, "output"), ending.output);
    return ending;
}

static void remember_process(struct codex *codex, const char *cell, int64_t session,
                             const struct call *call)
{
    struct arena *arena = codex->thread->lasting;

    if (call->is_late || (!cell && !is_known(session)))
        return;
    struct call *running =
        map_record(arena, &codex->processes, process_key(arena, cell, session), sizeof *running);

    *running =
        (struct call){ .kind = call->kind, .filtered = call->filtered, .attempt = call->attempt };
}

static void name_child(struct thread *thread, struct call *call, struct span id, struct moment at)
{
    transcript_update(thread->transcript, &call->child, id);
    put_child(thread, call, UNKNOWN, at);
}

void codex_read_activity(struct thread *thread, const struct payload *payload)
{
    const bool is_item = span_is(payload->type, "item_completed");

    if (!is_item && !span_is(payload->type, "sub_agent_activity"))
        return;
    const struct span activity = is_item ? span_member(payload->whole, "item") : payload->whole;
    const struct span id = span_member(activity, is_item ? "id" : "event_id");
    struct call *call = thread_find_call(thread, call_id_in(thread, id));

    if (call && text_equal(call->kind, "delegate"))
        name_child(thread, call, span_member(activity, "agent_thread_id"), payload->at);
}

static void measure_output(struct call *call, struct span output)
{
    struct scan pieces = scan_inside(output, '[');

    call->result = span_measure(output);
    for (struct span piece; next_item(&pieces, &piece);) {
        const struct span text = span_member(piece, "text");
        const struct text_size size = span_measure(text);

        call->result.bytes += size.bytes;
        call->result.lines += size.lines;
        call->is_unmeasurable |= !text.start;
    }
}

void codex_read_output(struct codex *codex, const struct payload *payload)
{
    struct thread *thread = codex->thread;
    struct arena *scratch = thread->scratch;
    struct call *call =
        thread_answered_call(thread, call_id_in(thread, payload->call_id), payload->at.line);
    struct codex_ending ending;

    if (!call)
        return;
    const bool is_script = script_read_result(scratch, payload->output, &ending);
    const struct span output = span_of(is_script ? NULL : span_text(scratch, payload->output));

    if (!is_script)
        ending = ending_of(scratch, output);
    const bool goes_on = ending.cell || is_known(ending.session);

    measure_output(call, payload->output);
    call->failed = ending.failed;
    /* A call that was refused, or a patch that did not apply, has no exit code and no mark. */
    if (!is_script && !is_known(ending.failed) && !goes_on &&
        (call->command || text_equal(call->kind, "edit"))) {
        call_explain_failure(thread, call, ending.output, UNKNOWN);
        if (call->error.kind && !text_equal(call->error.kind, "other"))
            call->failed = true;
    }
    call_end(thread, call,
             (struct tool_result){ ending.output, ending.exit_code, .goes_on = goes_on },
             payload->at);
    remember_process(codex, ending.cell, UNKNOWN, call);
    remember_process(codex, NULL, ending.session, call);
    if (!is_script && text_equal(call->kind, "delegate")) {
        name_child(thread, call, span_member(output, "agent_id"), payload->at);
        /* The newer answer has only the task's name. */
        call->failed = !call->child && !span_member(output, "task_name").start;
    }
    if (call->is_late)
        put_late_call(thread, call);
}
