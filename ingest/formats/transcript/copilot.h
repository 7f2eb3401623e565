/* What the parts of the GitHub Copilot CLI importer share. */
#ifndef INGEST_TRANSCRIPT_COPILOT_H
#define INGEST_TRANSCRIPT_COPILOT_H

#include "ingest/formats/transcript/thread.h"

/* The main agent or a subagent. Their events are mixed in one file. */
struct speaker {
    struct thread *thread;
    const char *model;             /* of its last response, unless it has been changed since */
    uint64_t response;             /* the provider's id of that response, hashed */
    bool is_responding;            /* more parts of it may follow */
    struct side_request *unbilled; /* that response, if its input is not known */
    struct side_request early;     /* usage that came before its response; no id if there is none */
};

struct event {
    struct span type, data, id, timestamp, agent, is_ephemeral;
    struct span exit_code; /* of a headless run's `result` */
    struct speaker *speaker;
    struct thread *thread; /* the speaker's */
    struct moment at;
};

struct copilot {
    struct transcript transcript;
    struct speaker *main;
    struct map subagents;  /* speakers, by agent id and by the id of the call that started them */
    struct map delegators; /* threads, by the ids of their `task` calls */
    struct map test_runs;  /* attempts that outlasted their calls, by shell id */

    struct strings streamed_sessions; /* those that the file's `result` events name */
    size_t streams_ended;

    bool has_usage_records;
    ARRAY(struct side_request *) unbilled; /* since the program was last started */
    struct map last_totals;                /* by model */
    int64_t unseen_calls;
};

/* The event's own id, which is the same in a saved session, its stream and its forks. */
const char *copilot_event_id(struct copilot *copilot, const struct event *event);

/* copilot_usage.c. A response is one request, whatever the number of its messages. */
void copilot_read_response(struct copilot *copilot, const struct event *event);
void copilot_name_model(struct speaker *speaker, struct span model);
void copilot_read_usage(struct copilot *copilot, const struct event *event);
void copilot_put_early_usage(struct speaker *speaker);
void copilot_read_compaction(struct copilot *copilot, const struct event *event);
void copilot_read_totals(struct copilot *copilot, const struct event *event);

#endif
