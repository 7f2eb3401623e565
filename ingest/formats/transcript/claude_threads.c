/* Telling which thread a record belongs to. Subagents have been recorded in four ways. */
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/transcript/claude.h"

enum {
    SHORTEST_UNIQUE_ID = 16
};

/* A fork has its parent's subagents under a new session, so that is left out where it can be. */
const char *claude_child_id(struct claude *claude, const char *agent_id)
{
    const char *scope = strlen(agent_id) >= SHORTEST_UNIQUE_ID ? "agent" : claude->session;

    return arena_printf(claude->reader.transcript.import->arena, "%s/%s", scope, agent_id);
}

static struct thread *start_thread(struct claude *claude, const char *id, const char *parent,
                                   bool *is_new)
{
    struct thread *thread = transcript_thread(&claude->reader.transcript, id, is_new);

    if (*is_new) {
        thread->agent = "claude-code";
        thread->parent = parent;
        thread->origin = parent ? "subagent" : NULL;
    }
    return thread;
}

struct thread *claude_echoed_child(struct claude *claude, const char *id,
                                   const struct thread *parent)
{
    bool is_new = false;
    struct thread *child = start_thread(claude, id, parent->id, &is_new);

    if (is_new) {
        child->is_echo = child->is_partial = true;
        child->is_prompted = true;
        child->last_ms = parent->last_ms;
    }
    return child;
}

/* Beside agent-X.jsonl lies agent-X.meta.json. */
static void read_agent_type(struct claude *claude, struct thread *thread)
{
    struct import *import = claude->reader.transcript.import;
    const char *name =
        arena_printf(import->arena, "agent-%s.meta.json", path_base(claude->agent_id));
    json_t *meta = source_read_neighbour(import->source, name);

    thread->agent_type = arena_strdup(import->arena, member_text(meta, "agentType"));
    json_decref(meta);
    if (text_starts_with(claude->agent_id, "acompact-")) {
        thread->agent_type = "compaction";
        thread->is_partial = true; /* it writes a summary, and works on no prompt */
    }
}

static struct thread *own_thread(struct claude *claude, struct span agent)
{
    const bool is_same_agent =
        claude->agent_id ? span_is(agent, claude->agent_id) : !span_is_string(agent);
    bool is_new = false;

    if (claude->thread && is_same_agent)
        return claude->thread;
    claude->agent_id = span_text(claude->reader.transcript.import->arena, agent);
    if (!claude->agent_id) {
        claude->thread = start_thread(claude, claude->session, NULL, &is_new);
        return claude->thread;
    }
    claude->thread =
        start_thread(claude, claude_child_id(claude, claude->agent_id), claude->session, &is_new);
    if (is_new)
        read_agent_type(claude, claude->thread);
    return claude->thread;
}

/* An inline subagent opens with the prompt of the call that started it. */
static struct call *call_with_prompt(struct claude *claude, struct thread *main,
                                     const struct message *message)
{
    const struct span text = message->blocks.count ? message->blocks.items[0].text : message->text;
    const uint64_t hash = hash_text(0, span_text(&claude->reader.transcript.scratch, text));

    for (size_t i = 0; i < main->current.calls.count; i++) {
        struct call *call = &main->current.calls.items[i];

        if (call->prompt_hash == hash && !call->child)
            return call;
    }
    return NULL;
}

/* Up to 1.0, subagents wrote into their parent's file, each as a chain of records. */
static struct thread *inline_thread(struct claude *claude, const struct claude_record *record)
{
    struct transcript *transcript = &claude->reader.transcript;
    struct arena *arena = transcript->import->arena;
    const char *uuid = text_or(span_text(arena, record->uuid), "");
    const char *parent_uuid = span_text(&transcript->scratch, record->parent_uuid);
    struct thread *thread = parent_uuid ? map_get(&claude->children, parent_uuid) : NULL;

    if (!thread) {
        struct thread *main = own_thread(claude, (struct span){ 0 });
        struct call *call = call_with_prompt(claude, main, &record->message);
        bool is_new = false;

        thread = start_thread(claude, claude_child_id(claude, call ? call->id : uuid), main->id,
                              &is_new);
        if (call) {
            call->child = thread->id;
            thread->agent_type = call->agent_type;
        }
    }
    map_put(arena, &claude->children, uuid, thread);
    return thread;
}

/* A stream names a subagent by the call that started it, and only later versions by its own id. */
static struct thread *stream_thread(struct claude *claude, const struct claude_record *record)
{
    struct transcript *transcript = &claude->reader.transcript;
    struct thread *main = own_thread(claude, (struct span){ 0 });
    const char *call_id = span_text(&transcript->scratch, record->parent_call);
    struct thread *child = call_id ? map_get(&claude->children, call_id) : NULL;

    main->is_echo = true;
    main->origin = "headless";
    if (!call_id || child)
        return child ? child : main;
    const char *agent_id = text_or(span_text(&transcript->scratch, record->agent), call_id);
    struct call *call = thread_find_call(main, call_id);

    child = claude_echoed_child(claude, claude_child_id(claude, agent_id), main);
    map_put(transcript->import->arena, &claude->children,
            arena_strdup(transcript->import->arena, call_id), child);
    if (call) {
        call->child = child->id;
        child->agent_type = call->agent_type;
    }
    return child;
}

struct thread *claude_thread_of(struct claude *claude, const struct claude_record *record)
{
    const bool is_stream =
        !span_is_string(record->session) && span_is_string(record->stream_session);
    const char *before = claude->session;

    transcript_update(&claude->reader.transcript, &claude->session,
                      is_stream ? record->stream_session : record->session);
    if (claude->session != before)
        claude->thread = NULL;
    if (!claude->session)
        return NULL;
    if (is_stream)
        return stream_thread(claude, record);
    /* A half-written record may have lost its session, and then goes with the one before. */
    if (!span_is_string(record->session) && claude->thread)
        return claude->thread;
    if (span_is_true(record->is_sidechain) && !span_is_string(record->agent))
        return inline_thread(claude, record);
    return own_thread(claude, record->agent);
}
