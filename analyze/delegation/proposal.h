/* The rule that history speaks for, and how to write it down. */
#ifndef ANALYZE_DELEGATION_PROPOSAL_H
#define ANALYZE_DELEGATION_PROPOSAL_H

#include "analyze/delegation/study.h"

/* From the strongest reason to the weakest. */
enum proposal_reason {
    BY_REPLAY,
    BY_CHOICES, /* people keep to another threshold */
    BY_COSTS,   /* the table is far off */
    NO_REASON
};

struct proposal {
    enum proposal_reason reason;
    struct team_rule rule;
    ARRAY(size_t) tuned_costs; /* places in the cost table */
    double costs_p;            /* that chance put any of them far off */
};

struct proposal proposal_make(struct study *study);

/* The `delegation` object of the gate's settings, with only what the proposal sets. */
const char *proposal_snippet(struct arena *arena, const struct proposal *proposal);

/* The team's own file of settings with those values changed, or a new one if it is gone. */
const char *proposal_file(const struct study *study, const struct proposal *proposal);

#endif
