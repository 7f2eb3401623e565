#include "base/prose.h"

void prose_add(struct prose *prose, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    strings_add(prose->arena, &prose->parts, arena_vprintf(prose->arena, format, args));
    va_end(args);
}

void prose_count(struct prose *prose, int64_t count, const char *noun, int64_t least)
{
    if (count >= least)
        strings_add(prose->arena, &prose->parts, phrase_count(prose->arena, count, noun));
}

const char *prose_sentences(const struct prose *prose)
{
    return prose->parts.count > 0 ? strings_join(prose->arena, &prose->parts, " ") : NULL;
}

const char *prose_list(const struct prose *prose)
{
    return prose->parts.count > 0 ? phrase_list(prose->arena, &prose->parts, SIZE_MAX) : NULL;
}
