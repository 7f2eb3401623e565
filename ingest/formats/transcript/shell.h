/* What a shell command does, as an operation's kind. */
#ifndef INGEST_TRANSCRIPT_SHELL_H
#define INGEST_TRANSCRIPT_SHELL_H

#include "model/settings.h"

/* What the line around a test lets its result show. */
struct shell_test {
    struct strings words; /* from the runner on; empty if it is not known */
    bool sets_exit_code;  /* nothing runs after it */
    bool is_alone;        /* nor does anything that could fail run before it */
    bool may_lose_end;    /* its output goes through head */
};

struct shell_action {
    const char *kind;
    const char *target; /* the file, if all it does is read one; else NULL */
    bool is_filtered;   /* of a test: its output goes into another command or to a file */
    struct shell_test test;
};

/* The config's patterns come first. The command may be NULL. */
struct shell_action shell_classify(struct arena *arena, const char *command,
                                   const struct import_settings *settings);

/* An operation's `filtered`: UNKNOWN for all but a test. */
int64_t shell_filtered(const struct shell_action *action);

#endif
