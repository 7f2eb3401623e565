/* What a shell command does, as an operation's kind, and what a test runner's output says. */
#ifndef INGEST_TRANSCRIPT_SHELL_H
#define INGEST_TRANSCRIPT_SHELL_H

#include "ingest/formats/transcript/spans.h"
#include "model/settings.h"

struct simple_command {
    struct strings words;  /* without quotes and redirections */
    const char *operators; /* those before it, such as ") && " */
    bool is_piped_into;
    bool writes_file;    /* its output is redirected to one */
    bool diverts_output; /* the same, or to /dev/null */
};

/* Takes the next simple command off the text; false at the end. Here-documents are passed over. */
bool shell_next_command(struct arena *arena, const char **text, struct simple_command *command);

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

struct program_call shell_program_call(const struct simple_command *command);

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
    int64_t filtered;   /* whether a test's output goes into a filter or a file; else UNKNOWN */
    struct shell_test test;
};

/* The config's patterns come first. The command may be NULL. */
struct shell_action shell_classify(struct arena *arena, const char *command,
                                   const struct import_settings *settings);

/* Where lines disagree, the later one here holds. */
enum test_verdict {
    TESTS_UNKNOWN,
    TESTS_NOT_RUN,
    TESTS_PART_PASSED, /* one package or binary, of perhaps several */
    TESTS_PASSED,
    TESTS_FAILED
};

struct test_outcome {
    enum test_verdict verdict;
    const char *test;      /* of those that failed, the first by name; may be NULL */
    const char *signature; /* of that test's error, else of the first error; may be NULL */
    int64_t passing;       /* by the last summary that counts them; may be UNKNOWN */
};

struct test_outcome test_output_read(struct arena *arena, const char *output);

#endif
