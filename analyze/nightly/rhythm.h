/* Whether a silence is unusual for a source, judged by the days on which it has delivered. */
#ifndef ANALYZE_NIGHTLY_RHYTHM_H
#define ANALYZE_NIGHTLY_RHYTHM_H

#include "base/arena.h"

/* Numbers of local days, ascending and each once. */
struct days {
    int64_t *items;
    size_t count;
    size_t capacity;
};

struct rhythm {
    int64_t deliveries; /* the latest days with facts, on which it is judged */
    int64_t span;       /* the days from the first of those to the last */
    bool is_broken;
};

struct rhythm rhythm_judge(const struct days *days, int64_t today);

#endif
