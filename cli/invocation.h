/* One call of the program: its options, its settings, its database and its exit code. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "ingest/ingest.h"
#include "model/results.h"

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

enum exit_code {
    EXIT_DONE = 0,
    EXIT_FINDINGS = 1,
    EXIT_USAGE = 2,
    EXIT_INCOMPLETE = 3
};

struct invocation {
    struct arena arena;
    struct arguments arguments;
    struct strings operands;
    struct settings settings;
    const char *current_folder;
    bool is_unattended; /* started by a scheduler */
    bool must_be_quick; /* hooks run it, so it must not read the whole database */
    bool wants_json;
    bool is_quiet;
    bool is_strict;
    bool has_fail_level;
    enum severity fail_level;
    bool fails_on_new_only;

    ARRAY(regex_t *) patterns; /* the config's, to be freed */
    sqlite3 *db;
    struct ingest_summary imported;
    struct results *results;
    enum exit_code exit_code; /* for a command that got to its end */
};

/* Fills in everything from the parsed arguments and the config. */
int settle_invocation(struct invocation *invocation, bool reads_config, struct error *err);

/* Keys that are also options fill the arguments that are still empty, and others the settings. */
int config_read(struct invocation *invocation, struct error *err);
struct strings config_key_paths(struct arena *arena);

/*
 * Unless a flag or variable names the database, it is the main checkout's, so that no worktree is
 * blind or takes it along. Those of linked worktrees are taken into it, and then renamed.
 */
int invocation_share_database(struct invocation *invocation, struct error *err);

int invocation_create_database_folder(struct invocation *invocation, struct error *err);

/* Opens invocation->db. Only a command that imports may create it. */
int invocation_open_database(struct invocation *invocation, bool may_create, struct error *err);

/* Keeps the worse of this and the exit code so far. */
void invocation_worsen(struct invocation *invocation, enum exit_code code);

/* An absolute path as it is written from the current folder. */
const char *invocation_show_path(struct invocation *invocation, const char *path);

void invocation_free(struct invocation *invocation);

#endif
