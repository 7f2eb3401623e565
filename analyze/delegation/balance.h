/* What a real delegation cost, against doing the same work in the parent. */
#ifndef ANALYZE_DELEGATION_BALANCE_H
#define ANALYZE_DELEGATION_BALANCE_H

#include "analyze/delegation/history.h"

struct balance {
    const struct operation *call;
    const struct conversation *child; /* NULL if its requests are not recorded */
    const char *agent_type;           /* may be NULL */
    int64_t child_tokens; /* all that it spent; UNKNOWN without its requests, like the next */
    int64_t kept_out;     /* of the parent: what the child took in, less prompt and answer */
    int64_t taken_in;     /* by the child, beyond its start-up context; 0 without its requests */
    double paid_usd;      /* for the child, its prompt and its answer; NAN without prices */
    double saved_usd;     /* what the work would have cost in the parent; likewise */
};

struct balances {
    struct balance *items;
    size_t count;
    size_t capacity;
};

/* One for each call of a conversation that started a subagent, and none for resuming it. */
struct balances balances_of(struct history *history, const struct project *project);

/* What it cost more than it saved; NAN where that cannot be told. */
double balance_loss(const struct balance *balance);

#endif
