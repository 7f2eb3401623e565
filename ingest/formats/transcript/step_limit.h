/* Turn limits that an agent's settings hold and its transcripts do not mark. */
#ifndef INGEST_TRANSCRIPT_STEP_LIMIT_H
#define INGEST_TRANSCRIPT_STEP_LIMIT_H

#include "ingest/formats/transcript/thread.h"

enum {
    MOST_SETTINGS_FILES = 4
};

/* An agent's JSON settings files, the strongest first. Unused places are NULL. */
struct settings_files {
    const char *in_project[MOST_SETTINGS_FILES]; /* from the transcript's `cwd` */
    const char *own_folder; /* a part of the transcript's own path, such as "/.gemini/" */
    const char *in_own_folder[MOST_SETTINGS_FILES];
};

/* The number at a dotted key in the first file that has the key; UNKNOWN unless it is positive. */
int64_t step_limit_read(struct transcript *transcript, const struct settings_files *files,
                        const char *key);

/*
 * Gives a run that is about to be put its limit, and the outcome "max_turns" if its requests
 * reached it and it was not interrupted and did not fail. A run that went past the limit shows
 * that the setting did not hold then, and gets neither.
 */
void step_limit_apply(struct agent_run *run, int64_t limit);

#endif
