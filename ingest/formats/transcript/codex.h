/* What the parts of the Codex importer share while they read one file. */
#ifndef INGEST_TRANSCRIPT_CODEX_H
#define INGEST_TRANSCRIPT_CODEX_H

#include "ingest/formats/transcript/thread.h"

#define OUTPUT_HEADING "Output:\n"

/* A record's payload, with the members that any kind is read by. */
struct payload {
    struct span whole, type, turn;
    struct span name, call_id, arguments, input, output;
    struct moment at;
};

/* A response that has been paid for, and that no count has shown yet. */
struct receipt {
    const char *id; /* NULL if there is none */
    struct usage usage;
    struct moment at;
};

struct codex {
    struct transcript transcript;
    struct thread *thread;
    const char *model;
    int64_t total_tokens; /* the running total at the last count */
    bool is_replaying;    /* a fork opens with its parent's history */
    bool has_turns;       /* older versions do not mark where a prompt's work begins and ends */
    struct map processes; /* of this turn: what a running command is known by, to its call */
    struct map counts;    /* those that were read, by their figures */
    struct receipt receipt;
};

/* Codex's input includes what was read from the cache and written to it. This one's does not. */
struct usage codex_usage(struct span counts);

void codex_read_call(struct codex *codex, const struct payload *payload);
void codex_read_output(struct codex *codex, const struct payload *payload);

/* Notes which thread a spawn began, if the event says so. */
void codex_read_activity(struct thread *thread, const struct payload *payload);

/* What a script of the `exec` tool spells out in JavaScript. What it computes is not seen. */
struct script {
    struct strings tools;
    struct strings commands;
    const char *patch; /* all of them; may be NULL */
    int64_t session;   /* of a running command that it writes to; may be UNKNOWN */
};

struct script script_read(struct arena *arena, const char *source);

/* How a call ended. Each number may be UNKNOWN. */
struct codex_ending {
    const char *output;
    const char *cell;  /* NULL unless a script is still running */
    int64_t session;   /* of a command that is still running */
    int64_t exit_code; /* of its only command */
    int64_t failed;    /* a script, or any command */
};

/* False for the output of any other tool. */
bool script_read_result(struct arena *arena, struct span output, struct codex_ending *result);

#endif
