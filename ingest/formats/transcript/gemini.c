/* Gemini CLI's saved sessions: a log of messages and of edits to them, or else one document. */
#include "ingest/formats/transcript/gemini.h"

#include "base/hash.h"
#include "base/path.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/failure.h"
#include "ingest/formats/transcript/step_limit.h"

#define WORKSPACE_LABEL "**Workspace Directories:**\n  - "
#define LIMIT_NOTICE "The session has reached the maximum number of turns: "
#define SUMMARY_TAKEN "Got it. Thanks for the additional context!"

enum {
    UUID_LENGTH = 36
};

struct gemini {
    struct reader reader;
    struct thread *thread;
    struct map seen;      /* prompts, notices and summaries; the transcript knows the requests */
    struct moment prompt; /* one that has had no answer yet; else its line is 0 */
    uint64_t last_said;   /* a hash of the user's last text */
    bool is_located;
    int64_t limit;
};

struct message {
    struct span id;
    struct span timestamp;
    struct span type;
    struct span content;
    struct span tokens;
    struct span model;
    struct span calls;

    /* Of the other records. */
    struct span session;
    struct span project;
    struct span start;
    struct span kind;
    struct span messages;
    struct span set;
    struct span edit;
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
    return message;
}

/* Content is a string or a list of parts. A tool's result has no text. */
static struct span first_text(struct span content)
{
    struct scan parts = scan_of(content);

    if (!scan_enter(&parts, '['))
        return content;
    return scan_item(&parts) ? span_member(scan_value(&parts), "text") : (struct span){ 0 };
}

/* A file beside the folder "chats" names it. */
static const char *project_root(struct import *import)
{
    const char *path = import->source->path;
    const char *chats = path ? strstr(path, "/chats/") : NULL;
    struct input *input = NULL;
    struct error ignored = { 0 };
    size_t length = 0;

    if (!chats)
        return NULL;
    path = arena_printf(import->arena, "%.*s/.project_root", (int)(chats - path), path);
    if (input_open_regular(&input, path, &ignored) < 0)
        return NULL;
    const char *root = text_trim(import->arena, input_head(input, &length));

    input_close(input);
    return *root ? root : NULL;
}

/* A session that was copied elsewhere still names its folder in its first message. */
static void locate(struct gemini *gemini, struct span first_message)
{
    static const struct settings_files settings = { { ".gemini/settings.json" },
                                                    "/.gemini/",
                                                    { "settings.json" } };
    struct transcript *transcript = &gemini->reader.transcript;
    const char *text = text_or(span_text(&transcript->scratch, first_message), "");
    const char *folder = strstr(text, WORKSPACE_LABEL);

    gemini->is_located = true;
    transcript->cwd = project_root(transcript->import);
    if (!transcript->cwd && folder && text_starts_with(text, "<session_context>")) {
        folder += strlen(WORKSPACE_LABEL);
        transcript->cwd = arena_strndup(transcript->import->arena, folder, strcspn(folder, "\n"));
    }
    gemini->reader.is_foreign = !import_worked_in(transcript->import, transcript->cwd, NULL);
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
        thread_prompt(&gemini->reader.transcript, thread, gemini->prompt,
                      text_equal(thread->origin, "subagent"));
        gemini->prompt.line = 0;
    }
    thread->run.last_ms = larger(thread->run.last_ms, at.time_ms);
    return &thread->run;
}

static bool is_first_sight(struct gemini *gemini, const char *id)
{
    return map_add(gemini->reader.transcript.import->arena, &gemini->seen, id);
}

/* `input` includes what was cached, and `output` leaves out the thoughts. */
static struct usage usage_of(struct span tokens)
{
    const int64_t context = sum_known(span_count(span_member(tokens, "input")),
                                      span_count(span_member(tokens, "tool")));
    const int64_t cached = known_or(span_count(span_member(tokens, "cached")), 0);
    const int64_t output = sum_known(span_count(span_member(tokens, "output")),
                                     span_count(span_member(tokens, "thoughts")));

    if (context < cached)
        return (struct usage){ UNKNOWN, 0, UNKNOWN, UNKNOWN, output };
    return (struct usage){ context - cached, 0, UNKNOWN, cached, output };
}

/* A message is written again whenever it gains tokens or calls. */
static void read_answer(struct gemini *gemini, const struct message *message, const char *id,
                        struct moment at)
{
    struct transcript *transcript = &gemini->reader.transcript;
    struct thread *thread = gemini->thread;
    const bool is_new = is_first_sight(gemini, id);

    if (!is_new && thread->current.id && !text_equal(id, thread->current.id) &&
        map_get(&transcript->seen, id))
        return;
    struct agent_run *run = answered_run(gemini, at);
    struct scan calls = scan_of(message->calls);

    if (span_member(message->tokens, "input").start && !map_get(&transcript->seen, id)) {
        thread_request(transcript, thread, id, span_text(&transcript->scratch, message->model),
                       usage_of(message->tokens), at);
        thread->current.is_final = true;
    }
    if (is_new)
        run->outcome = span_measure(first_text(message->content)).bytes > 0 ? "success" : NULL;
    if (!scan_enter(&calls, '['))
        return;
    for (bool is_first = true; scan_item(&calls); is_first = false) {
        const struct span call = scan_value(&calls);
        const struct moment ended =
            moment_of(transcript->import, span_member(call, "timestamp"), at.line);

        if (is_first && (is_new || thread->current.calls.count == 0))
            run->outcome = NULL;
        run->last_ms = larger(run->last_ms, ended.time_ms);
        gemini_read_saved_call(transcript, thread, call, ended);
    }
}

/* A summary is known by the answer that is made up for it, and may be written many times. */
static void read_made_up_answer(struct gemini *gemini, struct span text, struct moment at)
{
    struct transcript *transcript = &gemini->reader.transcript;
    const char *id = arena_printf(&transcript->scratch, "%s:%s", gemini->thread->id,
                                  hash_label(&transcript->scratch, gemini->last_said));

    if (span_is(text, SUMMARY_TAKEN) && is_first_sight(gemini, id))
        put_compaction(transcript, gemini->thread, id, NULL, UNKNOWN, at);
}

/* Only the terminal interface saves its notices. */
static void read_notice(struct gemini *gemini, struct span content, const char *id,
                        struct moment at)
{
    struct transcript *transcript = &gemini->reader.transcript;
    const char *text = span_text(&transcript->scratch, content);

    if (span_is_string(content) && !gemini->thread->origin)
        gemini->thread->origin = "interactive";
    if (text_equal(text, "Request cancelled.")) {
        answered_run(gemini, at)->outcome = "interrupted";
    } else if (text_starts_with(text, LIMIT_NOTICE)) {
        answered_run(gemini, at)->outcome = "max_turns";
    } else if (text_starts_with(text, "[API Error")) {
        struct agent_run *run = answered_run(gemini, at);

        run->outcome = "error";
        run->failure =
            failure_of(transcript, (struct error_signs){ .text = text, .is_from_provider = true });
        run->end_line = at.line;
        if (!run->id)
            run->id = arena_strdup(transcript->import->arena, id);
    }
}

static void read_user_text(struct gemini *gemini, struct span text, struct moment at)
{
    const bool is_nudge = span_starts_with(text, "System: ") || span_is(text, "Please continue.");

    gemini->thread->is_disturbed = true;
    if (!is_nudge && !span_starts_with(text, "<session_context>"))
        gemini->prompt = at;
}

/* Rewritten history repeats what was said under new ids, so only what was paid for counts there. */
static void read_model_message(struct gemini *gemini, const struct message *message, const char *id,
                               bool is_rewritten, struct moment at)
{
    const bool is_paid = span_member(message->tokens, "input").start != NULL;

    if (!is_paid && !message->model.start && !message->calls.start) {
        /* The user's text before it was history too, and no prompt. */
        if (!is_rewritten)
            gemini->prompt.line = 0;
        read_made_up_answer(gemini, first_text(message->content), at);
    } else if (!is_rewritten || (is_paid && !map_get(&gemini->seen, id))) {
        read_answer(gemini, message, id, at);
    }
}

static bool is_notice(struct span type)
{
    return span_is(type, "info") || span_is(type, "warning") || span_is(type, "error");
}

static void read_message(struct gemini *gemini, const struct message *message, bool is_rewritten,
                         int64_t line)
{
    struct transcript *transcript = &gemini->reader.transcript;
    const struct moment at = moment_of(transcript->import, message->timestamp, line);
    const struct span text = first_text(message->content);
    const char *id = text_or(span_text(&transcript->scratch, message->id), "");

    if (!gemini->is_located)
        locate(gemini, text);
    if (gemini->reader.is_foreign)
        return;
    if (strlen(id) != UUID_LENGTH)
        id = arena_printf(&transcript->scratch, "%s:%s", gemini->thread->id, id);
    thread_touch(gemini->thread, at);
    if (span_is(message->type, "user")) {
        gemini->last_said = text.start ? hash_bytes(0, text.start, text.length) : 0;
        if (text.start && !is_rewritten && is_first_sight(gemini, id))
            read_user_text(gemini, text, at);
    } else if (span_is(message->type, "gemini")) {
        read_model_message(gemini, message, id, is_rewritten, at);
    } else if (!is_notice(message->type)) {
        reader_count_unknown(&gemini->reader, message->type, line);
    } else if (is_first_sight(gemini, id)) {
        read_notice(gemini, message->content, id, at);
    }
}

/* The list lies within a record that starts at `counted`, on that line. */
static void read_messages(struct gemini *gemini, struct span list, bool is_rewritten,
                          const char *counted, int64_t line)
{
    struct scan scan = scan_of(list);

    if (!scan_enter(&scan, '['))
        return;
    while (scan_item(&scan) && scan_peek(&scan) && !gemini->reader.is_foreign) {
        for (; counted < scan.at; counted++)
            line += *counted == '\n';
        const struct message message = scan_message(&scan);

        arena_reset(&gemini->reader.transcript.scratch);
        if (!scan.has_failed)
            read_message(gemini, &message, is_rewritten, line);
    }
}

/* A subagent's file lies in a folder named after its parent. Older ones have the parent's id. */
static void start_session(struct gemini *gemini, const struct message *header, int64_t line)
{
    struct transcript *transcript = &gemini->reader.transcript;
    struct arena *arena = transcript->import->arena;
    const struct moment at = moment_of(transcript->import, header->start, line);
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
    gemini->thread->agent = GEMINI_AGENT;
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
    const char *start = scan->at;
    const struct message record = scan_message(scan);

    if (scan->has_failed)
        return;
    if (is_header(&record)) {
        if (!gemini->thread)
            start_session(gemini, &record, line);
        read_messages(gemini, record.messages, false, start, line);
    } else if (!gemini->thread) {
        import_warn(gemini->reader.transcript.import, line, "a record before the session's first");
    } else if (record.set.start) {
        read_messages(gemini, span_member(record.set, "messages"), true, start, line);
    } else if (record.id.start) {
        read_message(gemini, &record, false, line);
    } else if (!record.edit.start) {
        struct scan again = { start, scan->at };
        struct span key = { 0 };

        if (scan_enter(&again, '{'))
            scan_key(&again, &key);
        reader_count_unknown(&gemini->reader, record.type.start ? record.type : key, line);
    }
}

static bool is_saved_session(struct scan *scan)
{
    const struct message record = scan_message(scan);

    return is_header(&record);
}

static bool recognises(struct source *source)
{
    return reader_recognises(source, is_saved_session) ||
           reader_recognises(source, gemini_is_output);
}

static int load(struct import *import, struct error *err)
{
    if (!reader_recognises(import->source, is_saved_session))
        return gemini_load_output(import, err);
    struct gemini gemini = { .reader.transcript.import = import, .limit = UNKNOWN };
    const int result = reader_run(&gemini.reader, read_record, &gemini, err);

    if (gemini.thread)
        end_run(&gemini);
    reader_close(&gemini.reader);
    return result;
}

const struct importer gemini_importer = {
    .name = GEMINI_AGENT,
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
