/* Codex's code mode, in which the model calls its tools from JavaScript. */
#ifndef INGEST_TRANSCRIPT_CODEX_SCRIPT_H
#define INGEST_TRANSCRIPT_CODEX_SCRIPT_H

#include "base/scan.h"

/* What a script spells out. What it computes is not seen. */
struct script {
    struct strings tools;
    struct strings commands;
    const char *patch; /* all of them; may be NULL */
    int64_t session;   /* of a running command that it writes to; may be UNKNOWN */
};

struct script script_read(struct arena *arena, const char *source);

/* Each number is UNKNOWN unless the script printed it. */
struct script_result {
    const char *output;
    const char *cell;  /* NULL unless the script is still running */
    int64_t session;   /* of a command that is still running */
    int64_t exit_code; /* of its only command */
    int64_t failed;    /* the script, or any of its commands */
};

/* False for the output of any other tool. */
bool script_read_result(struct arena *arena, struct span output, struct script_result *result);

#endif
