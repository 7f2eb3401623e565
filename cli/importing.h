/* The import step of a command, with its messages and its share of the exit code. */
#ifndef CLI_IMPORTING_H
#define CLI_IMPORTING_H

#include "cli/invocation.h"
#include "ingest/ingest.h"

/* Opens or creates the database and imports the paths. Free the summary's arena afterwards. */
int importing_run(struct invocation *invocation, struct strings paths,
                  struct ingest_summary *summary, struct error *err);

/* Imports into the open database without a word. Fails if a named file cannot be read. */
int importing_for_check(struct invocation *invocation, struct strings paths,
                        struct ingest_summary *summary, struct error *err);

/* Says where it looked and what to try, if no file gave anything. */
void importing_advise(struct invocation *invocation, const struct ingest_summary *summary);

/* Whether the file deserves a warning, though not an error. */
bool importing_warns_of(const struct ingested_file *file);

/* "cannot import 'run.json': line 12: 'turns' is not a number" */
const char *importing_note_text(struct arena *arena, const struct ingested_file *file,
                                const struct file_note *note);

#endif
