/* Gemini CLI's saved sessions: a log of messages and of edits to them, or else one document. */
#include "ingest/formats/transcript/gemini.h"

#include "base/path.h"

#define WORKSPACE_LABEL "**Workspace Directories:**\n  - "
#define LIMIT_NOTICE "The session has reached the maximum number of turns: "
#define SUMMARY_TAKEN "Got it. Thanks for the additional context!"
#define CHILD_HIT "Termination Reason: MAX_TURNS\nResult:\nAgent reached max turns limit ("

struct gemini {
    struct transcript transcript;
    struct thread *thread;
    struct map seen;      /* prompts, notices and summaries; the transcript knows the requests */
    struct moment prompt; /* one that has had no answer yet; else its line is 0 */
    uint64_t last_said;   /* a hash of the user's last text */
    bool is_located;
    int64_t limit;
};

struct message {
    struct span id, timestamp, type, content, tokens, model, calls;
    struct span text; /* the first of its content; a tool's result has none */
    struct span session, project, start, kind, messages, set, edit; /* of the other records */
};

static struct message scan_message(struct scan *scan)
{
    static const struct scan_field fields[] = {
        SCAN_FIELD("id", struct message, id),
        SCAN_FIELD("timestamp", struct message, timestamp),
        SCAN_FIELD("type", struct message, type),
        SCAN_FIELD("content", struct message, content),
        SCAN_FIELD("tokens", struct message, tokens),
        SCAN_FIELD("model", struct message, model),
        SCAN_FIELD("toolCalls", struct message, calls),
        SCAN_FIELD("sessionId", struct message, session),
        SCAN_FIELD("projectHash", struct message, project),
        SCAN_FIELD("startTime", struct message, start),
        SCAN_FIELD("kind", struct message, kind),
        SCAN_FIELD("messages", struct message, messages),
        SCAN_FIELD("$set", struct message, set),
        SCAN_FIELD("$patch", struct message, edit),
        SCAN_FIELD("$rewindTo", struct message, edit),
        { 0 },
    };
    struct message message = { 0 };

    scan_fields(scan, fields, &message);
    message.text = span_is_string(message.content)
                       ? message.content
                       : span_member(first_item(message.content), "text");
    return message;
}

static const struct translation kinds[] = {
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
    struct arena *scratch = thread->scratch;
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
        thread->run.id = arena_strdup(thread->lasting, call->id);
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
    static const char label[] = "Output: ";

    text += skip_any(text, "<untrusted_context>\n") - text;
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

static void read_saved_call(struct thread *thread, struct span saved, struct moment at)
{
    const struct span id = span_member(saved, "id");
    const struct span status = span_member(saved, "status");

    gemini_add_call(thread, id, span_member(saved, "name"), span_member(saved, "args"), at.line);
    struct call *call = thread_find_call(thread, call_id_in(thread, id));

    if (!call || is_known(call->result.bytes))
        return;
    const struct span response = response_of(saved, call, thread->scratch);
    const struct span shown = either(response, "error", "output");

    if (response.start)
        call->result = span_measure(shown);
    if (span_is(status, "cancelled"))
        call->failed = true;
    if (!span_is_among(status, "success error"))
        return;
    const bool is_error = span_is(status, "error");
    char *text = span_text(thread->scratch, is_error ? shown : span_member(response, "output"));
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

/* A file beside "chats" names the folder. A copy elsewhere still has it in its first message. */
static void locate(struct gemini *gemini, struct span first_message)
{
    static const struct settings_files settings = { ".gemini/settings.json", "/.gemini/",
                                                    "settings.json" };
    struct transcript *transcript = &gemini->transcript;
    struct arena *arena = transcript->import->arena;
    const char *path = text_or(transcript->import->source->path, "");
    const char *chats = strstr(path, "/chats/");
    const char *root = NULL;

    if (chats)
        root = read_small_file(
            arena, arena_printf(arena, "%.*s/.project_root", (int)(chats - path), path));
    root = text_trim(arena, text_or(root, ""));
    if (!*root && span_starts_with(first_message, "<session_context>")) {
        root = text_after(span_text(&transcript->scratch, first_message), WORKSPACE_LABEL);
        root = copy_until(arena, root, "\n");
    }
    gemini->is_located = true;
    transcript->cwd = *root ? root : NULL;
    transcript->is_foreign = !import_worked_in(transcript->import, transcript->cwd, NULL);
    if (!text_equal(gemini->thread->origin, "subagent"))
        gemini->limit = step_limit_read(transcript, &settings, "model.maxSessionTurns");
}

/* The limit stops only a run that wants another turn: one that has answered was not stopped. */
static void end_run(void *context)
{
    const struct gemini *gemini = context;

    if (!gemini->thread)
        return;
    struct agent_run *run = &gemini->thread->run;

    if (run->requests == gemini->limit &&
        (run->outcome || gemini->thread->current.calls.count == 0))
        run->limit = gemini->limit;
    else if (!text_equal(run->outcome, "max_turns"))
        step_limit_apply(run, gemini->limit);
}

/* A user's message proves to be a prompt when something answers it. */
static struct agent_run *answered_run(struct gemini *gemini, struct moment at)
{
    struct thread *thread = gemini->thread;

    if (gemini->prompt.line > 0) {
        end_run(gemini);
        thread_prompt(thread, gemini->prompt, text_equal(thread->origin, "subagent"));
        gemini->prompt.line = 0;
    }
    thread->run.last_ms = larger(thread->run.last_ms, at.time_ms);
    return &thread->run;
}

static bool is_first_sight(struct gemini *gemini, const char *id)
{
    return map_add(gemini->thread->lasting, &gemini->seen, id);
}

/* `input` includes what was cached, and `output` leaves out the thoughts. */
static struct usage usage_of(struct span tokens)
{
    const int64_t input = count_in(tokens, "input");
    const int64_t context = sum_known(input, count_in(tokens, "tool"));
    const int64_t cached = known_or(count_in(tokens, "cached"), 0);
    const int64_t output = sum_known(count_in(tokens, "output"), count_in(tokens, "thoughts"));

    if (!is_known(input) || context < cached)
        return usage_from_context(UNKNOWN, 0, UNKNOWN, output);
    return usage_from_context(context, 0, cached, output);
}

/* A message is written again whenever it gains tokens or calls. */
static void read_answer(struct gemini *gemini, const struct message *message, const char *id,
                        struct moment at)
{
    struct thread *thread = gemini->thread;
    const bool is_new = is_first_sight(gemini, id);
    const bool is_counted = map_get(&gemini->transcript.seen, id) != NULL;

    if (!is_new && is_counted && thread->current.id && !text_equal(id, thread->current.id))
        return;
    struct agent_run *run = answered_run(gemini, at);
    struct scan calls = scan_inside(message->calls, '[');

    if (span_member(message->tokens, "input").start && !is_counted)
        thread_request(thread, id, span_text(thread->scratch, message->model),
                       usage_of(message->tokens), at);
    if (is_new)
        run->outcome = span_measure(message->text).bytes > 0 ? "success" : NULL;
    if (first_item(message->calls).start && (is_new || thread->current.calls.count == 0))
        run->outcome = NULL;
    for (struct span call; next_item(&calls, &call);) {
        const struct moment ended =
            moment_of(&gemini->transcript, span_member(call, "timestamp"), at.line);

        run->last_ms = larger(run->last_ms, ended.time_ms);
        read_saved_call(thread, call, ended);
    }
}

/* Only the terminal interface saves its notices. */
static void read_notice(struct gemini *gemini, struct span content, const char *id,
                        struct moment at)
{
    struct thread *thread = gemini->thread;
    const struct error_signs signs = { .text = span_text(thread->scratch, content),
                                       .is_from_provider = true };

    if (span_is_string(content) && !thread->origin)
        thread->origin = "interactive";
    if (text_equal(signs.text, "Request cancelled.")) {
        answered_run(gemini, at)->outcome = "interrupted";
    } else if (text_starts_with(signs.text, LIMIT_NOTICE)) {
        answered_run(gemini, at)->outcome = "max_turns";
    } else if (text_starts_with(signs.text, "[API Error")) {
        run_fail(answered_run(gemini, at), failure_of(thread, signs), at);
        thread->run.id = text_or(thread->run.id, arena_strdup(thread->lasting, id));
    }
}

/* Rewritten history repeats what was said under new ids, so only what was paid for counts there. */
static void read_model_message(struct gemini *gemini, const struct message *message, const char *id,
                               bool is_rewritten, struct moment at)
{
    struct arena *scratch = &gemini->transcript.scratch;
    const bool is_paid = span_member(message->tokens, "input").start != NULL;

    if (is_paid || message->model.start || message->calls.start) {
        if (!is_rewritten || (is_paid && !map_get(&gemini->seen, id)))
            read_answer(gemini, message, id, at);
        return;
    }
    /* The answer is made up, so the user's text before it was history too, and no prompt. */
    if (!is_rewritten)
        gemini->prompt.line = 0;
    /* A summary is known by that answer, and may be written many times. */
    id = arena_printf(scratch, "%s:%s", gemini->thread->id, hash_label(scratch, gemini->last_said));
    if (span_is(message->text, SUMMARY_TAKEN) && is_first_sight(gemini, id))
        put_compaction(gemini->thread, id, NULL, UNKNOWN, at);
}

static void read_message(struct gemini *gemini, const struct message *message, bool is_rewritten,
                         int64_t line)
{
    struct transcript *transcript = &gemini->transcript;
    const struct moment at = moment_of(transcript, message->timestamp, line);
    const struct span text = message->text;
    const char *id = text_or(span_text(&transcript->scratch, message->id), "");

    if (!gemini->is_located)
        locate(gemini, text);
    if (gemini->transcript.is_foreign)
        return;
    if (strlen(id) != UUID_LENGTH)
        id = arena_printf(&transcript->scratch, "%s:%s", gemini->thread->id, id);
    thread_touch(gemini->thread, at);
    if (span_is(message->type, "user")) {
        gemini->last_said = text.start ? hash_bytes(0, text.start, text.length) : 0;
        if (!text.start || is_rewritten || !is_first_sight(gemini, id))
            return;
        gemini->thread->is_disturbed = true;
        if (!after_any(text.start + 1, "System: |Please continue.\"|<session_context>"))
            gemini->prompt = at;
    } else if (span_is(message->type, "gemini")) {
        read_model_message(gemini, message, id, is_rewritten, at);
    } else if (!span_is_among(message->type, "info warning error")) {
        transcript_count_unknown(&gemini->transcript, message->type, line);
    } else if (is_first_sight(gemini, id)) {
        read_notice(gemini, message->content, id, at);
    }
}

static void read_messages(struct gemini *gemini, struct span list, bool is_rewritten)
{
    struct scan scan = scan_inside(list, '[');

    while (scan_item(&scan) && scan_peek(&scan) && !gemini->transcript.is_foreign) {
        const int64_t line = transcript_line_at(&gemini->transcript, scan.at);
        const struct message message = scan_message(&scan);

        arena_reset(&gemini->transcript.scratch);
        if (!scan.has_failed)
            read_message(gemini, &message, is_rewritten, line);
    }
}

/* A subagent's file lies in a folder named after its parent. Older ones have the parent's id. */
static void start_session(struct gemini *gemini, const struct message *header, int64_t line)
{
    struct transcript *transcript = &gemini->transcript;
    struct arena *arena = transcript->import->arena;
    const struct moment at = moment_of(transcript, header->start, line);
    const char *path = text_or(transcript->import->source->path, "");
    const char *folder = path_folder(arena, path);
    const char *id = text_or(span_text(arena, header->session), "");
    const bool is_subagent = span_is(header->kind, "subagent");
    const char *parent = NULL;

    if (is_subagent && text_starts_with(path_base(path), "session-")) {
        parent = id;
        id = arena_printf(arena, "%s/%" PRId64, parent, at.time_ms);
    } else if (is_subagent && text_ends_with(path_folder(arena, folder), "/chats")) {
        parent = path_base(folder);
    }
    gemini->thread = transcript_thread(transcript, id);
    gemini->thread->parent = parent;
    gemini->thread->origin = is_subagent ? "subagent" : NULL;
    thread_touch(gemini->thread, at);
}

static bool is_header(const struct message *record)
{
    return span_is_string(record->session) && span_is_string(record->project);
}

/* What an edit drops from the history has still been paid for. */
static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct gemini *gemini = context;
    struct scan again = *scan;
    const struct message record = scan_message(scan);

    if (scan->has_failed)
        return;
    if (is_header(&record)) {
        if (!gemini->thread)
            start_session(gemini, &record, line);
        read_messages(gemini, record.messages, false);
    } else if (!gemini->thread) {
        import_warn(gemini->transcript.import, line, "a record before the session's first");
    } else if (record.set.start) {
        read_messages(gemini, span_member(record.set, "messages"), true);
    } else if (record.id.start) {
        read_message(gemini, &record, false, line);
    } else if (!record.edit.start) {
        struct span key = { 0 };

        scan_enter(&again, '{');
        scan_key(&again, &key);
        transcript_count_unknown(&gemini->transcript, span_or(record.type, key), line);
    }
}

static bool is_saved_session(struct scan *scan)
{
    const struct message record = scan_message(scan);

    return is_header(&record);
}

static bool recognises(struct source *source)
{
    return transcript_recognises(source, is_saved_session) ||
           transcript_recognises(source, gemini_is_output);
}

static int load(struct import *import, struct error *err)
{
    if (!transcript_recognises(import->source, is_saved_session))
        return gemini_load_output(import, err);
    struct gemini gemini = { { import, GEMINI_AGENT, end_run }, .limit = UNKNOWN };

    return transcript_load(&gemini.transcript, read_record, &gemini, err);
}

const struct importer gemini_importer = {
    .name = GEMINI_AGENT, .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
};
