/* A checkpoint's metadata, and the trailers that name checkpoints. */
#include "../fuzz.h"
#include "ingest/git/copies.h"
#include "ingest/git/markers.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    const struct strings ids = markers_find_checkpoints(arena, text);
    struct copy copy = { .session = "unnamed", .time_ms = UNKNOWN };

    for (size_t i = 0; i < ids.count; i++)
        REQUIRE(*ids.items[i] && !strpbrk(ids.items[i], " \n") && strstr(text, ids.items[i]));
    copy_describe(&copy, arena, text, length);
    REQUIRE(copy.session && *copy.session);
}
