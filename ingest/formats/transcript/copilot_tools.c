/* Copilot CLI's tool calls and their results. */
#include "ingest/formats/transcript/copilot.h"

static const struct meaning kinds[] = {
    { "shell", "bash powershell read_bash read_powershell write_bash write_powershell" },
    { "read", "view" },
    { "edit", "edit create str_replace str_replace_editor apply_patch" },
    { "search", "grep rg glob" },
    { "delegate", "task" },
    { "web", "web_fetch web_search" },
    { "other" },
};

/* Some providers number the calls of every response from the start. */
static const char *call_id(const struct thread *thread, struct span object)
{
    return arena_printf(scratch_of(thread), "%s:%s", text_or(thread->current.id, ""),
                        text_or(text_in(scratch_of(thread), object, "toolCallId"), ""));
}

void copilot_read_call(struct copilot *copilot, const struct event *event, struct span request)
{
    struct thread *thread = event->thread;
    struct arena *scratch = scratch_of(thread);
    const struct span arguments = span_member(request, "arguments");
    struct tool_use use = {
        .id = call_id(thread, request),
        .tool = text_in(scratch, request, "name"),
        .command = text_or(text_in(scratch, arguments, "command"), ""),
        .prompt = span_member(arguments, "prompt"),
    };
    const bool is_view =
        text_equal(use.tool, "str_replace_editor") && text_equal(use.command, "view");

    use.kind = is_view ? "read" : meaning_of(kinds, use.tool);
    if (lists("read edit", use.kind))
        use.file = text_or(text_in(scratch, arguments, "path"),
                           patched_file(scratch, span_text(scratch, arguments)));
    struct call *call = thread_add_call(thread, &thread->current, &use, event->at.line);

    if (call && text_equal(use.kind, "delegate")) {
        call->background = says(arguments, "mode", "background");
        map_put(lasting_of(thread), &copilot->delegators,
                text_or(text_in(lasting_of(thread), request, "toolCallId"), ""), thread);
    } else if (call && text_equal(call->command, "")) {
        /* It fetches more output of a command that is still running. */
        call->attempt =
            map_get(&copilot->test_runs, text_or(text_in(scratch, arguments, "shellId"), ""));
        call->kind = call->attempt ? "test" : "shell";
    }
}

void copilot_read_subagent_start(struct copilot *copilot, const struct event *event)
{
    struct thread *child = event->thread;
    const char *key = text_or(text_in(lasting_of(child), event->data, "toolCallId"), "");
    struct thread *parent = map_get(&copilot->delegators, key);
    struct call *call = parent ? thread_find_call(parent, call_id(parent, event->data)) : NULL;

    map_put(lasting_of(child), &copilot->subagents, key, event->speaker);
    transcript_update(child->transcript, &child->agent_type, span_member(event->data, "agentName"));
    if (call && parent != child) {
        child->parent = parent->id;
        call->child = child->id;
    }
}

/* Cuts off and gives the last line, if it is such as "<shellId: 0 completed with exit code 1>". */
static const char *take_shell_notice(char *output)
{
    char *notice = output ? strrchr(output, '<') : NULL;

    if (!notice || (notice > output && notice[-1] != '\n') || !text_ends_with(notice, ">"))
        return "";
    *notice = '\0';
    return notice + 1;
}

static int64_t exit_code_of(struct span data, const char *notice)
{
    const int64_t code = known_or(count_in(data, "shellExecution.exitCode"),
                                  count_in(data, "toolTelemetry.metrics.exit_code"));

    return known_or(code, count_after(notice, "with exit code "));
}

/* Where the error's code or Copilot's own words say more than the output does. */
static void explain_refusal(struct call *call, struct span error, const char *message)
{
    const bool is_edit = text_equal(call->kind, "edit");
    const bool is_unapproved = text_starts_with(message, "Permission denied and could not");

    if (says(error, "code", "rejected"))
        call->error = (struct tool_error){ 0 };
    else if (says(error, "code", "denied"))
        call->error = (struct tool_error){ "permission_denied", call->error.program,
                                           is_unapproved ? "unapproved" : "forbidden" };
    else if (is_edit && text_starts_with(message, "No match found"))
        call->error = (struct tool_error){ "edit_not_applied", NULL, "no_match" };
    else if (is_edit && text_starts_with(message, "Multiple matches found"))
        call->error = (struct tool_error){ "edit_not_applied", NULL, "ambiguous" };
}

/* A command that exits with an error is still recorded as a success. */
void copilot_read_result(struct copilot *copilot, const struct event *event)
{
    struct thread *thread = event->thread;
    struct call *call = thread_answered_call(thread, call_id(thread, event->data), event->at.line);

    event->speaker->is_responding = false;
    if (!call)
        return;
    const struct span error = span_member(event->data, "error.message");
    const struct span content = span_or(error, span_member(event->data, "result.content"));
    char *output = call->command || error.start ? span_text(scratch_of(thread), content) : NULL;
    const char *notice = take_shell_notice(output);
    const char *shell = text_after(notice, "shellId: ");
    const int64_t exit_code = call->command ? exit_code_of(event->data, notice) : UNKNOWN;
    const struct tool_result result = { output, exit_code, .is_refusal = error.start != NULL,
                                        .goes_on = *shell && !is_known(exit_code) };

    copilot_name_model(event->speaker, span_member(event->data, "model"));
    call->result = span_measure(content);
    call->is_unmeasurable = span_member(event->data, "result.binaryResultsForLlm").start != NULL;
    call->failed = !is_true_in(event->data, "success") || exit_code > 0;
    call_end(thread, call, result, event->at);
    if (call->failed && call->tool)
        explain_refusal(call, span_member(event->data, "error"), output);
    if (call->attempt && *shell)
        map_put(lasting_of(thread), &copilot->test_runs,
                arena_strndup(lasting_of(thread), shell, strcspn(shell, " >")),
                result.goes_on ? call->attempt : NULL);
    if (!call->background && !call->failed)
        put_child(thread, call, UNKNOWN, event->at);
}
