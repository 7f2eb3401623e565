/* What the messages of a GuardKit log mean, each taken alone. */
#ifndef INGEST_GUARDKIT_GRAMMAR_H
#define INGEST_GUARDKIT_GRAMMAR_H

#include "base/arena.h"

/* The comments name the members of a record that its kind fills, besides `name` and `round`. */
enum record_kind {
    RECORD_OTHER, /* it matters only for its time and its fingerprint */

    RECORD_FEATURE_OPENS, /* count: the outer limit */
    RECORD_FEATURE_OPENS_AGAIN,
    RECORD_SINGLE_TASK_OPENS,
    RECORD_FEATURE_CLOSES, /* word: the status; count of total tasks completed */
    RECORD_FEATURE_ABORTS, /* text */

    RECORD_TASK_ANNOUNCED,
    RECORD_TASK_OPENS,
    RECORD_TASK_CLOSES,      /* word: the decision; count: rounds */
    RECORD_TASK_CRASHES,     /* text */
    RECORD_TASK_TIMES_OUT,   /* duration_ms: the limit */
    RECORD_ROUNDS_EXHAUSTED, /* count: the outer limit */
    RECORD_CHECKPOINT_BEGINS,
    RECORD_CHECKPOINT_MADE, /* word: the hash */

    RECORD_ROUND_OPENS, /* count: the outer limit */
    RECORD_PLAYER_STARTS,
    RECORD_PLAYER_SUCCEEDS,
    RECORD_PLAYER_FAILS, /* text: the reason */
    RECORD_COACH_STARTS,
    RECORD_RECOVERY_STARTS, /* text: the reason */

    RECORD_DELEGATED_CALL_OPENS,
    RECORD_DIRECT_CALL_OPENS,
    RECORD_SDK_STARTS,
    RECORD_TURN_LIMIT,    /* count */
    RECORD_HEARTBEAT,     /* duration_ms */
    RECORD_SDK_COMPLETES, /* count: turns */
    RECORD_MESSAGE_SUMMARY,
    RECORD_CALL_DURATION,  /* duration_ms */
    RECORD_CALL_TIMES_OUT, /* duration_ms */
    RECORD_CALL_SUCCEEDS,

    /* These are printed by the display, not by a logger. */
    RECORD_FEATURE_TITLE, /* text */
    RECORD_TASK_TITLE,    /* text */
    RECORD_SUMMARY_OPENS,
    RECORD_SUMMARY_TASKS,    /* count of total tasks completed */
    RECORD_SUMMARY_DURATION, /* duration_ms */

    /* Notes explain a run. They begin and end nothing, and have no part in its ids. */
    NOTE_FEATURE_ERROR, /* text */
    FIRST_NOTE = NOTE_FEATURE_ERROR,
    NOTE_TASK_ERROR,  /* text */
    NOTE_CALL_ERROR,  /* text */
    NOTE_SHOWN_ERROR, /* text, of the phase that ends next */
    NOTE_INTERRUPT,
    NOTE_COACH_WORKS,
    NOTE_VERDICT_SAVED, /* text: the path */
    NOTE_COMPLAINT,     /* text */
    NOTE_COACH_FAILS,
    NOTE_WAVE_LIMITS,
    NOTE_CALL_LIMIT /* duration_ms */
};

/* What a message does not say is NULL or UNKNOWN. */
struct guardkit_record {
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
struct guardkit_record guardkit_parse(struct arena *arena, const char *logger, const char *message);

#endif
