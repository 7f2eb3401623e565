/*
 * The usage analyzer says what was spent, and on what. The costs of requests, and of runs that
 * stand in for them, are summed in several splits, each again by who started the work (spend.c).
 * Beside that stand how runs ended, and what tool results added to the context (tools.c). Its one
 * finding names the models that lack a price.
 */
#ifndef ANALYZE_USAGE_USAGE_H
#define ANALYZE_USAGE_USAGE_H

#include "analyze/stats/stats.h"
#include "analyze/threads/threads.h"
#include "model/dataset.h"

#define UNRECORDED_NAME "not recorded"

enum origin {
    ORIGIN_INTERACTIVE,
    ORIGIN_HEADLESS,
    ORIGIN_SUBAGENT,
    ORIGIN_UNRECORDED,
    ORIGIN_COUNT
};

/* NULL for ORIGIN_UNRECORDED. */
extern const char *const origin_names[ORIGIN_COUNT];

enum split {
    BY_PROJECT,
    BY_ORIGIN,
    BY_MODEL,
    BY_BRANCH,
    BY_SUBAGENT_TYPE,
    BY_DAY,
    SPLIT_COUNT
};

/* A sum stays UNKNOWN or NAN until a part of it is recorded. */
struct spend {
    int64_t input;
    int64_t cache_creation;
    int64_t cache_read;
    int64_t output;
    double nanodollars; /* whole numbers, so that the order of adding cannot change a sum */
    int64_t requests;
    int64_t reported_runs;  /* runs that stand in for their missing requests */
    int64_t reported_costs; /* those of them that gave their own cost */
    int64_t cacheable;      /* all input of those that record their cache reads */
    int64_t unpriced_tokens;
    int64_t unpriced_kinds; /* as in the view `spending` */
    bool lacks_output;      /* some output count is not final, or not recorded */
    bool lacks_cost;        /* of that output, or of unpriced tokens */
};

#define NO_SPEND ((struct spend){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NAN })

/* What one model, day or the like spent. */
struct group {
    const char *name;    /* NULL if it is not recorded */
    const char *project; /* of a branch; else NULL */
    struct spend all;
    struct spend by_origin[ORIGIN_COUNT];
};

struct groups {
    struct group **items; /* days in order, others by falling cost */
    size_t count;
    size_t capacity;
    struct map by_key;
};

/* Of the project and the period asked for. */
struct usage {
    struct analysis *analysis;
    struct arena *arena; /* the analysis' own */
    const struct threads *threads;
    struct section section;
    json_t *metrics;
    struct group total;
    struct groups splits[SPLIT_COUNT];
    struct rate unrecorded; /* delegations whose subagent has no requests */
    bool uses_listed_prices;
    bool uses_configured_prices;
};

void spend_add(struct spend *sum, const struct spend *part);

/* These give UNKNOWN or NAN where nothing is recorded or priced. */
int64_t spend_tokens(const struct spend *spend);
double spend_usd(const struct spend *spend);

/* "$5.20", "at least $5.20" or "unpriced"; NULL if nothing is recorded. */
const char *spend_describe_cost(struct arena *arena, const struct spend *spend,
                                const char *(*word)(struct arena *, double));

/* Also counts the key figures, which need the time before the period too. */
void usage_add_up(struct usage *usage);
void usage_add_chart(struct usage *usage);

/* Tells whether there were any calls. */
bool usage_add_tools(struct usage *usage);

#endif
