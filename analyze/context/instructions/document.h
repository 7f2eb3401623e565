/* What matters about the text of an instruction file. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_DOCUMENT_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_DOCUMENT_H

#include "base/arena.h"

struct instruction_text {
    int64_t bytes;
    int64_t lines;
    struct strings imports; /* each `@path` outside code, as written */
    bool is_conditional;    /* its front matter limits it to some `paths` */
};

struct instruction_text instruction_text_read(struct arena *arena, const char *text);

#endif
