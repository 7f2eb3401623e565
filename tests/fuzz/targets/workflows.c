/* GuardKit and gate logs and state, epic metrics and sprint status. */
#include "../fuzz.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    fuzz_import(arena, text, length);
}
