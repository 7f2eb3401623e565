/* Why a run failed, from the words and lines that its agent recorded. */
#ifndef INGEST_TRANSCRIPT_FAILURE_H
#define INGEST_TRANSCRIPT_FAILURE_H

#include "ingest/formats/transcript/thread.h"

/* What a record says of an error. Any member may be absent. */
struct error_signs {
    struct span code;   /* the agent's word for it */
    struct span status; /* of the provider's HTTP response */
    const char *text;   /* the provider's or the program's, never the model's or a tool's */
    bool is_from_provider;
};

/* Whether the word is one by which an agent says that it failed. */
bool failure_is_code(struct span code);

struct failure failure_of(struct transcript *transcript, struct error_signs signs);

#endif
