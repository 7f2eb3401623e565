/* What GuardKit's logs and artifacts must say alike, so that a run seen in both counts once. */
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
struct attempt {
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

/* Empty for a call that succeeded, or whose end is not known. */
struct reason guardkit_call_reason(const struct import *import, const struct call *call);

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

#endif
