/* The commands, and the steps that they share. Each returns -1 if it could not get to its end. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/invocation.h"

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
