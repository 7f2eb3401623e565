/*
 * Claude Code: project transcripts, and the output of headless runs and of the Agent SDK. This file
 * tells which thread a record belongs to. Subagents have been recorded in four ways.
 */
#include "ingest/formats/transcript/claude.h"

#include "base/path.h"

enum {
    SHORTEST_UNIQUE_ID = 16
};

static const char conversation[] = "assistant user attachment system result progress";

/* Records that say nothing of cost, calls or endings. */
static const char bookkeeping[] =
    "file-history-snapshot queue-operation summary last-prompt ai-title custom-title mode pr-link "
    "permission-mode agent-name cost-state api-request api-request-blob api-request-shape "
    "rate_limit_event stream_event tool_progress tool_use_summary auth_status prompt_suggestion "
    "conversation_reset active_goal keep_alive control_request control_response "
    "control_cancel_request";

/* A fork has its parent's subagents under a new session, so that is left out where it can be. */
const char *claude_child_id(const struct claude *claude, const char *agent_id)
{
    const char *scope = strlen(agent_id) >= SHORTEST_UNIQUE_ID ? "agent" : claude->session;

    return arena_printf(claude->transcript.import->arena, "%s/%s", scope, agent_id);
}

struct thread *claude_echoed_child(struct claude *claude, const char *agent_id,
                                   const struct thread *parent)
{
    const char *id = claude_child_id(claude, agent_id);
    struct thread *child = map_get(&claude->transcript.threads_by_id, id);

    if (child)
        return child;
    child = transcript_thread(&claude->transcript, id);
    child->parent = parent->id;
    child->origin = "subagent";
    child->is_echo = child->is_partial = true;
    child->is_prompted = true;
    child->last_ms = parent->last_ms;
    return child;
}

/* Beside agent-X.jsonl lies agent-X.meta.json. */
static void describe_subagent(const struct claude *claude, struct thread *thread)
{
    const char *name =
        arena_printf(thread->scratch, "agent-%s.meta.json", path_base(claude->agent_id));
    json_auto_t *meta = source_read_neighbour(claude->transcript.import->source, name);

    thread->parent = claude->session;
    thread->origin = "subagent";
    thread->agent_type = arena_strdup(thread->lasting, member_text(meta, "agentType"));
    if (text_starts_with(claude->agent_id, "acompact-")) {
        thread->agent_type = "compaction";
        thread->is_partial = true; /* it writes a summary, and works on no prompt */
    }
}

static struct thread *own_thread(struct claude *claude, struct span agent)
{
    const bool is_same_agent =
        claude->agent_id ? span_is(agent, claude->agent_id) : !span_is_string(agent);

    if (claude->thread && is_same_agent)
        return claude->thread;
    claude->agent_id = span_text(claude->transcript.import->arena, agent);
    const char *id = claude->agent_id ? claude_child_id(claude, claude->agent_id) : claude->session;

    claude->thread = transcript_thread(&claude->transcript, id);
    if (claude->agent_id && !claude->thread->parent)
        describe_subagent(claude, claude->thread);
    return claude->thread;
}

static void adopt(struct call *call, struct thread *child)
{
    if (!call)
        return;
    call->child = child->id;
    child->agent_type = call->agent_type;
}

/* An inline subagent opens with the prompt of the call that started it. */
static struct call *call_with_prompt(struct thread *main, const struct message *message)
{
    const uint64_t hash = hash_text(0, span_text(main->scratch, claude_first_text(message)));

    for (size_t i = 0; i < main->current.calls.count; i++) {
        struct call *call = &main->current.calls.items[i];

        if (call->prompt_hash == hash && !call->child)
            return call;
    }
    return NULL;
}

/* Up to 1.0, subagents wrote into their parent's file, each as a chain of records. */
static struct thread *inline_thread(struct claude *claude, const struct record *record)
{
    struct transcript *transcript = &claude->transcript;
    const char *uuid = text_or(span_text(transcript->import->arena, record->uuid), "");
    const char *parent_uuid = span_text(&transcript->scratch, record->parent_uuid);
    struct thread *thread = parent_uuid ? map_get(&claude->children, parent_uuid) : NULL;

    if (!thread) {
        struct thread *main = own_thread(claude, (struct span){ 0 });
        struct call *call = call_with_prompt(main, &record->message);

        thread = transcript_thread(transcript, claude_child_id(claude, call ? call->id : uuid));
        thread->parent = main->id;
        thread->origin = "subagent";
        adopt(call, thread);
    }
    map_put(transcript->import->arena, &claude->children, uuid, thread);
    return thread;
}

/* A stream names a subagent by the call that started it, and only later versions by its own id. */
static struct thread *stream_thread(struct claude *claude, const struct record *record)
{
    struct thread *main = own_thread(claude, (struct span){ 0 });
    const char *call_id = span_text(main->scratch, record->parent_call);
    struct thread *child = call_id ? map_get(&claude->children, call_id) : main;

    main->is_echo = true;
    main->origin = "headless";
    if (child)
        return child;
    const char *agent_id = text_or(span_text(main->scratch, record->agent), call_id);

    child = claude_echoed_child(claude, agent_id, main);
    map_put(main->lasting, &claude->children, arena_strdup(main->lasting, call_id), child);
    adopt(thread_find_call(main, call_id), child);
    return child;
}

bool claude_place(struct claude *claude, struct record *record, struct moment at)
{
    const bool is_stream =
        !span_is_string(record->session) && span_is_string(record->stream_session);
    const char *before = claude->session;

    transcript_update(&claude->transcript, &claude->session,
                      is_stream ? record->stream_session : record->session);
    if (claude->session != before)
        claude->thread = NULL;
    if (!claude->session)
        return false;
    record->at = at;
    if (is_stream)
        record->thread = stream_thread(claude, record);
    else if (!span_is_string(record->session) && claude->thread) /* it is half-written */
        record->thread = claude->thread;
    else if (span_is_true(record->is_sidechain) && !span_is_string(record->agent))
        record->thread = inline_thread(claude, record);
    else
        record->thread = own_thread(claude, record->agent);
    return true;
}

/* Some versions copy a subagent's records into its parent's file. They may be all that is left. */
static void read_progress(struct claude *claude, const struct record *record)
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
    struct scan scan = scan_of(record->data);
    struct record copy;

    scan_fields(&scan, fields, &progress);
    const char *agent_id = span_text(record->thread->scratch, progress.agent);

    if (!span_is(progress.type, "agent_progress") || !agent_id)
        return;
    scan = scan_of(progress.message);
    claude_record_scan(&scan, record->thread->scratch, &copy);
    copy.thread = claude_echoed_child(claude, agent_id, record->thread);
    copy.thread->branch = record->thread->branch;
    copy.at = moment_of(&claude->transcript, copy.timestamp, record->at.line);
    thread_touch(copy.thread, copy.at);
    claude_follow(claude, &copy);
}

/* A subagent starts wherever its session has gone by then, but belongs where that began. */
static const char *folder_of_session(struct arena *arena, const char *path,
                                     const struct record *record)
{
    const char *session = span_text(arena, record->session);
    const char *cwd = NULL;
    struct input *input = NULL;
    struct line line;
    struct error ignored;

    if (!path || !session || strchr(session, '/') || !span_is_string(record->agent))
        return NULL;
    const char *inside = strstr(path, arena_printf(arena, "/%s/subagents/", session));
    const char *folder = inside ? copy_to(arena, path, inside) : path_folder(arena, path);
    const char *main_path = arena_printf(arena, "%s/%s.jsonl", folder, session);

    if (input_open_regular(&input, main_path, &ignored) < 0)
        return NULL;
    while (!cwd && input_line(input, &line, &ignored) > 0)
        cwd = text_in(arena, (struct span){ line.text, line.length }, "cwd");
    input_close(input);
    return cwd;
}

static void read_record(void *context, struct scan *scan, int64_t line)
{
    struct claude *claude = context;
    struct transcript *transcript = &claude->transcript;
    struct arena *scratch = &transcript->scratch;
    struct record record;

    claude_record_scan(scan, scratch, &record);
    /* Of a damaged record, only a response whose usage is whole can be trusted. */
    if (scan->has_failed && !(record.message.usage.start && record.message.id.start))
        return;
    if (!scan->has_failed && !span_is_among(record.type, conversation)) {
        if (!span_is_among(record.type, bookkeeping))
            transcript_count_unknown(transcript, record.type, line);
        return;
    }
    if (!transcript->cwd && span_is_string(record.cwd)) {
        const char *cwd = folder_of_session(scratch, transcript->import->source->path, &record);

        transcript_locate(transcript, text_or(cwd, span_text(scratch, record.cwd)), NULL);
    }
    if (transcript->is_foreign)
        return;
    if (!claude_place(claude, &record, moment_of(transcript, record.timestamp, line))) {
        import_warn(transcript->import, line, "a record that names no session");
        return;
    }
    claude_note_surroundings(&record);
    if (span_is(record.type, "progress"))
        read_progress(claude, &record);
    else
        claude_follow(claude, &record);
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
           (span_is_among(opening.type, conversation) || span_is_among(opening.type, bookkeeping));
}

static bool recognises(struct source *source)
{
    return transcript_recognises(source, is_claude_record);
}

static int load(struct import *import, struct error *err)
{
    struct claude claude = { { import, CLAUDE_AGENT, claude_put_finished_run } };

    transcript_resume(&claude.transcript);
    return transcript_load(&claude.transcript, read_record, &claude, err);
}

const struct importer claude_importer = {
    .name = CLAUDE_AGENT, .recognises = recognises, .load = load, .upkeep = UPKEEP_APPENDED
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

const struct importer claude_agent_importer = { .name = "claude-code-agent",
                                                .recognises = is_agent_description,
                                                .load = load_nothing,
                                                .upkeep = UPKEEP_APPENDED };
