/* What a conversation would have cost under a policy of delegation. */
#ifndef ANALYZE_DELEGATION_REPLAY_H
#define ANALYZE_DELEGATION_REPLAY_H

#include "analyze/delegation/history.h"

/* Costs are in uncached input tokens of the parent's model; these weigh the other kinds. */
struct weights {
    double cache_read;
    double cache_write;
    double output;
};

struct assumptions {
    struct weights weights;
    double answer; /* tokens that a subagent hands back */
    double prompt;
    double start_up;      /* a subagent's first context */
    double child_growth;  /* what it reads, relative to what the parent read */
    double edited_reread; /* the share that the parent reads again of files that it edits */
    double other_reread;
    int64_t call_costs[CALL_KIND_COUNT]; /* what a policy expects a call to add */
};

/* It delegates as soon as any of its parts says so. */
struct policy {
    int64_t tokens; /* of a stretch of reading; may be UNKNOWN, like the next */
    int64_t calls;
    const struct delegation_rule *gate; /* may be NULL */
    const int64_t *gate_costs;          /* by cost_key */
};

extern const struct policy policy_never;

struct outcome {
    double parent_cost;
    double child_cost; /* at the parent's price */
    double peak;
    int64_t delegations;
    int64_t compactions; /* automatic ones */
};

/* The weights of Claude 4 models, and usual sizes, for whatever history does not tell. */
struct assumptions assumptions_usual(void);

struct outcome replay(const struct conversation *conversation, const struct policy *policy,
                      const struct assumptions *assumed);

/* With the subagent's price relative to the parent's. */
double outcome_cost(const struct outcome *outcome, double child_price);

#endif
