/* Gemini CLI: what its saved sessions and its headless output share. */
#ifndef INGEST_TRANSCRIPT_GEMINI_H
#define INGEST_TRANSCRIPT_GEMINI_H

#include "ingest/formats/transcript/thread.h"

#define GEMINI_AGENT "gemini-cli"

/* Adds a call to the current step, unless this file has already had it. */
void gemini_add_call(struct thread *thread, struct span id, struct span name, struct span arguments,
                     int64_t line);
void gemini_end_call(struct thread *thread, struct call *call, struct tool_result result,
                     struct moment at);

/* Headless output, in either JSON form. */
bool gemini_is_output(struct scan *scan);
int gemini_load_output(struct import *import, struct error *err);

#endif
