/* A gate's own record of what it weighed, and what people then did. */
#ifndef ANALYZE_DELEGATION_DECISIONS_H
#define ANALYZE_DELEGATION_DECISIONS_H

#include "analyze/analysis.h"
#include "analyze/stats/stats.h"

enum {
    LEAST_DECISIONS_TO_FIT = 20
};

struct decision {
    struct place place;
    int64_t tokens;
    int64_t delegated; /* 1, 0 or UNKNOWN, like the next */
    int64_t overridden;
};

struct weighed_operation {
    const char *name;
    struct sample tokens;
};

struct decisions {
    ARRAY(struct decision) items; /* those with a cost, from the cheapest up */
    ARRAY(struct weighed_operation) operations;

    /* Set by decisions_fit; UNKNOWN where the choices cannot tell. */
    int64_t best_warn;     /* the threshold that agrees with most choices */
    int64_t best_critical; /* from here on everything was delegated */
    double p;              /* that it would beat the current one so clearly by chance */
};

int decisions_load(const struct analysis *analysis, const char *project,
                   struct decisions *decisions, struct error *err);
void decisions_fit(struct decisions *decisions, int64_t current_warn);

/* How many of the known choices the threshold would have made too. */
struct rate decisions_agreement(const struct decisions *decisions, int64_t threshold);

/* The costs recorded under that name, or NULL. */
struct sample *decisions_costs(const struct decisions *decisions, const char *operation);

#endif
