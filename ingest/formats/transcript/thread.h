/*
 * A conversation as it unfolds, whichever agent wrote it. Its requests and their tool calls are
 * handed on as facts one step behind the reading, so memory does not grow with the file.
 */
#ifndef INGEST_TRANSCRIPT_THREAD_H
#define INGEST_TRANSCRIPT_THREAD_H

#include "base/scan.h"
#include "ingest/formats/transcript/tool_error.h"
#include "ingest/import.h"

struct moment {
    int64_t time_ms; /* may be UNKNOWN */
    int64_t line;
};

struct usage {
    int64_t input;
    int64_t cache_creation;
    int64_t cache_creation_1h;
    int64_t cache_read;
    int64_t output;
};

/* A tool call. Numbers and flags are UNKNOWN until they are seen. */
struct call {
    const char *id;
    const char *kind;
    const char *target;
    const char *tool;    /* the agent's name for it; stored only if it fails */
    const char *command; /* of a shell; never stored */
    struct tool_error error;
    int64_t line;
    struct text_size result;
    int64_t failed;
    int64_t filtered;
    bool is_unmeasurable;    /* its result holds more than text */
    struct attempt *attempt; /* NULL unless it runs tests */

    /* Of a delegation. */
    const char *child;
    const char *agent_type;
    uint64_t prompt_hash;
    int64_t prompt_bytes;
    int64_t background;
    int64_t child_context;
    int64_t child_operations;
};

/* A request with the calls that it made. */
struct step {
    struct arena arena;
    const char *id; /* NULL until the request is seen */
    const char *model;
    const char *speed; /* "fast" or NULL */
    const char *branch;
    struct moment at;
    struct usage usage;
    int64_t later_context; /* of further passes of the model within the same response */
    bool is_final;
    int64_t seq; /* UNKNOWN where this is not its first or its own record */
    bool is_prompted;
    bool is_aside;
    const char *preceded_by; /* may be NULL */
    bool is_copy;            /* a fork says that it has it from another thread */
    ARRAY(struct call) calls;
};

struct failure {
    const char *cause;
    const char *detail; /* may be NULL */
};

/* A prompt worked to its end. */
struct agent_run {
    const char *id;        /* NULL until the model has answered */
    const char *former_id; /* under which an earlier reading may have put it; may be NULL */
    const char *path;
    const char *model;
    struct moment start;
    int64_t end_line;
    int64_t last_ms;
    int64_t prompts; /* more than 1 if it was woken again, which starts the limit's count anew */
    int64_t requests;
    int64_t tool_results;
    int64_t context_total;
    const char *outcome; /* as things stand */
    int64_t limit;
    int64_t is_hit_inferred; /* "max_turns" comes from a setting, not from the record */
    struct failure failure;  /* holds while the outcome is "error" */
    int64_t retry_ms;        /* waited to retry a request that has no response yet */
    int64_t lost_ms;         /* waited for those that got one */
};

/* What a turn limit counts. Claude Code has changed it twice. */
enum turn_unit {
    TURNS_ARE_REQUESTS,
    TURNS_ARE_TOOL_RESULTS,
    TURNS_ARE_PROMPT_AND_TOOL_RESULTS
};

/* What records repeat, and what changes the prompt's prefix when it changes. */
enum prefix_part {
    PREFIX_VERSION,
    PREFIX_MODE,
    PREFIX_EFFORT,
    PREFIX_THINKING,
    PREFIX_INSTRUCTIONS,
    PREFIX_PERMISSIONS,
    PREFIX_PARTS
};

/* All but the steps can be saved, and reading resumed from there. */
struct thread {
    const char *id;
    const char *parent;
    const char *agent;
    const char *version;
    const char *agent_type;
    const char *origin;
    const char *branch;
    int64_t context_window;
    struct moment start;
    int64_t last_ms;
    int64_t seq;
    int64_t turn_unit;
    int64_t is_prompted;          /* since the last request */
    const char *prefix_change;    /* since then too; may be NULL */
    int64_t prefix[PREFIX_PARTS]; /* hashes, which are positive once seen */
    struct agent_run run;

    bool is_disturbed; /* something besides a tool result entered the context since then */
    bool is_echo;      /* seen in a stream, or as a copy: its own transcript knows better */
    bool is_partial;   /* some of its requests are left out here */
    struct step current;
    struct step next; /* for calls that are recorded before their request */
};

/* One file's threads. */
struct transcript {
    struct import *import;
    struct arena scratch; /* for one record */
    const char *cwd;
    const char *remote;
    struct map threads_by_id;
    ARRAY(struct thread *) threads;
    size_t threads_parked;
    struct arena seen_arena;
    struct map seen; /* recent ids of requests and calls */
};

/* Finds or starts the thread. *is_new may be NULL. */
struct thread *transcript_thread(struct transcript *transcript, const char *id, bool *is_new);

/* Puts what is left, and frees the transcript. */
void transcript_close(struct transcript *transcript);

/* Replaces a lasting text if the value is another. */
void transcript_update(struct transcript *transcript, const char **text, struct span value);

/* Notes that a record of the thread was written at that moment. */
void thread_touch(struct thread *thread, struct moment at);

/* Gives the next request its `preceded_by`. The first word stands, and must be a lasting one. */
void thread_change_prefix(struct thread *thread, const char *word);

/* The same if the value is another than last time. An absent value says nothing. */
void thread_watch_prefix(struct thread *thread, enum prefix_part part, struct span value);

/* Ends the run so far and starts another, or with `continues` wakes the same one. */
void thread_prompt(struct transcript *transcript, struct thread *thread, struct moment at,
                   bool continues);

/* Puts the step so far, and makes the next one current. Its `is_final` is for the caller to set. */
void thread_request(struct transcript *transcript, struct thread *thread, const char *id,
                    const char *model, struct usage usage, struct moment at);

/* NULL for a call that this file has already had. */
struct call *thread_add_call(struct transcript *transcript, struct step *step, const char *id,
                             int64_t line);

/* Among those of the current and the next step. */
struct call *thread_find_call(struct thread *thread, const char *id);

/* Fills `error` from the output, if the call's tool is known. */
void call_explain_failure(struct transcript *transcript, struct call *call, const char *output,
                          int64_t exit_code);

/* A call with nothing known but its id. */
struct call call_new(const char *id, int64_t line);

int64_t usage_context(const struct usage *usage);

#endif
