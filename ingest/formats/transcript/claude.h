/* What the parts of the Claude Code importer share while they read one file. */
#ifndef INGEST_TRANSCRIPT_CLAUDE_H
#define INGEST_TRANSCRIPT_CLAUDE_H

#include "ingest/formats/transcript/claude_record.h"
#include "ingest/formats/transcript/facts.h"
#include "ingest/formats/transcript/reader.h"

struct claude {
    struct reader reader;
    const char *session;
    const char *agent_id;  /* of the last record, or NULL */
    struct thread *thread; /* the last record's, if it named it by session and agent */
    struct map children;   /* a stream's call id, or an inline record's uuid, to its thread */
    struct map launches;   /* a background child's id to that of the call, until it reports */
    int64_t awaited_children;
    const char *constant_id; /* what a gateway calls every response, or NULL */

    /* A stream's last finished run, which a background child's report can wake again. */
    const struct thread *finished_thread;
    struct agent_run finished_run;
    struct run_report finished_report;
    struct run_report totals;        /* the running totals, as its result gave them */
    struct run_report totals_before; /* what earlier runs account for */
};

/* The thread that a record belongs to, started if need be. NULL if it names none. */
struct thread *claude_thread_of(struct claude *claude, const struct claude_record *record);

/* The id of a subagent's thread. */
const char *claude_child_id(struct claude *claude, const char *agent_id);

/* A subagent that is seen only through its parent's file. */
struct thread *claude_echoed_child(struct claude *claude, const char *id,
                                   const struct thread *parent);

/* What any record says in passing: the time, version, origin and branch. */
void claude_note_surroundings(struct transcript *transcript, struct thread *thread,
                              const struct claude_record *record, struct moment at);

/* Notes what the record shows to have changed in the prompt's prefix. */
void claude_note_prefix(struct thread *thread, const struct claude_record *record);

/* Takes the thread on by one record of its conversation. */
void claude_follow(struct claude *claude, struct thread *thread, const struct claude_record *record,
                   struct moment at);

/* Makes the record's response the current step, or adds to it. False if it has no id. */
bool claude_read_response(struct claude *claude, struct thread *thread,
                          const struct claude_record *record, struct moment at);

void claude_read_call(struct claude *claude, struct thread *thread, const struct block *block,
                      const struct claude_record *record, int64_t line);
void claude_read_tool_result(struct claude *claude, struct thread *thread,
                             const struct block *block, const struct claude_record *record,
                             struct moment at);

/* A background child's report: as text in a transcript, or as a stream's system record. */
void claude_read_notification(struct claude *claude, const struct thread *thread, struct span text,
                              struct span origin, struct moment at);
void claude_read_task_event(struct claude *claude, struct thread *thread,
                            const struct claude_record *record, struct moment at);

/* The record that ends a headless run. The last such run is held back until it is put. */
void claude_read_result(struct claude *claude, struct thread *thread,
                        const struct claude_record *record, struct moment at);
void claude_put_finished_run(struct claude *claude);

#endif
