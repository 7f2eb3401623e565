/* The lines of a Claude Code project transcript. */
#ifndef BENCH_RECORDS_H
#define BENCH_RECORDS_H

#include "calls.h"

struct release {
    const char *version;
    const char *model;
    const char *delegation_tool;
    bool nests_subagents; /* their files lie in a folder of the session, not beside it */
    bool is_recent;       /* final output counts are written, and usage has more detail */
};

/* A session or a subagent, and the file it is written to. */
struct thread {
    struct corpus *corpus;
    FILE *file;
    struct arena scratch; /* lasts for one request */
    const struct release *release;
    const char *model;
    const char *branch;
    const char *agent_id; /* NULL for a session */
    struct uuid session;
    struct uuid last_record;
    int64_t time_ms;
    int64_t cached_tokens;
    int64_t new_tokens; /* added to the context since the last request */
};

struct response {
    const char *id;
    const char *request_id;
    const char *stop_reason;
    struct usage usage;
};

void record_prompt(struct thread *thread, const char *text);

/* One content block, as JSON. A response takes a line for each of its blocks. */
void record_block(struct thread *thread, const struct response *response, const char *block,
                  bool is_last);
void record_result(struct thread *thread, const struct call *call);
void record_compaction(struct thread *thread, const char *summary);

/* One of the records that say nothing about usage. */
void record_bookkeeping(struct thread *thread);

#endif
