/* One call of the program: its options, settings and exit code, its messages, and its command. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/ingest.h"
#include "report/report.h"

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

/* ---- terminal.c: messages and progress ---- */

/* A line on standard error, after "debrief: ". Its text cannot steer a terminal or CI. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same on standard output, as it is. */
void terminal_print(const char *format, ...) PRINTF_LIKE(1, 2);

/* Fails if anything printed so far could not be written. */
int terminal_flush(struct error *err);

/* How standard output should look. */
struct terminal_style terminal_style(bool is_brief);

bool terminal_shows_progress(void);
void terminal_draw_progress(int64_t bytes_done, int64_t bytes_in_all);
void terminal_clear_progress(void);

/* ---- The commands and their shared steps. Each gives -1 if it could not get to its end ---- */

struct command {
    const char *name;
    const char *operands; /* as the usage line shows them */
    size_t least_operands;
    size_t most_operands;
    unsigned option_groups;
    int (*run)(struct invocation *invocation, struct error *err);
    const char *summary;
    const char *description;
    const char *example;
};

/* A rule that `debrief check` applies. A FILE is judged alone, and not stored. */
struct check {
    const char *name;
    const char *operand; /* "", "KIND", "FILE", or "[FILE]": else the usual places are imported */
    int (*run)(sqlite3 *db, const struct settings *settings, struct results *results,
               struct error *err);
    void (*answer)(struct invocation *invocation, const struct results *results);
    const char *description;
};

extern const struct command commands[];
extern const size_t command_count;
extern const struct check checks[];
extern const size_t check_count;

struct strings check_names(struct arena *arena);

void help_print_overview(FILE *out);
void help_print_command(struct arena *arena, const struct command *command);

int command_run(struct invocation *invocation, struct error *err);
int command_ingest(struct invocation *invocation, struct error *err);
int command_analyze(struct invocation *invocation, struct error *err);
int command_report(struct invocation *invocation, struct error *err);
int command_why(struct invocation *invocation, struct error *err);
int command_sessions(struct invocation *invocation, struct error *err);
int command_show(struct invocation *invocation, struct error *err);
int command_retro(struct invocation *invocation, struct error *err);
int command_nightly(struct invocation *invocation, struct error *err);
int command_check(struct invocation *invocation, struct error *err);
int command_export(struct invocation *invocation, struct error *err);
int command_sql(struct invocation *invocation, struct error *err);
int command_init(struct invocation *invocation, struct error *err);

/* Opens or creates the database and imports the paths. */
int importing_run(struct invocation *invocation, struct strings paths,
                  struct ingest_summary *summary, struct error *err);

/* Imports the file, or the usual places for NULL, into the open database without a word. */
int importing_for_check(struct invocation *invocation, const char *file, struct error *err);

/* Says where it looked and what to try, if no file gave anything. */
void importing_advise(struct invocation *invocation, const struct ingest_summary *summary);

/* Whether the file deserves a warning, though not an error. */
bool importing_warns_of(const struct ingested_file *file);

/* "cannot import 'run.json': line 12: 'turns' is not a number" */
const char *importing_note_text(struct arena *arena, const struct ingested_file *file,
                                const struct file_note *note);

/* After an import: widens the view to all projects if the one that was named has no facts. */
int diagnosing_settle_projects(struct invocation *invocation, bool *has_facts, struct error *err);

/* Runs the analyzers, or all for an empty list. With `is_seen` the findings count as seen now. */
int diagnosing_run(struct invocation *invocation, const struct strings *analyzers,
                   struct results *results, bool is_seen, struct error *err);

/* Applies --fail-on. */
void diagnosing_gate(struct invocation *invocation, const struct results *results);

/* Stores that the findings were seen. A gate and the nightly job each move their baseline. */
void diagnosing_remember(struct invocation *invocation, const struct results *results,
                         const struct strings *analyzers, bool is_run);

#endif
