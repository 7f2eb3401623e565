/* GuardKit's logs and task folders. Both must give the same ids, so that a run counts once. */
#ifndef INGEST_GUARDKIT_H
#define INGEST_GUARDKIT_H

#include "ingest/formats/fields.h"
#include "model/causes.h"

/* GuardKit writes no line on that. */
#define GUARDKIT_OUT_OF_TURNS "the call used all its turns"

/* One call of the Player. Lines count from 1, so 0 means "not seen". */
struct call {
    bool is_delegated;
    int64_t round;
    int64_t repeat; /* how many calls came before it in the same round */
    int64_t turns;
    int64_t turn_limit;
    const char *outcome; /* NULL while it runs */
    const char *failure_reason;
    int64_t time_ms;
    int64_t end_ms;      /* 0 or UNKNOWN if the log does not show it, like the next two */
    int64_t reported_ms; /* its duration */
    int64_t at_least_ms; /* by heartbeats and by the time limit that it ran into */
    int64_t opening_line;
    int64_t completion_line; /* "SDK completed" */
    int64_t failure_line;
    int64_t time_limit_ms;
    struct strings errors;
    const char *complaint; /* the Coach's, after it */
    bool has_phase_ended;  /* "Completed turn" */
};

struct attempt {
    const char *task;
    struct strings ids; /* a draft, then those of its end and its checkpoint */
    bool has_checkpoint;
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
    ARRAY(struct call *) calls;
    struct call *call; /* the last of them, or NULL */
};

/* An id is "name@label". A draft's label sorts below every final one, so it loses a tie. */
const char *guardkit_draft_label(struct arena *arena, uint64_t hash);

/* NULL unless the text is a commit hash. */
const char *guardkit_checkpoint_label(struct arena *arena, const char *commit);

/* The ids that one thing has had, in the order it got them. A NULL label adds none. */
void guardkit_add_id(struct arena *arena, struct strings *ids, const char *name, const char *label);
const char *guardkit_current_id(const struct strings *ids);

/* A fact under the last of the ids that replaces the others. The suffix is added to each. */
struct fact guardkit_fact(struct arena *arena, const char *type_name, const struct strings *ids,
                          const char *suffix);

/* The `run` of a call, with its turns, its outcome and its cause. */
struct fact guardkit_call_fact(struct import *import, const char *task,
                               const struct strings *attempt_ids, const struct call *call);

/* For an attempt that is known to have failed. */
struct reason guardkit_failure_reason(struct import *import, const struct attempt *attempt);
void guardkit_set_reason(struct import *import, struct fact *fact, struct reason reason);

/* A rerun overwrites the files of the rounds it reaches, but adds to checkpoints.json. */
struct folder_attempt {
    struct strings ids; /* never empty */
    int64_t time_ms;    /* the end of its first round, or UNKNOWN */
    int64_t latest_ms;
    int64_t last_checkpoint_round; /* 0 if it has no checkpoint */
};

/* What the files of a task's folder, autobuild/TASK/, say when taken together. */
struct folder {
    struct import *import;
    const char *path; /* from the source's own folder */
    const char *task;
    const char *epic;
    int64_t current_round;                 /* of the latest attempt, or UNKNOWN */
    bool is_direct;                        /* the latest attempt took the direct path */
    ARRAY(struct folder_attempt) attempts; /* oldest first; never empty */
};

/* Files that are missing or unreadable leave things unknown. It lives in the import's arena. */
struct folder guardkit_folder_read(struct import *import, const char *path, const char *task);

/* The file "KIND_turn_ROUND.json", as source_read_neighbour gives it. */
json_t *guardkit_round_file(const struct folder *folder, const char *kind, int64_t round);

/* The attempt that wrote the files of a round; the latest if the round is UNKNOWN. */
const struct folder_attempt *guardkit_attempt_of(const struct folder *folder, int64_t round);

/* What the files of a round say of its call's failure and of the Coach's complaint. */
struct call *guardkit_round_call(const struct folder *folder, int64_t round);

/* The feature that a turn state or an event names, or NULL. */
const char *guardkit_feature_of(struct arena *arena, const json_t *record);

/* The patterns in records.c show which members of a record its kind fills. */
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
};

/* For a record that names the attempt's task, and for one about a call that names no task. */
void guardkit_track_call(struct run *run, struct attempt *attempt, const struct record *record);
void guardkit_track_stray(struct run *run, const struct record *record);

/* Adds the text as one line, unless it is NULL or empty. Gives that line, or "". */
const char *guardkit_add_error(struct run *run, struct strings *errors, const char *text);

/* Puts the run, as unfinished as it may be, and frees it. */
void guardkit_put_run(struct import *import, struct run *run);

/* Each is empty for work that succeeded, or whose end the log does not show. */
struct reason guardkit_call_reason(const struct import *import, const struct call *call);
struct reason guardkit_attempt_reason(struct import *import, const struct run *run,
                                      const struct attempt *attempt);
struct reason guardkit_run_reason(struct import *import, const struct run *run);

#endif
