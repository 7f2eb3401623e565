#include "model/digest.h"

#include "base/phrase.h"

const char *digest_headline(struct arena *arena, const struct digest *digest)
{
    const struct {
        size_t count;
        const char *noun;
        const char *after;
    } parts[] = {
        { digest->added.count, "new finding", "" },
        { digest->worse.count, "finding", " worse" },
        { digest->resolved.count, "finding", " resolved" },
        { digest->quiet.count, "source", " gone quiet" },
        { digest->back.count, "source", " back" },
        { digest->problems.count, "problem", " with the job" },
    };
    struct strings told = { 0 };

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *counted = phrase_count(arena, (int64_t)parts[i].count, parts[i].noun);

        if (parts[i].count > 0)
            strings_add(arena, &told, arena_printf(arena, "%s%s", counted, parts[i].after));
    }
    return told.count ? phrase_list(arena, &told, COUNT_OF(parts)) : NULL;
}
