/* One call of the program: its settings, its database and its exit code. */
#ifndef CLI_INVOCATION_H
#define CLI_INVOCATION_H

#include "cli/options.h"
#include "ingest/ingest.h"
#include "model/results.h"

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
