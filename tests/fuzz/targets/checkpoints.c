/* A checkpoint's metadata, and the trailers that name checkpoints. */
#include "../fuzz.h"
#include "ingest/git/search.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const struct strings ids = markers_find_checkpoints(arena, text);
    const char *session = "unnamed";
    int64_t time_ms = UNKNOWN;

    for (size_t i = 0; i < ids.count; i++)
        REQUIRE(*ids.items[i] && !strpbrk(ids.items[i], " \n") && strstr(text, ids.items[i]));
    checkpoints_read_metadata(arena, text, length, &session, &time_ms);
    REQUIRE(session && *session);
}
