/* What one simple command does, by what is known of the usual programs. */
#ifndef INGEST_TRANSCRIPT_SHELL_PROGRAMS_H
#define INGEST_TRANSCRIPT_SHELL_PROGRAMS_H

#include "ingest/formats/transcript/shell_words.h"

/* Of several commands in one line, the one that is furthest down here gives the kind. */
enum action {
    ACTION_NONE,
    ACTION_READ,
    ACTION_SEARCH,
    ACTION_DIFF,
    ACTION_WEB,
    ACTION_PR_COMMENTS,
    ACTION_SHELL,
    ACTION_EDIT,
    ACTION_TEST
};

struct program_call {
    enum action action;
    struct strings words; /* from the program on; all of them for a package's test script */
    const char *script;   /* what "sh -c" is given to run; else NULL */
    const char *file;     /* of a read: the one file that it names, or NULL */
};

struct program_call shell_program_call(struct arena *arena, const struct simple_command *command);

#endif
