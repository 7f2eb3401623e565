/* Codex's tool calls and their outputs. */
#include "ingest/formats/transcript/codex.h"

#define ENCRYPTED_PREFIX "gAAAAA"

static const struct meaning kinds[] = {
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
    if (words.count == 3 && words.items[1][0] == '-' && text_ends_with(words.items[1], "c"))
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
    const struct span message = span_member(arguments, "message");

    use->kind = meaning_of(kinds, use->tool);
    use->command =
        command_text(arena, arguments.start ? either(arguments, "cmd", "command")
                                            : span_member(payload->whole, "action.command"));
    use->file = patched_file(arena, span_text(arena, payload->input));
    use->prompt = span_starts_with(message, ENCRYPTED_PREFIX) ? (struct span){ 0 } : message;
    use->agent_type = span_member(arguments, "agent_type");
    if (!lists("write_stdin wait", use->tool))
        return "";
    return process_key(arena, text_in(arena, arguments, "cell_id"),
                       count_in(arguments, "session_id"));
}

/* The same for a script. It has one result, so its commands count as the lines of one. */
static const char *read_script(struct thread *thread, const struct payload *payload,
                               struct tool_use *use)
{
    struct arena *arena = scratch_of(thread);
    const struct script script = script_read(arena, text_or(span_text(arena, payload->input), ""));

    use->kind = "other";
    for (size_t i = 0; i < script.tools.count; i++) {
        const char *kind = meaning_of(kinds, script.tools.items[i]);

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
    struct arena *scratch = scratch_of(thread);
    struct tool_use use = { call_id_in(thread, payload->call_id),
                            span_text(scratch, span_or(payload->name, payload->type)) };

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

/* Older versions give JSON, and newer ones some lines about the command before its output. */
static struct codex_ending ending_of(struct arena *arena, struct span output)
{
    const char *text = text_or(output.start, "");
    const char *body = strstr(text, OUTPUT_HEADING);
    const char *header = body ? arena_strndup(arena, text, (size_t)(body - text)) : text;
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
    struct arena *arena = lasting_of(codex->thread);

    if (call->is_late || (!cell && !is_known(session)))
        return;
    struct call *running = arena_alloc(arena, sizeof *running);

    *running =
        (struct call){ .kind = call->kind, .filtered = call->filtered, .attempt = call->attempt };
    map_put(arena, &codex->processes, process_key(arena, cell, session), running);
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
    struct arena *scratch = scratch_of(thread);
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
