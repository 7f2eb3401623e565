/* How a tool call failed, for any agent. Nothing of its output is kept but a program's name. */
#ifndef INGEST_TRANSCRIPT_TOOL_ERROR_H
#define INGEST_TRANSCRIPT_TOOL_ERROR_H

#include "base/arena.h"

/* All NULL for what is no fault of the setup: a command's own failure, or a person's refusal. */
struct tool_error {
    const char *kind;
    const char *program;
    const char *signature;
};

/* The command is NULL unless the tool is a shell. The exit code is UNKNOWN if none is recorded. */
struct tool_error tool_error_of(struct arena *arena, const char *command, const char *output,
                                int64_t exit_code);

#endif
