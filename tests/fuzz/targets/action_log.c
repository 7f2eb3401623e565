/* The job log of claude-code-action. The text follows its opening, so that any is taken for one. */
#include "../fuzz.h"

void fuzz_one(struct arena *arena, const char *text, size_t length)
{
    struct buf log = { 0 };

    buf_puts(&log, "2026-03-02T10:00:00.0000000Z ##[endgroup]\n"
                   "2026-03-02T10:00:01.0000000Z Running Claude with prompt from file: p\n");
    buf_add(&log, text, length);
    fuzz_import(arena, log.data, log.length);
    buf_free(&log);
}
