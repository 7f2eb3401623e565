/* One record of a Claude Code transcript or stream, as spans into its text. */
#ifndef INGEST_TRANSCRIPT_CLAUDE_RECORD_H
#define INGEST_TRANSCRIPT_CLAUDE_RECORD_H

#include "ingest/formats/transcript/thread.h"

struct tool_input {
    struct span command;
    struct span file;
    struct span prompt;
    struct span agent_type;
};

/* A piece of a message: text, a tool call or a tool result. */
struct block {
    struct span type;
    struct span text;
    struct span id;
    struct span name;
    struct tool_input input;
    struct span call_id;
    struct span is_error;
    struct span result_text; /* of several pieces, the last */
    struct text_size result;
    bool has_other_content; /* such as an image */
};

struct message {
    struct span id;
    struct span model;
    struct span stop_reason;
    struct span usage;
    struct span text; /* where the content is one string */
    ARRAY(struct block) blocks;
};

struct claude_record {
    struct span whole; /* for the rare members that are not listed here */
    struct span type;
    struct span subtype;
    struct span uuid;
    struct span parent_uuid;
    struct span timestamp;
    struct span session;
    struct span stream_session; /* only streams spell it session_id */
    struct span agent;
    struct span parent_call;
    struct span is_sidechain;
    struct span cwd;
    struct span branch;
    struct span version;
    struct span entrypoint;
    struct span mode;
    struct span effort;
    struct span thinking;
    struct span is_meta;
    struct span is_summary;
    struct span is_api_error;
    struct span error;
    struct span forked_from;
    struct span origin;
    struct span tool_outcome;
    struct span attachment;
    struct span data;
    struct message message;
};

/* What was read before a failure of the scan is kept. */
void claude_record_scan(struct scan *scan, struct arena *arena, struct claude_record *record);

/* The API's `usage` object, or one of its `iterations`. */
struct claude_usage {
    struct usage counts;
    struct span speed, iterations, type, model;
};

struct claude_usage claude_usage_of(struct span usage);

/* An id, decoded. NULL also where a publisher has put one word in the place of many. */
const char *claude_id(struct arena *arena, struct span id);

#endif
