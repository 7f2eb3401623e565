/* The options, and their values as text from wherever they were given. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/arena.h"
#include "base/error.h"

enum option_id {
    OPTION_DB,
    OPTION_CONFIG,
    OPTION_REPO,
    OPTION_PROJECT,
    OPTION_OUT,
    OPTION_FORMAT,
    OPTION_KEEP_DAYS,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_NOW,
    OPTION_TYPE,
    OPTION_TRANSCRIPTS,
    OPTION_TIME,
    OPTION_COMMIT,
    OPTION_BRANCH,
    OPTION_SCOPE,
    OPTION_TURN_LIMIT,
    OPTION_THREADS,
    OPTION_STRICT,
    OPTION_RANGE,
    OPTION_ALL_REFS,
    OPTION_CONTEXT,
    OPTION_SPENT,
    OPTION_WINDOW,
    OPTION_RECOMMENDED,
    OPTION_OVERRIDE,
    OPTION_FAIL_ON,
    OPTION_NEW_ONLY,
    OPTION_JSON,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
};

/* Every command accepts every option. Its help shows the groups that it uses. */
enum option_group {
    GROUP_GENERAL = 1U << 0U,
    GROUP_IMPORT = 1U << 1U,
    GROUP_WINDOW = 1U << 2U,
    GROUP_FINDINGS = 1U << 3U,
    GROUP_REPORT = 1U << 4U,
    GROUP_EXPORT = 1U << 5U,
    GROUP_COMMITS = 1U << 6U,
    GROUP_CALL = 1U << 7U,
    GROUP_TESTS = 1U << 8U,
    GROUP_REVIEW = 1U << 9U,
    GROUP_NIGHTLY = 1U << 10U
};

struct option_spec {
    const char *name;
    const char *value_name; /* NULL for a switch */
    unsigned group;         /* one or more */
    const char *help;
};

extern const struct option_spec options[OPTION_COUNT];

struct option_value {
    const char *text;  /* NULL if it was not given; "true" for a switch */
    const char *where; /* for messages: "--db", "DEBRIEF_DB" or "debrief.yml: line 3: db" */
    bool is_from_config;
};

struct arguments {
    struct option_value values[OPTION_COUNT];
    struct strings words; /* the command and its operands */
};

/* Reads the command line, and then DEBRIEF_* variables for the options that it did not give. */
int arguments_parse(struct arguments *arguments, struct arena *arena, int argc, char **argv,
                    struct error *err);

/* Fails as wrong usage: "unknown check 'x' (there are a, b)", with the nearest if there is one. */
int reject_name(struct arena *arena, const char *what, const char *name, struct strings known,
                struct error *err);

#endif
