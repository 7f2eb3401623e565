/* The signs in a Claude Code transcript that the start of the prompt has changed. */
#include "ingest/formats/transcript/claude.h"

#define COMMAND(name) "<command-name>/" name "<"

/* An attachment's type or hook, a system record's subtype, or the start of a typed command. */
static const char *const signs[][2] = {
    { "SessionStart:resume", "resume" },
    { "deferred_tools_delta", "tools" },
    { "agent_listing_delta", "tools" },
    { "mcp_instructions_delta", "mcp" },
    { "plan_mode_exit", "mode" },
    { "auto_mode_exit", "mode" },
    { "date_change", "date" },
    { "microcompact_boundary", "pruning" },
    { COMMAND("mcp"), "mcp" },
    { COMMAND("reload-plugins"), "tools" },
    { COMMAND("effort"), "effort" },
    { COMMAND("fast"), "mode" },
    { COMMAND("output-style"), "instructions" },
    { COMMAND("login"), "login" },
};

static void note_sign(struct thread *thread, struct span value)
{
    for (size_t i = 0; span_is_string(value) && i < COUNT_OF(signs); i++) {
        if (span_starts_with(value, signs[i][0]))
            thread_change_prefix(thread, signs[i][1]);
    }
}

void claude_note_prefix(struct thread *thread, const struct claude_record *record)
{
    thread_watch_prefix(thread, PREFIX_VERSION, record->version);
    thread_watch_prefix(thread, PREFIX_MODE, record->mode);
    thread_watch_prefix(thread, PREFIX_EFFORT, record->effort);
    thread_watch_prefix(thread, PREFIX_THINKING, record->thinking);
    if (record->attachment.start) {
        const struct span type = span_member(record->attachment, "type");

        note_sign(thread, span_starts_with(type, "hook_")
                              ? span_member(record->attachment, "hookName")
                              : type);
    } else if (span_is(record->subtype, "local_command")) {
        note_sign(thread, span_member(record->whole, "content"));
    } else if (span_starts_with(record->message.text, "<command-name>")) {
        note_sign(thread, record->message.text);
    } else {
        note_sign(thread, record->subtype);
    }
}
