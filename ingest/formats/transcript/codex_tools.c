/* Codex's tool calls and their outputs. */
#include "base/text.h"
#include "ingest/formats/transcript/attempt.h"
#include "ingest/formats/transcript/codex.h"
#include "ingest/formats/transcript/shell.h"
#include "ingest/formats/transcript/target.h"

#define OUTPUT_HEADING "Output:\n"

/* A command that outlasted its call. */
struct process {
    struct shell_action action;
    struct attempt *attempt; /* may be NULL, like the next */
    const char *command;
};

/* Arguments and some outputs are JSON inside a string. */
static struct span inner_json(struct arena *arena, struct span string)
{
    const char *text = span_text(arena, string);

    return (struct span){ text, text ? strlen(text) : 0 };
}

/* A string, or a program's arguments such as ["bash", "-lc", "make test"]. */
static const char *command_text(struct arena *arena, struct span command)
{
    struct scan scan = scan_of(command);
    struct strings words = { 0 };

    if (!scan_enter(&scan, '['))
        return span_text(arena, command);
    while (scan_item(&scan))
        strings_add(arena, &words, text_or(span_text(arena, scan_value(&scan)), ""));
    if (words.count == 3 && words.items[1][0] == '-' && text_ends_with(words.items[1], "c"))
        return words.items[2];
    return strings_join(arena, &words, " ");
}

/* A patch names each file after "*** Update File: " or the like. NULL if it has several. */
static const char *patched_file(struct arena *arena, const char *patch)
{
    const char *file = NULL;

    for (const char *at = patch; at && (at = strstr(at, "\n*** ")); at++) {
        const char *line = arena_strndup(arena, at + 1, strcspn(at + 1, "\n"));
        const char *label = strstr(line, " File: ");

        if (label && file)
            return NULL;
        if (label)
            file = label + strlen(" File: ");
    }
    return file;
}

static const char *kind_of_tool(const struct payload *payload)
{
    static const char *const kinds[][2] = {
        { "exec_command", "shell" }, { "shell_command", "shell" }, { "shell", "shell" },
        { "write_stdin", "shell" },  { "apply_patch", "edit" },    { "spawn_agent", "delegate" },
        { "read_file", "read" },     { "view_image", "read" },     { "grep_files", "search" },
        { "list_dir", "search" },
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (span_is(payload->name, kinds[i][0]))
            return kinds[i][1];
    }
    if (span_is(payload->type, "local_shell_call"))
        return "shell";
    return span_is(payload->type, "web_search_call") ? "web" : "other";
}

static struct process process_of(struct codex *codex, const struct payload *payload,
                                 struct span arguments)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct span command = span_member(arguments, "cmd");

    if (span_is(payload->name, "write_stdin")) {
        /* It fetches more output of a command that is still running, and is of that one's kind. */
        const char *session =
            arena_printf(scratch, "%" PRId64, span_count(span_member(arguments, "session_id")));
        const struct process *running = map_get(&codex->processes, session);

        return running ? *running : (struct process){ .action.kind = "shell" };
    }
    if (!command.start)
        command = arguments.start ? span_member(arguments, "command")
                                  : span_member(payload->whole, "action.command");
    const char *text = command_text(scratch, command);
    const struct shell_action action = shell_classify(scratch, text, transcript->import->settings);

    /* It may outlast its step. */
    return (struct process){ action, attempt_begin(transcript, transcript->import->arena, &action),
                             text };
}

/* Some providers number calls from 1 in every conversation, and a web search has no id. */
static const char *call_id(struct arena *arena, const struct thread *thread,
                           const struct payload *payload)
{
    const char *given = span_text(arena, payload->call_id);

    if (given)
        return arena_printf(arena, "%s:%s", thread->id, given);
    return arena_printf(arena, "%s:%" PRId64 ".%zu", thread->id, thread->seq + 1,
                        thread->next.calls.count + 1);
}

void codex_read_call(struct codex *codex, const struct payload *payload, int64_t line)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct thread *thread = codex->thread;
    struct call *call =
        thread_add_call(transcript, &thread->next, call_id(scratch, thread, payload), line);

    if (!call)
        return;
    const struct span arguments = inner_json(scratch, payload->arguments);
    struct shell_action action = { kind_of_tool(payload) };

    if (text_equal(action.kind, "shell")) {
        const struct process process = process_of(codex, payload, arguments);

        action = process.action;
        call->attempt = process.attempt;
        call->command = arena_strdup(&thread->next.arena, text_or(process.command, ""));
    } else if (text_equal(action.kind, "edit")) {
        action.target = patched_file(scratch, span_text(scratch, payload->input));
    } else if (text_equal(action.kind, "delegate")) {
        call->prompt_bytes = span_measure(span_member(arguments, "message")).bytes;
        call->agent_type =
            span_text(transcript->import->arena, span_member(arguments, "agent_type"));
        call->background = true;
    }
    call->kind = action.kind;
    call->tool =
        span_text(&thread->next.arena, payload->name.start ? payload->name : payload->type);
    call->filtered = shell_filtered(&action);
    call->target = transcript_path(transcript, &thread->next.arena, action.target);
    call->is_unmeasurable = span_is(payload->name, "view_image");
}

/* The number after a label in the lines before the command's own output. */
static int64_t header_number(const char *output, const char *label)
{
    const char *body = strstr(output, OUTPUT_HEADING);
    const char *at = strstr(output, label);

    if (!at || (body && at > body))
        return UNKNOWN;
    at += strlen(label);
    at += *at == '-';
    return count_at(at);
}

static void remember_process(struct codex *codex, int64_t session, const struct call *call)
{
    struct arena *arena = codex->reader.transcript.import->arena;
    struct process *process = arena_alloc(arena, sizeof *process);

    process->action.kind = arena_strdup(arena, call->kind);
    process->action.is_filtered = call->filtered > 0;
    process->attempt = call->attempt;
    map_put(arena, &codex->processes, arena_printf(arena, "%" PRId64, session), process);
}

static void read_test_output(struct transcript *transcript, struct attempt *attempt,
                             struct span output, int64_t exit_code)
{
    const struct span wrapped = span_member(output, "output");
    const char *body = output.start ? strstr(output.start, OUTPUT_HEADING) : NULL;

    if (wrapped.start)
        attempt_read_json(transcript, attempt, wrapped, exit_code);
    else if (output.start)
        attempt_read(transcript, attempt, body ? body + strlen(OUTPUT_HEADING) : output.start);
}

/* A call that was refused, or a patch that did not apply, has no exit code and no mark. */
static void read_failure(struct transcript *transcript, struct call *call, struct span output,
                         int64_t exit_code)
{
    const char *text = text_or(span_text(&transcript->scratch, span_member(output, "output")),
                               text_or(output.start, ""));
    const char *body = is_known(exit_code) ? strstr(text, OUTPUT_HEADING) : NULL;

    call_explain_failure(transcript, call, body ? body + strlen(OUTPUT_HEADING) : text, exit_code);
    if (call->error.kind && !text_equal(call->error.kind, "other"))
        call->failed = true;
}

static void read_ending(struct codex *codex, struct call *call, struct span output,
                        struct moment at)
{
    const char *text = text_or(output.start, "");
    const int64_t session = header_number(text, "Process running with session ID ");
    int64_t exit_code = span_count(span_member(output, "metadata.exit_code"));

    exit_code = known_or(exit_code, header_number(text, "Process exited with code "));
    exit_code = known_or(exit_code, header_number(text, "Exit code: "));
    if (is_known(exit_code))
        call->failed = exit_code != 0;
    if (exit_code != 0 && !is_known(session) && (call->command || text_equal(call->kind, "edit")))
        read_failure(&codex->reader.transcript, call, output, exit_code);
    if (is_known(session) && call->kind)
        remember_process(codex, session, call);
    if (call->attempt)
        read_test_output(&codex->reader.transcript, call->attempt, output, exit_code);
    if (call->attempt && !is_known(session))
        attempt_end(&codex->reader.transcript, codex->thread, call, exit_code, at);
}

static struct text_size measure_output(struct span output, bool *has_other_content)
{
    struct scan scan = scan_of(output);
    struct text_size size = { 0 };

    if (scan_peek(&scan) != '[')
        return span_measure(output);
    scan_enter(&scan, '[');
    while (scan_item(&scan)) {
        const struct span text = span_member(scan_value(&scan), "text");

        size.bytes += span_measure(text).bytes;
        size.lines += span_measure(text).lines;
        *has_other_content = *has_other_content || !text.start;
    }
    return size;
}

void codex_read_output(struct codex *codex, const struct payload *payload, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct thread *thread = codex->thread;
    const char *id = arena_printf(scratch, "%s:%s", thread->id,
                                  text_or(span_text(scratch, payload->call_id), ""));
    struct call late = call_new(id, at.line);
    struct call *call = thread_find_call(thread, id);

    if (!call && !map_get(&transcript->seen, id)) {
        import_remark(transcript->import, at.line, "a tool result without its call");
        return;
    }
    if (!call)
        call = &late;
    const struct span output = inner_json(scratch, payload->output);

    call->result = measure_output(payload->output, &call->is_unmeasurable);
    read_ending(codex, call, output, at);
    if (text_equal(call->kind, "delegate")) {
        call->child = span_text(transcript->import->arena, span_member(output, "agent_id"));
        call->failed = !call->child;
    }
    if (call->child)
        put_child(transcript, thread,
                  &(struct child_news){ call->child, call->agent_type, UNKNOWN, UNKNOWN }, at);
    if (call == &late)
        put_late_call(transcript, thread, call);
}
