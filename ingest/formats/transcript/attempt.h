/* A test command, from its call to its `debug_attempt` fact. */
#ifndef INGEST_TRANSCRIPT_ATTEMPT_H
#define INGEST_TRANSCRIPT_ATTEMPT_H

#include "ingest/formats/transcript/shell.h"
#include "ingest/formats/transcript/thread.h"

/* NULL unless the command runs tests. It lives in the arena. */
struct attempt *attempt_begin(struct transcript *transcript, struct arena *arena,
                              const struct shell_action *action);

/* Each reads the end of a piece of its output: as text, or as a JSON string. An exit code may be
 * UNKNOWN. */
void attempt_read(struct transcript *transcript, struct attempt *attempt, const char *output);
void attempt_read_json(struct transcript *transcript, struct attempt *attempt, struct span output,
                       int64_t exit_code);

/* Puts the call's attempt, once, if it is known to have passed or failed. */
void attempt_end(struct transcript *transcript, const struct thread *thread,
                 const struct call *call, int64_t exit_code, struct moment at);

#endif
