/* OpenCode's exports and headless output. Its database holds the same messages and parts. */
#include "../fuzz.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    fuzz_import(arena, text, length);
}
