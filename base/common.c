#include "base/common.h"

#include <stdarg.h>

enum {
    EXIT_COULD_NOT_FINISH = 3
};

static void *or_exit(void *memory)
{
    if (memory)
        return memory;
    fputs("debrief: out of memory\n", stderr);
    _Exit(EXIT_COULD_NOT_FINISH);
}

void *xcalloc(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t size)
{
    return or_exit(realloc(memory, size ? size : 1));
}

void bug(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fputs("debrief: internal error: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    abort();
}
