/* A thread's parts, turned into facts. */
#ifndef INGEST_TRANSCRIPT_FACTS_H
#define INGEST_TRANSCRIPT_FACTS_H

#include "ingest/formats/transcript/test_output.h"
#include "ingest/formats/transcript/thread.h"

/* What a headless run says of itself at its end. Each may be UNKNOWN or NAN. */
struct run_report {
    int64_t turns;
    int64_t duration_ms;
    struct usage usage; /* with its subagents' */
    int64_t main_output;
    double cost_usd;
};

void put_thread(struct transcript *transcript, const struct thread *thread);

/* The request and its calls. `measured` is what its one result added, or UNKNOWN. */
void put_step(struct transcript *transcript, const struct thread *thread, const struct step *step,
              int64_t measured);

/* A request that costs money but is no part of the conversation, such as an advisor's. */
void put_side_request(struct transcript *transcript, const struct thread *thread, const char *id,
                      const char *model, struct usage usage, struct moment at);

/* More about a call whose step has been put. */
void put_late_call(struct transcript *transcript, const struct thread *thread,
                   const struct call *call);

void put_attempt(struct transcript *transcript, const struct thread *thread,
                 const struct call *call, const struct test_outcome *outcome, struct moment at);

/* Does nothing for a run that never began, such as a slash command's. The report may be NULL. */
void put_run(struct transcript *transcript, const struct thread *thread,
             const struct run_report *report);

/* The id of a run that is known from its report alone. A transcript can work it out too. */
const char *reported_run_id(struct arena *arena, const char *thread_id, int64_t context_total);

/* The same for a report without tokens, as a job log shows it. */
const char *summarised_run_id(struct arena *arena, const char *thread_id,
                              const struct run_report *report);

void put_compaction(struct transcript *transcript, struct thread *thread, const char *id,
                    const char *trigger, int64_t tokens_before, struct moment at);

/* What a parent knows of its subagent. Each may be NULL or UNKNOWN. */
struct child_news {
    const char *id;
    const char *agent_type;
    int64_t answer_bytes;
    int64_t limit_hit_at; /* the turn limit that stopped it */
};

void put_child(struct transcript *transcript, const struct thread *parent,
               const struct child_news *news, struct moment at);

#endif
