/* Copilot CLI's tool calls and their results. */
#include "ingest/formats/transcript/attempt.h"
#include "ingest/formats/transcript/copilot.h"
#include "ingest/formats/transcript/target.h"

static const char *kind_of_tool(struct span name, struct span arguments)
{
    static const char *const kinds[][2] = {
        { "bash", "shell" },       { "powershell", "shell" },
        { "read_bash", "shell" },  { "read_powershell", "shell" },
        { "write_bash", "shell" }, { "write_powershell", "shell" },
        { "view", "read" },        { "grep", "search" },
        { "rg", "search" },        { "glob", "search" },
        { "edit", "edit" },        { "create", "edit" },
        { "str_replace", "edit" }, { "apply_patch", "edit" },
        { "web_fetch", "web" },    { "web_search", "web" },
        { "task", "delegate" },
    };

    if (span_is(name, "str_replace_editor"))
        return span_is(span_member(arguments, "command"), "view") ? "read" : "edit";
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(name, kinds[i][0]))
            return kinds[i][1];
    }
    return "other";
}

/* Some providers number the calls of every response from the start. */
static const char *call_id(struct arena *arena, const struct thread *thread, struct span id)
{
    return arena_printf(arena, "%s:%s", text_or(thread->current.id, ""),
                        text_or(span_text(arena, id), ""));
}

struct call *copilot_find_call(struct copilot *copilot, struct thread *thread, struct span id)
{
    return thread_find_call(thread, call_id(&copilot->reader.transcript.scratch, thread, id));
}

/* Gives the file that it reads, if any. */
static const char *read_command(struct copilot *copilot, struct step *step, struct call *call,
                                struct span arguments)
{
    struct transcript *transcript = &copilot->reader.transcript;
    const char *shell = span_text(&transcript->scratch, span_member(arguments, "shellId"));

    call->command = span_text(&step->arena, span_member(arguments, "command"));
    if (!call->command) {
        /* It fetches more output of a command that is still running. */
        call->command = "";
        call->attempt = shell ? map_get(&copilot->test_runs, shell) : NULL;
        call->kind = call->attempt ? "test" : "shell";
        return NULL;
    }
    const struct shell_action action =
        shell_classify(&transcript->scratch, call->command, transcript->import->settings);

    call->kind = action.kind;
    call->filtered = shell_filtered(&action);
    call->attempt = attempt_begin(transcript, transcript->import->arena, &action);
    return action.target;
}

/* NULL if the patch names several. */
static const char *patched_file(struct arena *arena, const char *patch)
{
    static const char label[] = " File: ";
    const char *at = patch ? strstr(patch, label) : NULL;

    if (!at || strstr(at + 1, label))
        return NULL;
    at += strlen(label);
    return arena_strndup(arena, at, strcspn(at, "\r\n"));
}

void copilot_read_call(struct copilot *copilot, struct speaker *speaker, struct span request,
                       int64_t line)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct arena *lasting = transcript->import->arena;
    struct step *step = &speaker->thread->current;
    const struct span id = span_member(request, "toolCallId");
    const struct span name = span_member(request, "name");
    const struct span arguments = span_member(request, "arguments");
    struct call *call =
        thread_add_call(transcript, step, call_id(scratch, speaker->thread, id), line);
    const char *target = NULL;

    if (!call)
        return;
    call->kind = kind_of_tool(name, arguments);
    call->tool = span_text(&step->arena, name);
    if (text_equal(call->kind, "shell")) {
        target = read_command(copilot, step, call, arguments);
    } else if (text_equal(call->kind, "delegate")) {
        call->prompt_bytes = span_measure(span_member(arguments, "prompt")).bytes;
        call->background = span_is(span_member(arguments, "mode"), "background");
        map_put(lasting, &copilot->delegators, text_or(span_text(lasting, id), ""), speaker);
    } else if (span_is(name, "apply_patch")) {
        target = patched_file(scratch, span_text(scratch, arguments));
    } else if (text_equal(call->kind, "read") || text_equal(call->kind, "edit")) {
        target = span_text(scratch, span_member(arguments, "path"));
    }
    call->target = transcript_path(transcript, &step->arena, target);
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

static const char *text_after(const char *text, const char *label)
{
    const char *at = strstr(text, label);

    return at ? at + strlen(label) : "";
}

static int64_t exit_code_of(struct span data, const char *notice)
{
    const char *told = text_after(notice, "with exit code ");
    const int64_t code = known_or(span_count(span_member(data, "shellExecution.exitCode")),
                                  span_count(span_member(data, "toolTelemetry.metrics.exit_code")));

    return known_or(code, count_at(told + (*told == '-')));
}

static void read_test_output(struct copilot *copilot, const struct event *event,
                             const struct call *call, const char *notice, int64_t exit_code)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct arena *lasting = transcript->import->arena;
    const char *shell = text_after(notice, "shellId: ");
    const bool is_running = *shell && !is_known(exit_code);

    if (*shell)
        map_put(lasting, &copilot->test_runs, arena_strndup(lasting, shell, strcspn(shell, " >")),
                is_running ? call->attempt : NULL);
    if (!is_running)
        attempt_end(transcript, event->speaker->thread, call, exit_code, event->at);
}

/* Where the error's code or Copilot's own words say more than the output does. */
static void explain_refusal(struct call *call, struct span error)
{
    const struct span code = span_member(error, "code");
    const struct span message = span_member(error, "message");
    const bool is_edit = text_equal(call->kind, "edit");

    if (span_is(code, "rejected"))
        call->error = (struct tool_error){ 0 };
    else if (span_is(code, "denied"))
        call->error =
            (struct tool_error){ "permission_denied", call->error.program,
                                 span_starts_with(message, "Permission denied and could not")
                                     ? "unapproved"
                                     : "forbidden" };
    else if (is_edit && span_starts_with(message, "No match found"))
        call->error = (struct tool_error){ "edit_not_applied", NULL, "no_match" };
    else if (is_edit && span_starts_with(message, "Multiple matches found"))
        call->error = (struct tool_error){ "edit_not_applied", NULL, "ambiguous" };
}

/* A command that exits with an error is still recorded as a success. */
void copilot_read_result(struct copilot *copilot, const struct event *event)
{
    struct transcript *transcript = &copilot->reader.transcript;
    struct thread *thread = event->speaker->thread;
    struct call *call = copilot_find_call(copilot, thread, span_member(event->data, "toolCallId"));

    event->speaker->is_responding = false;
    if (!call) {
        thread->is_disturbed = true;
        import_remark(transcript->import, event->at.line, "a tool result without its call");
        return;
    }
    const struct span error = span_member(event->data, "error.message");
    const struct span content = error.start ? error : span_member(event->data, "result.content");
    char *output = call->command || error.start ? span_text(&transcript->scratch, content) : NULL;
    const char *notice = take_shell_notice(output);
    const int64_t exit_code = call->command ? exit_code_of(event->data, notice) : UNKNOWN;

    copilot_name_model(copilot, event->speaker, span_member(event->data, "model"));
    call->result = span_measure(content);
    call->is_unmeasurable = span_member(event->data, "result.binaryResultsForLlm").start != NULL;
    call->failed = !span_is_true(span_member(event->data, "success")) || exit_code > 0;
    if (call->failed)
        call_explain_failure(transcript, call, text_or(output, ""), exit_code);
    if (call->failed && call->tool)
        explain_refusal(call, span_member(event->data, "error"));
    if (call->attempt && !error.start) {
        attempt_read(transcript, call->attempt, text_or(output, ""));
        read_test_output(copilot, event, call, notice, exit_code);
    }
    if (call->child && !call->background && !call->failed)
        put_child(transcript, thread,
                  &(struct child_news){ call->child, NULL, call->result.bytes, UNKNOWN },
                  event->at);
}
