/* Gemini CLI's saved sessions: a log of messages and of edits to them, or else one document. */
#include "ingest/formats/transcript/gemini.h"

#include "base/hash.h"
#include "base/path.h"
#include "ingest/formats/formats.h"

#define WORKSPACE_LABEL "**Workspace Directories:**\n  - "
#define LIMIT_NOTICE "The session has reached the maximum number of turns: "
#define SUMMARY_TAKEN "Got it. Thanks for the additional context!"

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
        root = arena_strndup(arena, root, strcspn(root, "\n"));
    }
    gemini->is_located = true;
    transcript->cwd = *root ? root : NULL;
    transcript->is_foreign = !import_worked_in(transcript->import, transcript->cwd, NULL);
    if (!text_equal(gemini->thread->origin, "subagent"))
        gemini->limit = step_limit_read(transcript, &settings, "model.maxSessionTurns");
}

/* The limit stops only a run that wants another turn: one that has answered was not stopped. */
static void end_run(struct gemini *gemini)
{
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
    return map_add(gemini->transcript.import->arena, &gemini->seen, id);
}

/* `input` includes what was cached, and `output` leaves out the thoughts. */
static struct usage usage_of(struct span tokens)
{
    const int64_t context = sum_known(count_in(tokens, "input"), count_in(tokens, "tool"));
    const int64_t cached = known_or(count_in(tokens, "cached"), 0);
    const int64_t output = sum_known(count_in(tokens, "output"), count_in(tokens, "thoughts"));

    if (context < cached)
        return (struct usage){ UNKNOWN, 0, UNKNOWN, UNKNOWN, output };
    return (struct usage){ context - cached, 0, UNKNOWN, cached, output };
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
        thread_request(thread, id, span_text(scratch_of(thread), message->model),
                       usage_of(message->tokens), at);
    if (is_new)
        run->outcome = span_measure(message->text).bytes > 0 ? "success" : NULL;
    if (first_item(message->calls).start && (is_new || thread->current.calls.count == 0))
        run->outcome = NULL;
    for (struct span call; next_item(&calls, &call);) {
        const struct moment ended =
            moment_of(&gemini->transcript, span_member(call, "timestamp"), at.line);

        run->last_ms = larger(run->last_ms, ended.time_ms);
        gemini_read_saved_call(thread, call, ended);
    }
}

/* Only the terminal interface saves its notices. */
static void read_notice(struct gemini *gemini, struct span content, const char *id,
                        struct moment at)
{
    struct thread *thread = gemini->thread;
    const struct error_signs signs = { .text = span_text(scratch_of(thread), content),
                                       .is_from_provider = true };

    if (span_is_string(content) && !thread->origin)
        thread->origin = "interactive";
    if (text_equal(signs.text, "Request cancelled.")) {
        answered_run(gemini, at)->outcome = "interrupted";
    } else if (text_starts_with(signs.text, LIMIT_NOTICE)) {
        answered_run(gemini, at)->outcome = "max_turns";
    } else if (text_starts_with(signs.text, "[API Error")) {
        run_fail(answered_run(gemini, at), failure_of(thread, signs), at);
        thread->run.id = text_or(thread->run.id, arena_strdup(lasting_of(thread), id));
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
        if (!starts_with_any(text.start + 1, "System: |Please continue.\"|<session_context>"))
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
    gemini->thread = transcript_thread(transcript, id, NULL);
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
    struct gemini gemini = { { import, GEMINI_AGENT }, .limit = UNKNOWN };
    const int result = transcript_read(&gemini.transcript, read_record, &gemini, err);

    if (gemini.thread)
        end_run(&gemini);
    transcript_close(&gemini.transcript);
    return result;
}

const struct importer gemini_importer = {
    .name = GEMINI_AGENT, .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
};
