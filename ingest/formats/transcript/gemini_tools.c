/* Gemini CLI's tool calls and their results. */
#include "ingest/formats/transcript/attempt.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/gemini.h"
#include "ingest/formats/transcript/target.h"

#define CHILD_HIT "Termination Reason: MAX_TURNS\nResult:\nAgent reached max turns limit ("

static const char *kind_of_tool(struct span name)
{
    static const char *const kinds[][2] = {
        { "run_shell_command", "shell" },
        { "read_file", "read" },
        { "read_many_files", "read" },
        { "replace", "edit" },
        { "write_file", "edit" },
        { "grep_search", "search" },
        { "search_file_content", "search" },
        { "glob", "search" },
        { "list_directory", "search" },
        { "web_fetch", "web" },
        { "google_web_search", "web" },
        { "invoke_agent", "delegate" },
        { "delegate_to_agent", "delegate" },
        { "codebase_investigator", "delegate" },
        { "generalist", "delegate" },
        { "cli_help", "delegate" },
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(name, kinds[i][0]))
            return kinds[i][1];
    }
    return "other";
}

const char *gemini_call_id(struct arena *arena, const struct thread *thread, struct span id)
{
    return arena_printf(arena, "%s:%s", thread->id, text_or(span_text(arena, id), ""));
}

struct call *gemini_add_call(struct transcript *transcript, struct thread *thread, struct span id,
                             struct span name, struct span arguments, int64_t line)
{
    struct arena *scratch = &transcript->scratch;
    struct arena *arena = &thread->current.arena;
    struct call *call =
        thread_add_call(transcript, &thread->current, gemini_call_id(scratch, thread, id), line);

    if (!call)
        return NULL;
    struct shell_action action = { kind_of_tool(name) };

    /* Its first call is all that names a run alike in the saved session and in the stream. */
    if (thread->run.tool_results++ == 0) {
        thread->run.former_id = thread->run.id;
        thread->run.id = arena_strdup(transcript->import->arena, call->id);
    }
    call->tool = span_text(arena, name);
    if (text_equal(action.kind, "shell")) {
        call->command = text_or(span_text(arena, span_member(arguments, "command")), "");
        action = shell_classify(scratch, call->command, transcript->import->settings);
        call->attempt = attempt_begin(transcript, arena, &action);
    } else if (text_equal(action.kind, "delegate")) {
        const struct span prompt = span_member(arguments, "prompt");

        call->agent_type = span_text(arena, span_member(arguments, "agent_name"));
        call->prompt_bytes = prompt.start ? span_measure(prompt).bytes : UNKNOWN;
        call->background = false;
    } else if (!text_equal(action.kind, "other")) {
        action.target = text_or(span_text(scratch, span_member(arguments, "file_path")),
                                span_text(scratch, span_member(arguments, "absolute_path")));
    }
    call->kind = action.kind;
    call->filtered = shell_filtered(&action);
    call->target = transcript_path(transcript, arena, action.target);
    return call;
}

void gemini_end_call(struct transcript *transcript, const struct thread *thread, struct call *call,
                     struct gemini_result result, struct moment at)
{
    const char *output = text_or(result.output, "");

    /* A command that fails or times out is recorded as a successful call. */
    if (call->command && text_starts_with(output, "Command was automatically cancelled"))
        result.error = output;
    if (result.error || result.exit_code > 0) {
        call->failed = true;
        call_explain_failure(transcript, call, text_or(result.error, output), result.exit_code);
    } else if (!call->command || result.exit_code == 0) {
        call->failed = false;
    }
    if (call->attempt && !result.error) {
        attempt_read(transcript, call->attempt, output);
        attempt_end(transcript, thread, call, result.exit_code, at);
    }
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
static struct gemini_result shell_result(char *text)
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
    struct gemini_result result = { has_label ? body + strlen(label) : text, NULL, UNKNOWN };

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
    const char *id = span_text(arena, span_member(saved, "id"));
    struct scan parts = scan_of(span_member(saved, "result"));
    struct span found = { 0 };

    if (!scan_enter(&parts, '['))
        return found;
    while (scan_item(&parts)) {
        const struct span answer = span_member(scan_value(&parts), "functionResponse");

        if (!answer.start || span_member(answer, "parts").start)
            call->is_unmeasurable = true;
        if (!found.start || text_equal(span_text(arena, span_member(answer, "id")), id))
            found = span_member(answer, "response");
    }
    return found;
}

static void read_child(struct transcript *transcript, struct thread *thread, struct call *call,
                       const char *answer, struct moment at)
{
    const char *hit = answer ? strstr(answer, CHILD_HIT) : NULL;
    const struct child_news news = {
        .id = call->child,
        .agent_type = text_or(call->agent_type, call->tool),
        .answer_bytes = call->result.bytes,
        .limit_hit_at = hit ? count_at(hit + strlen(CHILD_HIT)) : UNKNOWN,
    };

    call->kind = "delegate";
    put_child(transcript, thread, &news, at);
}

void gemini_read_saved_call(struct transcript *transcript, struct thread *thread, struct span saved,
                            struct moment at)
{
    struct arena *scratch = &transcript->scratch;
    const struct span id = span_member(saved, "id");
    const struct span status = span_member(saved, "status");

    gemini_add_call(transcript, thread, id, span_member(saved, "name"), span_member(saved, "args"),
                    at.line);
    struct call *call = thread_find_call(thread, gemini_call_id(scratch, thread, id));

    if (!call || is_known(call->result.bytes))
        return;
    const struct span response = response_of(saved, call, scratch);
    const struct span output = span_member(response, "output");
    const struct span error = span_member(response, "error");

    if (response.start)
        call->result = span_measure(error.start ? error : output);
    if (span_is(status, "cancelled"))
        call->failed = true;
    if (!span_is(status, "success") && !span_is(status, "error"))
        return;
    char *text = span_text(scratch, output);
    struct gemini_result result = { text, NULL, UNKNOWN };

    if (span_is(status, "error"))
        result.error = text_or(span_text(scratch, error), text_or(text, ""));
    else if (call->command && text)
        result = shell_result(text);
    gemini_end_call(transcript, thread, call, result, at);
    call->child = span_text(&thread->current.arena, span_member(saved, "agentId"));
    if (call->child)
        read_child(transcript, thread, call, text, at);
    if (text_equal(call->tool, "complete_task") && !result.error)
        thread->run.outcome = "success";
}
