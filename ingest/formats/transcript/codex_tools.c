/* Codex's tool calls and their outputs. */
#include "base/text.h"
#include "ingest/formats/transcript/attempt.h"
#include "ingest/formats/transcript/codex.h"
#include "ingest/formats/transcript/codex_script.h"
#include "ingest/formats/transcript/shell.h"
#include "ingest/formats/transcript/target.h"

#define OUTPUT_HEADING "Output:\n"
#define ENCRYPTED_PREFIX "gAAAAA"

/* A command that outlasted its call. */
struct process {
    struct shell_action action;
    struct attempt *attempt; /* may be NULL */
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

static const char *kind_of_tool(const char *name)
{
    static const char *const kinds[][2] = {
        { "exec_command", "shell" }, { "shell_command", "shell" },    { "shell", "shell" },
        { "write_stdin", "shell" },  { "apply_patch", "edit" },       { "spawn_agent", "delegate" },
        { "read_file", "read" },     { "view_image", "read" },        { "grep_files", "search" },
        { "list_dir", "search" },    { "local_shell_call", "shell" }, { "web_search_call", "web" },
        { "web__run", "web" },
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(name, kinds[i][0]))
            return kinds[i][1];
    }
    return "other";
}

static const char *session_key(struct arena *arena, int64_t session)
{
    return is_known(session) ? arena_printf(arena, "%" PRId64, session) : NULL;
}

static const char *cell_key(struct arena *arena, const char *cell)
{
    return cell ? arena_printf(arena, "cell %s", cell) : NULL;
}

/* What a call asks for, directly or through a script. All but the kind may be NULL. */
struct order {
    const char *kind;
    const char *command;
    const char *patch;
    const char *awaited; /* the key of a process whose further output it fetches */
};

static struct order direct_order(struct arena *arena, const char *tool,
                                 const struct payload *payload, struct span arguments)
{
    struct order order = { kind_of_tool(tool) };
    struct span command = span_member(arguments, "cmd");

    if (!command.start)
        command = arguments.start ? span_member(arguments, "command")
                                  : span_member(payload->whole, "action.command");
    if (text_equal(tool, "write_stdin"))
        order.awaited = session_key(arena, span_count(span_member(arguments, "session_id")));
    else if (text_equal(tool, "wait"))
        order.awaited = cell_key(arena, span_text(arena, span_member(arguments, "cell_id")));
    else if (text_equal(order.kind, "shell"))
        order.command = command_text(arena, command);
    else if (text_equal(order.kind, "edit"))
        order.patch = span_text(arena, payload->input);
    return order;
}

/* A script has one result, so its commands count as the lines of one. */
static struct order scripted_order(struct arena *arena, const char *source)
{
    const struct script script = script_read(arena, source);
    struct order order = { "other", .patch = script.patch };

    for (size_t i = 0; i < script.tools.count; i++) {
        const char *kind = kind_of_tool(script.tools.items[i]);

        if (text_equal(order.kind, "other") || text_equal(kind, "shell"))
            order.kind = kind;
    }
    if (!text_equal(order.kind, "shell"))
        return order;
    if (script.commands.count > 0)
        order.command = strings_join(arena, &script.commands, "\n");
    else
        order.awaited = session_key(arena, script.session);
    return order;
}

static struct process process_of(struct codex *codex, const struct order *order)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const struct process *running =
        order->awaited ? map_get(&codex->processes, order->awaited) : NULL;

    if (running)
        return *running;
    if (text_equal(order->kind, "edit"))
        return (struct process){ .action = { "edit", patched_file(scratch, order->patch) } };
    if (!order->command)
        return (struct process){ .action.kind = order->kind };
    const struct shell_action action =
        shell_classify(scratch, order->command, transcript->import->settings);

    /* It may outlast its step. */
    return (struct process){ action,
                             attempt_begin(transcript, transcript->import->arena, &action) };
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

static struct call *add_call(struct codex *codex, const char *id, const struct order *order,
                             int64_t line)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct step *step = &codex->thread->next;
    struct call *call = thread_add_call(transcript, step, id, line);

    if (!call)
        return NULL;
    const struct process process = process_of(codex, order);

    call->kind = process.action.kind;
    call->attempt = process.attempt;
    call->filtered = shell_filtered(&process.action);
    call->target = transcript_path(transcript, &step->arena, process.action.target);
    if (text_equal(order->kind, "shell"))
        call->command = arena_strdup(&step->arena, text_or(order->command, ""));
    return call;
}

static void describe_spawn(struct arena *lasting, struct call *call, struct span arguments)
{
    const struct span message = span_member(arguments, "message");

    if (message.start && !span_starts_with(message, ENCRYPTED_PREFIX))
        call->prompt_bytes = span_measure(message).bytes;
    call->agent_type = span_text(lasting, span_member(arguments, "agent_type"));
    call->background = true;
}

void codex_read_call(struct codex *codex, const struct payload *payload, int64_t line)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    struct thread *thread = codex->thread;
    const char *id = call_id(scratch, thread, payload);
    const char *tool =
        span_text(&thread->next.arena, payload->name.start ? payload->name : payload->type);
    const struct span arguments = inner_json(scratch, payload->arguments);
    const char *script = text_equal(tool, "exec") ? span_text(scratch, payload->input) : NULL;
    const struct order order =
        script ? scripted_order(scratch, script) : direct_order(scratch, tool, payload, arguments);

    /* A script may edit and then test. */
    if (order.patch && !text_equal(order.kind, "edit"))
        add_call(codex, arena_printf(scratch, "%s:patch", id),
                 &(struct order){ "edit", .patch = order.patch }, line);
    struct call *call = add_call(codex, id, &order, line);

    if (!call)
        return;
    call->tool = tool;
    call->is_unmeasurable = text_equal(tool, "view_image");
    if (text_equal(order.kind, "delegate"))
        describe_spawn(transcript->import->arena, call, arguments);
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

static void remember_process(struct codex *codex, const char *key, const struct call *call)
{
    struct arena *arena = codex->reader.transcript.import->arena;

    if (!key || !call->kind)
        return;
    struct process *process = arena_alloc(arena, sizeof *process);

    process->action.kind = arena_strdup(arena, call->kind);
    process->action.is_filtered = call->filtered > 0;
    process->attempt = call->attempt;
    map_put(arena, &codex->processes, arena_strdup(arena, key), process);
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
    remember_process(codex, session_key(&codex->reader.transcript.scratch, session), call);
    if (call->attempt)
        read_test_output(&codex->reader.transcript, call->attempt, output, exit_code);
    if (call->attempt && !is_known(session))
        attempt_end(&codex->reader.transcript, codex->thread, call, exit_code, at);
}

static void read_script_ending(struct codex *codex, struct call *call,
                               const struct script_result *result, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;
    struct arena *scratch = &transcript->scratch;
    const int64_t exit_code = result->exit_code;

    call->failed = result->failed;
    if (result->failed > 0)
        call_explain_failure(transcript, call, result->output, exit_code);
    remember_process(codex, cell_key(scratch, result->cell), call);
    remember_process(codex, session_key(scratch, result->session), call);
    if (call->attempt)
        attempt_read(transcript, call->attempt, result->output);
    if (call->attempt && !result->cell && !is_known(result->session))
        attempt_end(transcript, codex->thread, call, exit_code, at);
}

static void name_child(struct codex *codex, struct call *call, struct span id, struct moment at)
{
    struct transcript *transcript = &codex->reader.transcript;

    transcript_update(transcript, &call->child, id);
    if (call->child)
        put_child(transcript, codex->thread,
                  &(struct child_news){ call->child, call->agent_type, UNKNOWN, UNKNOWN }, at);
}

static const char *given_call_id(struct codex *codex, struct span id)
{
    struct arena *scratch = &codex->reader.transcript.scratch;

    return arena_printf(scratch, "%s:%s", codex->thread->id, text_or(span_text(scratch, id), ""));
}

void codex_read_activity(struct codex *codex, const struct payload *payload, struct moment at)
{
    const bool is_item = span_is(payload->type, "item_completed");

    if (!is_item && !span_is(payload->type, "sub_agent_activity"))
        return;
    const struct span activity = is_item ? span_member(payload->whole, "item") : payload->whole;
    const struct span id = span_member(activity, is_item ? "id" : "event_id");
    struct call *call = thread_find_call(codex->thread, given_call_id(codex, id));

    if (call && text_equal(call->kind, "delegate"))
        name_child(codex, call, span_member(activity, "agent_thread_id"), at);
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
    const char *id = given_call_id(codex, payload->call_id);
    struct call late = call_new(id, at.line);
    struct call *call = thread_find_call(thread, id);

    if (!call && !map_get(&transcript->seen, id)) {
        import_remark(transcript->import, at.line, "a tool result without its call");
        return;
    }
    if (!call)
        call = &late;
    struct script_result result;

    call->result = measure_output(payload->output, &call->is_unmeasurable);
    if (script_read_result(scratch, payload->output, &result)) {
        read_script_ending(codex, call, &result, at);
    } else {
        const struct span output = inner_json(scratch, payload->output);

        read_ending(codex, call, output, at);
        if (text_equal(call->kind, "delegate")) {
            name_child(codex, call, span_member(output, "agent_id"), at);
            /* The newer answer has only the task's name. */
            call->failed = !call->child && !span_member(output, "task_name").start;
        }
    }
    if (call == &late)
        put_late_call(transcript, thread, call);
}
