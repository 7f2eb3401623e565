/* Claude Code and Codex transcripts. */
#include "../fuzz.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    fuzz_import(arena, text, length);
}
