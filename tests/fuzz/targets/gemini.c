/* Gemini CLI's saved sessions and headless output. */
#include "../fuzz.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    fuzz_import(arena, text, length);
}
