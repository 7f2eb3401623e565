/* OpenCode's database, exports and headless output all hold the same messages and parts. */
#ifndef INGEST_TRANSCRIPT_OPENCODE_H
#define INGEST_TRANSCRIPT_OPENCODE_H

#include "ingest/formats/transcript/thread.h"

/* The message whose parts are being read. */
struct opencode_message {
    const char *id;
    struct span info; /* absent in headless output */
    struct moment start;
    struct moment end;
    int64_t requests;
    bool is_prompt;
    bool was_refused; /* a tool's permission was, which ends the run */
};

struct opencode {
    struct transcript transcript;
    const struct origin *file_origin;
    struct thread *thread;
    struct opencode_message message;
    int64_t prompts;        /* of this session so far */
    const char *agent_name; /* such as "build"; NULL in headless output */
    const char *compaction_trigger;
    double run_cost_usd; /* by OpenCode's own prices; NAN if a subagent's share is missing */
};

/* Puts the session so far and starts another, in its own project. False if that is unwanted. */
bool opencode_begin_session(struct opencode *opencode, struct span info, int64_t line);

/* False for a message whose parts and end are not to be read. Both must last until its end. */
bool opencode_begin_message(struct opencode *opencode, const char *id, struct span info,
                            int64_t line);
void opencode_read_part(struct opencode *opencode, const char *id, struct span part, int64_t line);
void opencode_end_message(struct opencode *opencode);

/* Ends the run with the error of a message or of a line of headless output. */
void opencode_fail(struct opencode *opencode, struct span error);

#endif
