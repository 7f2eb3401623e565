/* Gemini CLI: what its saved sessions and its headless output share. */
#ifndef INGEST_TRANSCRIPT_GEMINI_H
#define INGEST_TRANSCRIPT_GEMINI_H

#include "ingest/formats/transcript/reader.h"

#define GEMINI_AGENT "gemini-cli"

/* How a call ended. The texts may be NULL. */
struct gemini_result {
    const char *output;
    const char *error;
    int64_t exit_code; /* of a command that ran to its end; else UNKNOWN */
};

/* Adds a call to the current step. NULL for one that this file has already had. */
struct call *gemini_add_call(struct transcript *transcript, struct thread *thread, struct span id,
                             struct span name, struct span arguments, int64_t line);
const char *gemini_call_id(struct arena *arena, const struct thread *thread, struct span id);
void gemini_end_call(struct transcript *transcript, const struct thread *thread, struct call *call,
                     struct gemini_result result, struct moment at);

/* An item of a saved message's `toolCalls`. */
void gemini_read_saved_call(struct transcript *transcript, struct thread *thread, struct span saved,
                            struct moment at);

/* Headless output, in either JSON form. */
bool gemini_is_output(struct scan *scan);
int gemini_load_output(struct import *import, struct error *err);

#endif
