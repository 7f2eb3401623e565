/* What the parts of the Codex importer share while they read one rollout. */
#ifndef INGEST_TRANSCRIPT_CODEX_H
#define INGEST_TRANSCRIPT_CODEX_H

#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/reader.h"

/* The members of a record's payload that any kind of record is read by. */
struct payload {
    struct span whole;
    struct span type;
    struct span name;
    struct span call_id;
    struct span arguments;
    struct span input;
    struct span output;
    struct span turn;
};

/* A response that has been paid for, and that no count has shown yet. */
struct receipt {
    const char *id; /* NULL if there is none */
    struct usage usage;
    struct moment at;
};

struct codex {
    struct reader reader;
    struct thread *thread;
    const char *model;
    int64_t total_tokens; /* the running total at the last count */
    bool is_replaying;    /* a fork opens with its parent's history */
    bool has_turns;       /* older versions do not mark where a prompt's work begins and ends */
    struct map processes; /* of this turn: a running command's session to its process */
    struct map counts;    /* those that were read, by their figures */
    struct receipt receipt;
};

/* Codex's input includes what was read from the cache and written to it. This one's does not. */
struct usage codex_usage(struct span counts);

/* A thread's first run is named after its first request, which a stream does not show. */
const char *codex_request_id(struct arena *arena, const char *thread_id, int64_t seq);

void codex_read_call(struct codex *codex, const struct payload *payload, int64_t line);
void codex_read_output(struct codex *codex, const struct payload *payload, struct moment at);

/* Notes which thread a spawn began, if the event says so. */
void codex_read_activity(struct codex *codex, const struct payload *payload, struct moment at);

#endif
