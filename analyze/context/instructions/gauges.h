/* The sizes of instructions that have a target, and how to speak of them. */
#ifndef ANALYZE_CONTEXT_INSTRUCTIONS_GAUGES_H
#define ANALYZE_CONTEXT_INSTRUCTIONS_GAUGES_H

#include "analyze/context/instructions/history.h"

struct gauge_kind {
    const char *key; /* in metrics */
    const char *label;
    const char *noun;
    enum unit unit;
};

extern const struct gauge_kind gauge_kinds[GAUGE_COUNT];

struct version_list {
    const struct instruction_version **items;
    size_t count;
    size_t capacity;
};

int64_t gauge_target(const struct settings *settings, enum gauge gauge);
bool gauge_is_over(const struct settings *settings, const struct snapshot *snapshot,
                   enum gauge gauge);

/* "412 lines", "about 13,200 tokens" */
const char *gauge_amount(struct arena *arena, enum gauge gauge, int64_t value);

/* The commits that added the most to it, the largest first. */
struct version_list gauge_top_growth(struct arena *arena, const struct instructions *instructions,
                                     enum gauge gauge, size_t most);

/* Its size over time beside its target; NULL if it did not change. */
const struct chart *gauge_chart(const struct analysis *analysis,
                                const struct instructions *instructions, enum gauge gauge);

#endif
