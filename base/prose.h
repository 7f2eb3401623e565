/* Sentences, or the members of a list, gathered one by one. */
#ifndef BASE_PROSE_H
#define BASE_PROSE_H

#include "base/phrase.h"

/* With an arena, and otherwise zeroed, it is empty and ready. */
struct prose {
    struct arena *arena;
    struct strings parts;
};

void prose_add(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds "3 commits", if the count is at least `least`. */
void prose_count(struct prose *prose, int64_t count, const char *noun, int64_t least);

/* The parts with spaces between them, or as "a, b and c". Both give NULL if there are none. */
const char *prose_sentences(const struct prose *prose);
const char *prose_list(const struct prose *prose);

#endif
