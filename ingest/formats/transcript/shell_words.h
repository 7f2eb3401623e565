/* Splitting a shell command into simple commands, well enough to tell what they run. */
#ifndef INGEST_TRANSCRIPT_SHELL_WORDS_H
#define INGEST_TRANSCRIPT_SHELL_WORDS_H

#include "base/arena.h"

struct simple_command {
    struct strings words;  /* without quotes and redirections */
    const char *operators; /* those before it, such as ") && " */
    bool is_piped_into;
    bool writes_file;    /* its output is redirected to one */
    bool diverts_output; /* the same, or to /dev/null */
};

/* Takes the next simple command off the text; false at the end. Here-documents are passed over. */
bool shell_next_command(struct arena *arena, const char **text, struct simple_command *command);

#endif
