/* Where the output of one command in a shell line goes. */
#ifndef INGEST_TRANSCRIPT_SHELL_OUTPUT_H
#define INGEST_TRANSCRIPT_SHELL_OUTPUT_H

#include "ingest/formats/transcript/shell_words.h"

/*
 * Whether it goes to a file, or into a command other than tee and cat, alone or as part of a
 * group or loop. `rest` is the line after the command.
 */
bool shell_output_is_filtered(struct arena *arena, const struct simple_command *command,
                              const char *rest);

#endif
