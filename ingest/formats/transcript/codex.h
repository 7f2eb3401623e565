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

struct codex {
    struct reader reader;
    struct thread *thread;
    const char *model;
    int64_t total_tokens; /* the running total at the last count */
    bool is_replaying;    /* a fork opens with its parent's history */
    bool has_turns;       /* older versions do not mark where a prompt's work begins and ends */
    struct map processes; /* of this turn: a running command's session to its process */
};

void codex_read_call(struct codex *codex, const struct payload *payload, int64_t line);
void codex_read_output(struct codex *codex, const struct payload *payload, struct moment at);

#endif
