/*
 * What a log has shown so far of one run of the orchestrator. A run holds attempts at tasks, and
 * an attempt holds Player calls, one a round. Lines count from 1, so 0 means "not seen".
 */
#ifndef INGEST_GUARDKIT_RUN_H
#define INGEST_GUARDKIT_RUN_H

#include "base/map.h"
#include "ingest/formats/guardkit/grammar.h"

struct guardkit_call {
    bool is_delegated;
    int64_t round;
    int64_t repeat; /* how many calls came before it in the same round */
    int64_t turns;
    int64_t turn_limit;
    const char *outcome; /* NULL while it runs */
    const char *failure_reason;
    int64_t time_ms;
    int64_t end_ms;
    int64_t reported_ms; /* its duration, where a line gives it */
    int64_t at_least_ms; /* by heartbeats and by the time limit that it ran into */
    int64_t opening_line;
    int64_t completion_line; /* "SDK completed" */
    int64_t failure_line;
    int64_t time_limit_ms;
    struct strings errors;
    const char *complaint; /* the Coach's, after it */
    bool has_phase_ended;  /* "Completed turn" */
};

/* The labels are what follows the "@" of an id. Each is NULL until the log has got that far. */
struct guardkit_attempt {
    const char *task;
    const char *draft_label;
    const char *end_label;
    const char *checkpoint_label;
    const char *decision;
    int64_t rounds;
    int64_t round_limit;
    int64_t time_ms;
    int64_t end_ms;
    int64_t opening_line;
    int64_t closing_line;
    int64_t checkpoint_round; /* of the checkpoint being made, or UNKNOWN */
    int64_t checkpoint_line;
    int64_t coach_line; /* where its Coach was last heard of */
    int64_t time_limit_ms;
    int64_t next_call_limit_ms;
    struct strings errors; /* the orchestrator's and the Coach's */
    const char *timeout_text;
    bool has_crashed;
    bool is_only_announced;
    bool has_timed_out;
    ARRAY(struct guardkit_call *) calls;
};

/* A record that names no task, kept until a later one shows whose it is. */
struct guardkit_stray {
    struct guardkit_record record;
    ARRAY(struct guardkit_call *) candidates; /* for "SDK completed" */
};

struct guardkit_run {
    struct arena arena;   /* holds all of it */
    int64_t opening_line; /* 0 until the run has a record */
    const char *feature;
    const char *title;
    const char *status;
    const char *draft_label;
    const char *label;
    int64_t round_limit;
    int64_t tasks_total;
    int64_t tasks_completed;
    int64_t duration_ms;
    int64_t first_ms;
    int64_t latest_ms;
    int64_t record_count;
    uint64_t hash;  /* of its records so far */
    bool is_unique; /* the hash has taken in a timestamp or a checkpoint */
    bool is_single_task;
    bool awaits_second_opening;
    bool is_in_summary;
    ARRAY(struct guardkit_attempt *) attempts;
    struct map latest_attempts; /* by task */
    struct map task_titles;
    struct strings errors;
    const char *interrupt_text;
    const char *shown_error; /* the display's latest */
    const char *wave_limits; /* the latest message that gives the tasks' time limits */
    ARRAY(struct guardkit_stray) strays;
    int64_t lost_completion_line; /* of a turn count that fitted no call */
};

/* Is given each run when nothing more can follow for it. The run holds during the call. */
typedef void guardkit_run_reader(void *context, const struct guardkit_run *run);

/* Follows one log from run to run. Start with all but the first two members zeroed. */
struct guardkit_tracker {
    guardkit_run_reader *read;
    void *context;
    struct guardkit_run run;
    struct arena arena;
    struct map label_uses; /* how often each label was given out in this log */
};

void guardkit_track(struct guardkit_tracker *tracker, const struct guardkit_record *record);

/* Hands over the last run, as unfinished as it may be, and frees the tracker. */
void guardkit_tracker_finish(struct guardkit_tracker *tracker);

#endif
