/* Claude Code: project transcripts, and the output of headless runs and of the Agent SDK. */
#include "ingest/formats/transcript/claude.h"

#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"

static bool is_one_of(struct span value, const char *const *words)
{
    while (*words && !span_is(value, *words))
        words++;
    return *words != NULL;
}

/* Records that say nothing of cost, calls or endings. */
static bool is_bookkeeping(struct span type)
{
    static const char *const types[] = {
        "file-history-snapshot",
        "queue-operation",
        "summary",
        "last-prompt",
        "ai-title",
        "custom-title",
        "permission-mode",
        "mode",
        "agent-name",
        "pr-link",
        "cost-state",
        "api-request",
        "api-request-blob",
        "api-request-shape",
        "rate_limit_event",
        "stream_event",
        "tool_progress",
        "tool_use_summary",
        "auth_status",
        "prompt_suggestion",
        "conversation_reset",
        "active_goal",
        "keep_alive",
        "control_request",
        "control_response",
        "control_cancel_request",
        NULL,
    };

    return is_one_of(type, types);
}

static bool is_conversation(struct span type)
{
    static const char *const types[] = { "assistant", "user",     "attachment", "system",
                                         "result",    "progress", NULL };

    return is_one_of(type, types);
}

/* Some versions copy a subagent's records into its parent's file. They may be all that is left. */
static void read_progress(struct claude *claude, const struct thread *parent,
                          const struct claude_record *record, int64_t line)
{
    struct progress {
        struct span type, agent, message;
    } progress = { 0 };
    static const struct scan_field fields[] = {
        SCAN_FIELD("type", struct progress, type),
        SCAN_FIELD("agentId", struct progress, agent),
        SCAN_FIELD("message", struct progress, message),
        { 0 },
    };
    struct arena *scratch = &claude->reader.transcript.scratch;
    struct scan scan = scan_of(record->data);
    struct claude_record copy;

    scan_fields(&scan, fields, &progress);
    const char *agent_id = span_text(scratch, progress.agent);

    if (!span_is(progress.type, "agent_progress") || !agent_id)
        return;
    struct thread *child = claude_echoed_child(claude, claude_child_id(claude, agent_id), parent);

    scan = scan_of(progress.message);
    claude_record_scan(&scan, scratch, &copy);
    const struct moment at = moment_of(claude->reader.transcript.import, copy.timestamp, line);

    thread_touch(child, at);
    child->branch = parent->branch;
    claude_follow(claude, child, &copy, at);
}

static const char *first_folder_in(struct arena *arena, const char *path)
{
    struct input *input = NULL;
    struct line line;
    struct error ignored;
    const char *cwd = NULL;

    if (input_open_regular(&input, path, &ignored) < 0)
        return NULL;
    while (!cwd && input_line(input, &line, &ignored) > 0)
        cwd = span_text(arena, span_member((struct span){ line.text, line.length }, "cwd"));
    input_close(input);
    return cwd;
}

/* A subagent starts wherever its session has gone by then, but belongs where that began. */
static void locate(struct claude *claude, const struct claude_record *record)
{
    struct transcript *transcript = &claude->reader.transcript;
    struct import *import = transcript->import;
    struct arena *arena = import->arena;

    if (transcript->cwd || !span_is_string(record->cwd))
        return;
    const char *path = import->source->path;
    const char *session = span_text(arena, record->session);

    if (path && session && !strchr(session, '/') && span_is_string(record->agent)) {
        const char *inside = strstr(path, arena_printf(arena, "/%s/subagents/", session));
        const char *folder =
            inside ? arena_strndup(arena, path, (size_t)(inside - path)) : path_folder(arena, path);

        transcript->cwd =
            first_folder_in(arena, arena_printf(arena, "%s/%s.jsonl", folder, session));
    }
    if (transcript->cwd)
        claude->reader.is_foreign = !import_worked_in(import, transcript->cwd, NULL);
    else
        reader_locate(&claude->reader, record->cwd, (struct span){ 0 });
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct claude *claude = context;
    struct transcript *transcript = &claude->reader.transcript;
    struct claude_record record;

    claude_record_scan(scan, &transcript->scratch, &record);
    /* Of a damaged record, only a response whose usage is whole can be trusted. */
    if (scan->has_failed && !(record.message.usage.start && record.message.id.start))
        return;
    if (!scan->has_failed && !is_conversation(record.type)) {
        if (!is_bookkeeping(record.type))
            reader_count_unknown(&claude->reader, record.type, line);
        return;
    }
    locate(claude, &record);
    struct thread *thread = claude->reader.is_foreign ? NULL : claude_thread_of(claude, &record);
    const struct moment at = moment_of(transcript->import, record.timestamp, line);

    if (!thread) {
        import_warn(transcript->import, line, "a record that names no session");
        return;
    }
    claude_note_surroundings(transcript, thread, &record, at);
    if (span_is(record.type, "progress"))
        read_progress(claude, thread, &record, line);
    else
        claude_follow(claude, thread, &record, at);
}

static bool is_claude_record(struct scan *scan)
{
    struct opening {
        struct span type, session;
    } opening = { 0 };
    static const struct scan_field fields[] = {
        SCAN_FIELD("type", struct opening, type),
        SCAN_FIELD("sessionId", struct opening, session),
        SCAN_FIELD("session_id", struct opening, session),
        SCAN_FIELD("leafUuid", struct opening, session),
        SCAN_FIELD("messageId", struct opening, session),
        { 0 },
    };

    scan_fields(scan, fields, &opening);
    return span_is_string(opening.session) &&
           (is_conversation(opening.type) || is_bookkeeping(opening.type));
}

static bool recognises(struct source *source)
{
    return reader_recognises(source, is_claude_record);
}

static int load(struct import *import, struct error *err)
{
    struct claude claude = { .reader.transcript.import = import };
    int64_t unused = 0;

    reader_resume(&claude.reader, &unused);
    const int result = reader_run(&claude.reader, read_record, &claude, err);

    claude_put_finished_run(&claude);
    reader_close(&claude.reader);
    return result;
}

const struct importer claude_importer = {
    .name = "claude-code",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};

static bool is_agent_description(struct source *source)
{
    const json_t *record = source_first_record(source);

    return member_text(record, "agentType") && !member(record, "type") &&
           json_object_size(record) < 10;
}

/* Its transcript reads it as a neighbour, since only the file's name says which agent it is of. */
static int load_nothing(struct import *import, struct error *err)
{
    (void)import;
    (void)err;
    return 0;
}

const struct importer claude_agent_importer = {
    .name = "claude-code-agent",
    .recognises = is_agent_description,
    .load = load_nothing,
    .upkeep = UPKEEP_APPENDED,
};
