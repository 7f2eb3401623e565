/* OpenCode's tool parts, each of which holds a call and its result. */
#include <math.h>

#include "base/text.h"
#include "ingest/formats/transcript/attempt.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/opencode.h"
#include "ingest/formats/transcript/target.h"

struct state {
    struct span status;
    struct span input;
    struct span output;
    struct span error;
    struct span metadata;
    struct span attachments;
    struct span time;
};

static struct state state_of(struct span part)
{
    static const struct scan_field fields[] = {
        SCAN_FIELD("status", struct state, status),
        SCAN_FIELD("input", struct state, input),
        SCAN_FIELD("output", struct state, output),
        SCAN_FIELD("error", struct state, error),
        SCAN_FIELD("metadata", struct state, metadata),
        SCAN_FIELD("attachments", struct state, attachments),
        SCAN_FIELD("time", struct state, time),
        { 0 },
    };
    struct scan scan = scan_of(span_member(part, "state"));
    struct state state = { 0 };

    scan_fields(&scan, fields, &state);
    return state;
}

static const char *kind_of_tool(const char *name)
{
    static const char *const kinds[][2] = {
        { "bash", "shell" },    { "shell", "shell" },    { "read", "read" },
        { "edit", "edit" },     { "write", "edit" },     { "multiedit", "edit" },
        { "patch", "edit" },    { "grep", "search" },    { "apply_patch", "edit" },
        { "glob", "search" },   { "list", "search" },    { "webfetch", "web" },
        { "websearch", "web" }, { "codesearch", "web" }, { "task", "delegate" },
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (text_equal(name, kinds[i][0]))
            return kinds[i][1];
    }
    return "other";
}

/* A patch has a target only if it changed one file. */
static struct span file_of(const struct state *state)
{
    struct scan files = scan_of(span_member(state->metadata, "files"));

    if (!scan_enter(&files, '[') || !scan_item(&files))
        return span_member(state->input, "filePath");
    const struct span first = scan_value(&files);

    return scan_item(&files) ? (struct span){ 0 } : span_member(first, "filePath");
}

static void read_input(struct transcript *transcript, struct arena *arena, struct call *call,
                       const struct state *state)
{
    const char *target = NULL;

    call->kind = kind_of_tool(call->tool);
    if (text_equal(call->kind, "shell")) {
        call->command = span_text(arena, span_member(state->input, "command"));
        const struct shell_action action =
            shell_classify(&transcript->scratch, call->command, transcript->import->settings);

        call->kind = action.kind;
        call->filtered = shell_filtered(&action);
        call->attempt = attempt_begin(transcript, arena, &action);
        target = action.target;
    } else if (!text_equal(call->kind, "other")) {
        target = span_text(&transcript->scratch, file_of(state));
    }
    call->target = transcript_path(transcript, arena, target);
}

/* A command that fails or times out is still "completed", and so is a call that is malformed. */
static void read_result(struct opencode *opencode, struct call *call, const struct state *state,
                        struct moment at)
{
    struct transcript *transcript = &opencode->reader.transcript;
    const bool is_error = span_is(state->status, "error");
    const struct span result = is_error ? state->error : state->output;
    const struct span exit = span_member(state->metadata, "exit");
    const int64_t exit_code = call->command ? span_count(exit) : UNKNOWN;
    struct scan attachments = scan_of(state->attachments);

    call->result = span_measure(result);
    call->is_unmeasurable = scan_enter(&attachments, '[') && scan_item(&attachments);
    call->failed = is_error || text_equal(call->tool, "invalid") ||
                   (call->command && exit.start && exit_code != 0);
    if (call->attempt && !is_error) {
        attempt_read_json(transcript, call->attempt, result, exit_code);
        attempt_end(transcript, opencode->thread, call, exit_code, at);
    }
    if (!call->failed)
        return;
    const char *text = text_or(span_text(&transcript->scratch, result), "");

    call_explain_failure(transcript, call, text, exit_code);
    if (!is_error || !text_ends_with(text, "rejected permission to use this specific tool call."))
        return;
    opencode->message.was_refused = true;
    /* There it is no person who refuses, but OpenCode for want of one. */
    if (text_equal(opencode->thread->origin, "headless"))
        call->error = (struct tool_error){ "permission_denied", NULL, "unapproved" };
}

static void read_delegation(struct opencode *opencode, struct call *call, const struct state *state,
                            struct moment at)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct arena *arena = &opencode->thread->next.arena;

    opencode->run_cost_usd = NAN;
    call->prompt_bytes = span_measure(span_member(state->input, "prompt")).bytes;
    call->background = span_is_true(span_member(state->input, "background"));
    call->child = span_text(arena, span_member(state->metadata, "sessionId"));
    const struct child_news news = {
        .id = call->child,
        .agent_type = span_text(arena, span_member(state->input, "subagent_type")),
        .answer_bytes = call->background ? UNKNOWN : call->result.bytes,
        .limit_hit_at = UNKNOWN,
    };

    if (call->child)
        put_child(transcript, opencode->thread, &news, at);
}

/* The part's id names the call: some providers number their calls from 0 in every response. */
void opencode_read_tool(struct opencode *opencode, const char *id, struct span part, int64_t line)
{
    struct transcript *transcript = &opencode->reader.transcript;
    struct step *step = &opencode->thread->next;
    struct call *call = thread_add_call(transcript, step, id, line);

    if (!call)
        return;
    const struct state state = state_of(part);
    const struct moment at = moment_of(transcript->import, span_member(state.time, "end"), line);

    call->tool = span_text(&step->arena, span_member(part, "tool"));
    read_input(transcript, &step->arena, call, &state);
    if (span_is(state.status, "completed") || span_is(state.status, "error"))
        read_result(opencode, call, &state, at);
    if (text_equal(call->kind, "delegate"))
        read_delegation(opencode, call, &state, at);
}
