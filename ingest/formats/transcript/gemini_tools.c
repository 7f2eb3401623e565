/* Gemini CLI's tool calls and their results. */
#include "ingest/formats/transcript/gemini.h"

#define CHILD_HIT "Termination Reason: MAX_TURNS\nResult:\nAgent reached max turns limit ("

static const struct meaning kinds[] = {
    { "shell", "run_shell_command" },
    { "read", "read_file read_many_files" },
    { "edit", "replace write_file" },
    { "search", "grep_search search_file_content glob list_directory" },
    { "delegate", "invoke_agent delegate_to_agent codebase_investigator generalist cli_help" },
    { "web", "web_fetch google_web_search" },
    { "other" },
};

void gemini_add_call(struct thread *thread, struct span id, struct span name, struct span arguments,
                     int64_t line)
{
    struct arena *scratch = scratch_of(thread);
    const struct tool_use use = {
        .id = call_id_in(thread, id),
        .tool = span_text(scratch, name),
        .kinds = kinds,
        .command = text_or(text_in(scratch, arguments, "command"), ""),
        .file = span_text(scratch, either(arguments, "file_path", "absolute_path")),
        .prompt = span_member(arguments, "prompt"),
        .agent_type = span_member(arguments, "agent_name"),
    };
    struct call *call = thread_add_call(thread, &thread->current, &use, line);

    if (call && text_equal(call->kind, "delegate"))
        call->background = false;
    /* Its first call is all that names a run alike in the saved session and in the stream. */
    if (call && thread->run.tool_results++ == 0) {
        thread->run.former_id = thread->run.id;
        thread->run.id = arena_strdup(lasting_of(thread), call->id);
    }
}

/* A command that fails or times out is recorded as a successful call. */
void gemini_end_call(struct thread *thread, struct call *call, struct tool_result result,
                     struct moment at)
{
    if (call->command && text_starts_with(result.output, "Command was automatically cancelled"))
        result.is_refusal = true;
    if (result.is_refusal || result.exit_code > 0)
        call->failed = true;
    else if (!call->command || result.exit_code == 0)
        call->failed = false;
    call_end(thread, call, result, at);
}

/* Takes the last line off the text if it has that label, and gives the rest of that line. */
static const char *cut_last_line(char *text, const char *label)
{
    char *line = strrchr(text, '\n');

    if (!line || !text_starts_with(line, label))
        return NULL;
    *line = '\0';
    return line + strlen(label);
}

/* Labelled lines stand around a command's output. Newer versions leave out an exit code of 0. */
static struct tool_result shell_result(char *text)
{
    static const char wrapper[] = "<untrusted_context>\n";
    static const char label[] = "Output: ";

    if (text_starts_with(text, wrapper))
        text += strlen(wrapper);
    cut_last_line(text, "\n</untrusted_context>");
    const bool has_process = cut_last_line(text, "\nProcess Group PGID: ") != NULL;

    cut_last_line(text, "\nBackground PIDs: ");
    const char *signal = text_or(cut_last_line(text, "\nSignal: "), "(none)");
    const char *code = cut_last_line(text, "\nExit Code: ");
    const char *body = text_starts_with(text, "Command: ") ? strstr(text, label) : text;
    const bool has_label = text_starts_with(body, label);
    struct tool_result result = { has_label ? body + strlen(label) : text, UNKNOWN };

    cut_last_line(text, "\nError: (none)");
    if (code)
        result.exit_code = count_at(code + (*code == '-'));
    else if ((has_label || has_process) && text_equal(signal, "(none)"))
        result.exit_code = 0;
    return result;
}

/* Once the history has been rewritten, a call's result also holds those of its siblings. */
static struct span response_of(struct span saved, struct call *call, struct arena *arena)
{
    const char *id = text_in(arena, saved, "id");
    struct scan parts = scan_inside(span_member(saved, "result"), '[');
    struct span found = { 0 };

    for (struct span part; next_item(&parts, &part);) {
        const struct span answer = span_member(part, "functionResponse");

        if (!answer.start || span_member(answer, "parts").start)
            call->is_unmeasurable = true;
        if (!found.start || text_equal(text_in(arena, answer, "id"), id))
            found = span_member(answer, "response");
    }
    return found;
}

void gemini_read_saved_call(struct thread *thread, struct span saved, struct moment at)
{
    const struct span id = span_member(saved, "id");
    const struct span status = span_member(saved, "status");

    gemini_add_call(thread, id, span_member(saved, "name"), span_member(saved, "args"), at.line);
    struct call *call = thread_find_call(thread, call_id_in(thread, id));

    if (!call || is_known(call->result.bytes))
        return;
    const struct span response = response_of(saved, call, scratch_of(thread));
    const struct span shown = either(response, "error", "output");

    if (response.start)
        call->result = span_measure(shown);
    if (span_is(status, "cancelled"))
        call->failed = true;
    if (!span_is_among(status, "success error"))
        return;
    const bool is_error = span_is(status, "error");
    char *text = span_text(scratch_of(thread), is_error ? shown : span_member(response, "output"));
    const struct tool_result plain = { text, UNKNOWN, .is_refusal = is_error };

    gemini_end_call(thread, call, call->command && text && !is_error ? shell_result(text) : plain,
                    at);
    call->child = text_in(&thread->current.arena, saved, "agentId");
    call->agent_type = text_or(call->agent_type, call->tool);
    if (call->child) {
        call->kind = "delegate";
        put_child(thread, call, count_after(text, CHILD_HIT), at);
    }
    if (text_equal(call->tool, "complete_task") && !is_error)
        thread->run.outcome = "success";
}
