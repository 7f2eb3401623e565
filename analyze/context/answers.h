/* What subagents sent back to their parents. */
#ifndef ANALYZE_CONTEXT_ANSWERS_H
#define ANALYZE_CONTEXT_ANSWERS_H

#include "analyze/context/carry.h"

struct answer_total {
    int64_t subagents;
    int64_t unsized; /* those whose answer is not recorded */
    struct burden all;
    struct burden excess; /* what went beyond a short verdict each */
};

/* Subagents of one parent that were out at the same time. Two or more are a fan-out. */
struct batch {
    const struct operation *first;
    size_t position; /* of that call in its thread */
    struct strings agent_types;
    struct answer_total total;
};

struct answers {
    ARRAY(struct batch) batches; /* the most tokens first */
    struct answer_total total;
    int64_t fan_outs;
};

struct answers answers_gather(const struct analysis *analysis, struct arena *scratch,
                              const struct windows *windows);

struct answer_total answer_total_none(void);
void answer_total_add(struct answer_total *sum, const struct answer_total *part);
void answer_total_set_members(json_t *object, const struct answer_total *total);

#endif
