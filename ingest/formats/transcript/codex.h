/* What the parts of the Codex importer share while they read one file. */
#ifndef INGEST_TRANSCRIPT_CODEX_H
#define INGEST_TRANSCRIPT_CODEX_H

#include "ingest/formats/transcript/thread.h"

/* A record's payload, with the members that any kind is read by. */
struct payload {
    struct span record_type, timestamp; /* these stand beside it */
    struct span whole, type, turn;
    struct span name, call_id, arguments, input, output;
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
    struct side_request receipt; /* a response that was paid for and that no count has shown */
};

/* Codex's input includes what was read from the cache and written to it. This one's does not. */
struct usage codex_usage(struct span counts);

void codex_read_call(struct codex *codex, const struct payload *payload);
void codex_read_output(struct codex *codex, const struct payload *payload);

/* Notes which thread a spawn began, if the event says so. */
void codex_read_activity(struct thread *thread, const struct payload *payload);

#endif
