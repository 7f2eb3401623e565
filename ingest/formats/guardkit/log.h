/* Reading GuardKit's terminal log: from lines to records, and from records to runs. */
#ifndef INGEST_GUARDKIT_LOG_H
#define INGEST_GUARDKIT_LOG_H

#include "ingest/formats/guardkit/guardkit.h"

/* The patterns in grammar.c show which members of a record its kind fills. */
enum record_kind {
    RECORD_OTHER, /* it matters only for its time and its fingerprint */

    RECORD_FEATURE_OPENS,
    RECORD_FEATURE_OPENS_AGAIN,
    RECORD_SINGLE_TASK_OPENS,
    RECORD_TASK_ANNOUNCED,
    RECORD_TASK_OPENS,
    RECORD_DELEGATED_CALL_OPENS,
    RECORD_DIRECT_CALL_OPENS,
    LAST_OPENING = RECORD_DIRECT_CALL_OPENS,

    RECORD_FEATURE_CLOSES,
    RECORD_FEATURE_ABORTS,
    RECORD_TASK_CLOSES,
    RECORD_TASK_CRASHES,
    RECORD_TASK_TIMES_OUT,
    RECORD_ROUNDS_EXHAUSTED,
    RECORD_CHECKPOINT_BEGINS,
    RECORD_CHECKPOINT_MADE,
    RECORD_ROUND_OPENS,
    RECORD_PLAYER_STARTS,
    RECORD_PLAYER_SUCCEEDS,
    RECORD_PLAYER_FAILS,
    RECORD_COACH_STARTS,
    RECORD_RECOVERY_STARTS,
    RECORD_SDK_STARTS,
    RECORD_TURN_LIMIT,
    RECORD_HEARTBEAT,
    RECORD_SDK_COMPLETES,
    RECORD_MESSAGE_SUMMARY,
    RECORD_CALL_DURATION,
    RECORD_CALL_TIMES_OUT,
    RECORD_CALL_SUCCEEDS,

    /* These are printed by the display, not by a logger. */
    RECORD_FEATURE_TITLE,
    RECORD_TASK_TITLE,
    RECORD_SUMMARY_OPENS,
    RECORD_SUMMARY_TASKS,
    RECORD_SUMMARY_DURATION,

    /* Notes explain a run. They begin and end nothing, and have no part in its ids. */
    NOTE_FEATURE_ERROR,
    FIRST_NOTE = NOTE_FEATURE_ERROR,
    NOTE_TASK_ERROR,
    NOTE_CALL_ERROR,
    NOTE_SHOWN_ERROR, /* of the phase that ends next */
    NOTE_INTERRUPT,
    NOTE_COACH_WORKS,
    NOTE_VERDICT_SAVED,
    NOTE_COMPLAINT,
    NOTE_COACH_FAILS,
    NOTE_WAVE_LIMITS,
    NOTE_CALL_LIMIT
};

/* What a message does not say is NULL or UNKNOWN. */
struct record {
    enum record_kind kind;
    bool is_displayed; /* no logger wrote it */
    const char *name;  /* of the task or feature */
    const char *word;  /* in lower case */
    const char *text;
    const char *message; /* all of it; the caller's own */
    int64_t round;
    int64_t count;
    int64_t total;
    int64_t duration_ms;
    uint64_t fingerprint; /* of the values that identify it; 0 if it has none */

    /* Left to whoever found the message. */
    int64_t line;
    int64_t time_ms;
    const char *time_text; /* as written, so the same in every time zone */
};

/*
 * The logger is NULL for a line of the display. The message ends with a newline unless the file
 * stops in the middle of it. The record's text lives in the arena.
 */
struct record guardkit_parse(struct arena *arena, const char *logger, const char *message);

/* Reads the input to its end, and reports each record that says something. It is not kept. */
typedef void record_listener(void *context, const struct record *record);
int guardkit_scan(struct input *input, record_listener *listen, void *context, struct error *err);

/* A record that names no task, kept until a later one shows whose it is. */
struct stray {
    struct record record;
    ARRAY(struct call *) candidates; /* for "SDK completed" */
};

/* What a log has shown so far of one run of the orchestrator. */
struct run {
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
    ARRAY(struct attempt *) attempts;
    struct map latest_attempts; /* by task */
    struct map task_titles;
    struct strings errors;
    const char *interrupt_text;
    const char *shown_error; /* the display's latest */
    const char *wave_limits; /* the latest message that gives the tasks' time limits */
    ARRAY(struct stray) strays;
    int64_t lost_completion_line; /* of a turn count that fitted no call */
};

/* Follows one log from run to run. Starts zeroed but for the import. */
struct tracker {
    struct import *import;
    struct run run;
    struct map label_uses; /* how often each label was given out in this log */
};

/* Takes a tracker, and puts each run when another begins. */
record_listener guardkit_track;

/* For a record that names the attempt's task, and for one about a call that names no task. */
void guardkit_track_call(struct run *run, struct attempt *attempt, const struct record *record);
void guardkit_track_stray(struct run *run, const struct record *record);

/* Adds the text as one line, unless it is NULL or empty. Gives that line, or "". */
const char *guardkit_add_error(struct run *run, struct strings *errors, const char *text);

/* Puts the run, as unfinished as it may be, and frees it. */
void guardkit_put_run(struct import *import, struct run *run);

/* Each is empty for work that succeeded, or whose end the log does not show. */
struct reason guardkit_attempt_reason(struct import *import, const struct run *run,
                                      const struct attempt *attempt);
struct reason guardkit_run_reason(struct import *import, const struct run *run);

#endif
