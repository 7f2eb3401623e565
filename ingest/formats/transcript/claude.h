/* What the parts of the Claude Code importer share while they read one file. */
#ifndef INGEST_TRANSCRIPT_CLAUDE_H
#define INGEST_TRANSCRIPT_CLAUDE_H

#include "ingest/formats/transcript/thread.h"

#define CLAUDE_AGENT "claude-code"

/* A piece of a message: text, a tool call or a tool result. */
struct block {
    struct span type, text;
    struct span id, name;
    struct span command, file, prompt, agent_type; /* of a call's input */
    struct span call_id, is_error;
    struct span result_text; /* of several pieces, the last */
    struct text_size result;
    bool has_other_content; /* such as an image */
};

struct message {
    struct span id, model, stop_reason, usage;
    struct span text; /* where the content is one string */
    ARRAY(struct block) blocks;
};

/* One record of a transcript or a stream, as spans into its text. */
struct record {
    struct span whole; /* for the rare members that are not listed here */
    struct span type, subtype, uuid, timestamp;
    struct span session, agent, parent_uuid, parent_call, is_sidechain;
    struct span stream_session; /* only streams spell it session_id */
    struct span cwd, branch, version, entrypoint;
    struct span mode, effort, thinking;
    struct span is_meta, is_summary, is_api_error, error, forked_from;
    struct span origin, tool_outcome, attachment, data;
    struct message message;

    struct thread *thread; /* from claude_place on, like the next */
    struct moment at;
};

struct claude {
    struct transcript transcript;
    const char *session;
    const char *agent_id;  /* of the last record, or NULL */
    struct thread *thread; /* the last record's, if it named it by session and agent */
    struct map children;   /* a stream's call id, or an inline record's uuid, to its thread */
    struct map launches;   /* a background child's id to that of the call, until it reports */
    int64_t awaited_children;
    const char *constant_id; /* what a gateway calls every response, or NULL */

    /* A stream's last finished run, which a background child's report can wake again. */
    struct thread finished; /* as it ended; no id if there is none */
    struct run_report finished_report;
    struct run_report totals;        /* the running totals, as its result gave them */
    struct run_report totals_before; /* what earlier runs account for */
};

/* What was read before a failure of the scan is kept. */
void claude_record_scan(struct scan *scan, struct arena *arena, struct record *record);

/* The API's `usage` object, or one of its `iterations`. */
struct claude_usage {
    struct usage counts;
    struct span input, cache_creation, cache_split, cache_read, output; /* as they are written */
    struct span speed, iterations, type, model;
};

struct claude_usage claude_usage_of(struct span usage);

/* An id, decoded. NULL also where a publisher has put one word in the place of many. */
const char *claude_id(struct arena *arena, struct span id);
struct span claude_first_text(const struct message *message);

/* Gives the record its thread, which it may start, and its moment. False if it names no thread. */
bool claude_place(struct claude *claude, struct record *record, struct moment at);

/* The id of a subagent's thread. */
const char *claude_child_id(const struct claude *claude, const char *agent_id);

/* A subagent that is seen only through its parent's file. */
struct thread *claude_echoed_child(struct claude *claude, const char *agent_id,
                                   const struct thread *parent);

/* What any record says in passing: the time, version, origin, branch and changes to the prefix. */
void claude_note_surroundings(const struct record *record);

/* Takes the thread on by one record of its conversation. */
void claude_follow(struct claude *claude, const struct record *record);

void claude_read_call(const struct record *record, const struct block *block);
void claude_read_tool_result(struct claude *claude, const struct record *record,
                             const struct block *block);

/* A background child's report: as text in a transcript, or as a stream's system record. */
void claude_read_notification(struct claude *claude, const struct record *record, struct span text,
                              struct span origin);
void claude_read_task_event(struct claude *claude, const struct record *record);

/* The record that ends a headless run. The last such run is held back until it is put. */
void claude_read_result(struct claude *claude, const struct record *record);
void claude_put_finished_run(void *context);

#endif
