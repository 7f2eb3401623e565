/* OpenCode's sessions, messages and parts. */
#include "ingest/formats/transcript/opencode.h"

static const struct translation kinds[] = {
    { "shell", "bash shell" },
    { "read", "read" },
    { "edit", "edit write multiedit patch apply_patch" },
    { "search", "grep glob list" },
    { "delegate", "task" },
    { "web", "webfetch websearch codesearch" },
    { "other" },
};

/* `opencode run` has nobody to ask, and says so in its session's rules. */
static const char *origin_of(struct span info)
{
    struct scan rules = scan_inside(span_member(info, "permission"), '[');

    for (struct span rule; next_item(&rules, &rule);) {
        if (says(rule, "permission", "question"))
            return says(rule, "action", "deny") ? "headless" : "interactive";
    }
    return "interactive";
}

bool opencode_begin_session(struct opencode *opencode, struct span info, int64_t line)
{
    struct transcript *transcript = &opencode->transcript;
    struct import *import = transcript->import;
    const char *id = text_in(import->arena, info, "id");
    const bool had_ours = import->is_ours;

    transcript_close(transcript);
    *transcript = (struct transcript){ import, transcript->agent, .counted = transcript->counted,
                                       .line = transcript->line };
    opencode->thread = NULL;
    opencode->prompts = 0;
    import->provenance.origin = opencode->file_origin;
    import->is_ours = false;
    transcript_locate(transcript, text_in(import->arena, info, "directory"), NULL);
    const bool is_wanted = import->is_ours || !import->provenance.must_be_ours;

    import->is_ours |= had_ours;
    if (!id || !is_wanted)
        return false;
    struct thread *thread = transcript_thread(transcript, id);

    opencode->thread = thread;
    thread_touch(thread, moment_of(transcript, span_member(info, "time.created"), line));
    thread->version = text_in(import->arena, info, "version");
    thread->parent = text_in(import->arena, info, "parentID");
    thread->origin = thread->parent ? "subagent" : origin_of(info);
    return true;
}

/* Up to 1.3 `output` holds the reasoning, for most providers. The total tells. */
static struct usage usage_of(struct span tokens)
{
    struct usage usage = {
        .input = count_in(tokens, "input"),
        .cache_creation = count_in(tokens, "cache.write"),
        .cache_creation_1h = UNKNOWN,
        .cache_read = count_in(tokens, "cache.read"),
        .output = count_in(tokens, "output"),
    };
    const int64_t reasoning = count_in(tokens, "reasoning");
    const int64_t total = count_in(tokens, "total");
    const int64_t counted = sum_known(usage_context(&usage), usage.output);

    /* Zeros are what it writes where a provider reports nothing. */
    if (counted <= 0)
        return UNKNOWN_USAGE;
    if (reasoning > 0 && (reasoning > usage.output || total >= counted + reasoning))
        usage.output = sum_known(usage.output, reasoning);
    return usage;
}

/* "maxSteps" is the setting's older name. */
static void end_run(struct opencode *opencode, const char *outcome, struct failure failure)
{
    static const struct settings_files files = {
        ".opencode/opencode.json|.opencode/opencode.jsonc|opencode.json|opencode.jsonc",
        "/.local/share/opencode/",
        "../../../.config/opencode/opencode.jsonc|../../../.config/opencode/opencode.json",
    };
    struct transcript *transcript = &opencode->transcript;
    const char *agent = text_or(opencode->agent_name, "build");
    int64_t limit = UNKNOWN;

    for (struct choice name = { "steps|maxSteps" };
         outcome && !is_known(limit) && choice_next(&name);)
        limit =
            step_limit_read(transcript, &files,
                            arena_printf(&transcript->scratch, "agent.%s.%s", agent, name.word));
    opencode->thread->run.failure = failure;
    run_end(&opencode->thread->run, outcome, opencode->message.end);
    step_limit_apply(&opencode->thread->run, limit);
}

static void finish_step(struct opencode *opencode, struct span reason)
{
    const bool was_refused = opencode->message.was_refused;
    const bool has_answered = span_is(reason, "stop") && opencode->thread->current.calls.count == 0;

    if (was_refused && text_equal(opencode->thread->origin, "headless"))
        end_run(opencode, "error", (struct failure){ "permission", "A tool needed approval" });
    else if (was_refused)
        end_run(opencode, "interrupted", (struct failure){ 0 });
    else if (span_is(reason, "length"))
        end_run(opencode, "error", (struct failure){ "api_error", "Reached the output limit" });
    else if (span_is(reason, "content-filter"))
        end_run(opencode, "error", (struct failure){ "api_error", "Stopped by a content filter" });
    else
        end_run(opencode, has_answered ? "success" : NULL, (struct failure){ 0 });
}

/* A message is one request, but early versions kept a whole run in one. */
static void read_request(struct opencode *opencode, struct usage usage, struct span reason)
{
    struct thread *thread = opencode->thread;
    struct opencode_message *message = &opencode->message;
    const char *model = text_in(thread->scratch, message->info, "modelID");
    const int64_t before = thread->current.id ? usage_context(&thread->current.usage) : UNKNOWN;
    const char *id = message->id;

    if (message->requests++ > 0)
        id = arena_printf(thread->scratch, "%s#%" PRId64, id, message->requests);
    else if (!is_known(usage.output))
        usage = usage_of(span_member(message->info, "tokens"));
    if (is_true_in(message->info, "summary")) {
        put_side_request((struct side_request){ thread, id, model, usage, message->start });
        put_compaction(thread, message->id, opencode->compaction_trigger, before, message->end);
    } else {
        thread_request(thread, id, model, usage, message->start);
        finish_step(opencode, reason);
    }
}

void opencode_fail(struct opencode *opencode, struct span error)
{
    struct thread *thread = opencode->thread;
    const struct span name = span_member(error, "name");
    const struct error_signs signs = { name, span_member(error, "data.statusCode"),
                                       text_in(thread->scratch, error, "data.message"),
                                       span_is(name, "APIError") };

    thread->run.id = text_or(thread->run.id, arena_strdup(thread->lasting, opencode->message.id));
    /* Headless output has no message for a run that is refused at once, but both have this name. */
    if (thread->seq == 0 && opencode->prompts <= 1)
        thread->run.id = reported_run_id(thread, 0);
    end_run(opencode, span_is(name, "MessageAbortedError") ? "interrupted" : "error",
            failure_of(thread, signs));
}

bool opencode_begin_message(struct opencode *opencode, const char *id, struct span info,
                            int64_t line)
{
    struct transcript *transcript = &opencode->transcript;
    struct thread *thread = opencode->thread;
    const struct span role = span_member(info, "role");
    const struct moment start = moment_of(transcript, span_member(info, "time.created"), line);
    const struct moment end = moment_of(transcript, span_member(info, "time.completed"), line);

    opencode->message = (struct opencode_message){
        .id = id,
        .info = info,
        .start = start,
        .end = { larger(start.time_ms, end.time_ms), line },
    };
    if (!id || !span_is_string(role)) {
        import_warn(transcript->import, line, "a message without its id or role");
        return false;
    }
    if (!span_is(role, "user") && !span_is(role, "assistant")) {
        transcript_count_unknown(&opencode->transcript, role, line);
        return false;
    }
    /* A fork copies messages under new ids. Only their times show that they were paid for once. */
    if (is_known(start.time_ms) && start.time_ms < thread->start.time_ms) {
        import_remark(transcript->import, line, "a message that a fork copied from its original");
        return false;
    }
    thread_touch(thread, opencode->message.end);
    if (span_is(role, "assistant") && !is_true_in(info, "summary")) {
        const struct span agent = span_member(info, "mode");

        transcript_update(transcript, &opencode->agent_name, agent);
        thread->agent_type = thread->parent ? opencode->agent_name : NULL;
        thread_watch_prefix(thread, PREFIX_MODE, agent);
        thread_watch_prefix(thread, PREFIX_EFFORT, span_member(info, "variant"));
    }
    return true;
}

struct tool_state {
    struct span status, input, output, error, metadata, attachments, time;
};

/* A patch has a target only if it changed one file. */
static struct span file_of(const struct tool_state *state)
{
    struct scan files = scan_inside(span_member(state->metadata, "files"), '[');
    struct span first;

    if (!next_item(&files, &first))
        return span_member(state->input, "filePath");
    return scan_item(&files) ? (struct span){ 0 } : span_member(first, "filePath");
}

/* A command that fails or times out is still "completed", and so is a call that is malformed. */
static void read_result(struct opencode *opencode, struct call *call,
                        const struct tool_state *state, struct moment at)
{
    struct thread *thread = opencode->thread;
    const bool is_error = span_is(state->status, "error");
    const struct span shown = is_error ? state->error : state->output;
    const struct span exit = span_member(state->metadata, "exit");
    struct tool_result result = { NULL, call->command ? span_count(exit) : UNKNOWN, is_error };

    call->result = span_measure(shown);
    call->is_unmeasurable = first_item(state->attachments).start != NULL;
    call->failed = is_error || text_equal(call->tool, "invalid") ||
                   (call->command && exit.start && result.exit_code != 0);
    if (call->failed || call->attempt)
        result.output = span_text(thread->scratch, shown);
    call_end(thread, call, result, at);
    if (!is_error ||
        !text_ends_with(result.output, "rejected permission to use this specific tool call."))
        return;
    opencode->message.was_refused = true;
    /* There it is no person who refuses, but OpenCode for want of one. */
    if (text_equal(thread->origin, "headless"))
        call->error = (struct tool_error){ "permission_denied", NULL, "unapproved" };
}

/* The part's id names the call: some providers number their calls from 0 in every response. */
static void read_tool(struct opencode *opencode, const char *id, struct span part, int64_t line)
{
    static const struct scan_field fields[] = {
        SCAN_FIELD("status", struct tool_state, status),
        SCAN_FIELD("input", struct tool_state, input),
        SCAN_FIELD("output", struct tool_state, output),
        SCAN_FIELD("error", struct tool_state, error),
        SCAN_FIELD("metadata", struct tool_state, metadata),
        SCAN_FIELD("attachments", struct tool_state, attachments),
        SCAN_FIELD("time", struct tool_state, time),
        { 0 },
    };
    struct thread *thread = opencode->thread;
    struct scan scan = scan_of(span_member(part, "state"));
    struct tool_state state = { 0 };

    scan_fields(&scan, fields, &state);
    const struct tool_use use = {
        .id = id,
        .tool = text_in(thread->scratch, part, "tool"),
        .kinds = kinds,
        .command = text_in(thread->scratch, state.input, "command"),
        .file = span_text(thread->scratch, file_of(&state)),
        .prompt = span_member(state.input, "prompt"),
        .agent_type = span_member(state.input, "subagent_type"),
    };
    struct call *call = thread_add_call(thread, &thread->next, &use, line);
    const struct moment at = moment_of(thread->transcript, span_member(state.time, "end"), line);

    if (call && span_is_among(state.status, "completed error"))
        read_result(opencode, call, &state, at);
    if (call && text_equal(call->kind, "delegate")) {
        opencode->run_cost_usd = NAN;
        call->background = is_true_in(state.input, "background");
        call->child = text_in(&thread->next.arena, state.metadata, "sessionId");
        put_child(thread, call, UNKNOWN, at);
    }
}

void opencode_read_part(struct opencode *opencode, const char *id, struct span part, int64_t line)
{
    const struct span type = span_member(part, "type");

    if (!id || !span_is_string(type))
        import_warn(opencode->transcript.import, line, "a part without its id or type");
    else if (span_is(type, "tool"))
        read_tool(opencode, id, part, line);
    else if (span_is(type, "step-finish"))
        read_request(opencode, usage_of(span_member(part, "tokens")), span_member(part, "reason"));
    else if (span_is(type, "compaction"))
        opencode->compaction_trigger = is_true_in(part, "auto") ? "auto" : "manual";
    else if (!span_is_among(type,
                            "text reasoning step-start snapshot patch retry file agent subtask"))
        transcript_count_unknown(&opencode->transcript, type, line);
    else if (says(opencode->message.info, "role", "user"))
        opencode->message.is_prompt |= !is_true_in(part, "synthetic");
}

void opencode_end_message(struct opencode *opencode)
{
    struct thread *thread = opencode->thread;
    const struct opencode_message *message = &opencode->message;
    const struct usage usage = usage_of(span_member(message->info, "tokens"));
    const struct span error = span_member(message->info, "error");

    if (message->is_prompt) {
        thread_prompt(thread, message->start, thread->parent != NULL);
        thread->run.outcome = NULL;
        opencode->prompts++;
    }
    if (message->requests == 0 && is_known(usage.output))
        read_request(opencode, usage, span_member(message->info, "finish"));
    if (span_member(error, "name").start)
        opencode_fail(opencode, error);
    /* These have no request: it was cut off, or a person ran the command. */
    put_step(thread, &thread->next, UNKNOWN);
    thread->is_disturbed |= message->requests == 0;
    thread->next.calls.count = 0;
}
