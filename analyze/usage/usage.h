/*
 * The usage analyzer says what was spent, and on what. The costs of requests, and of
 * runs that stand in for them, are summed by day, model, branch, type of subagent and
 * project, each split by who started the work. Beside that stand how runs ended and what tool
 * results added to the context. Its one finding names the models that lack a price.
 */
#ifndef ANALYZE_USAGE_USAGE_H
#define ANALYZE_USAGE_USAGE_H

#include "analyze/threads/threads.h"

#define UNRECORDED_NAME "not recorded"

enum origin {
    ORIGIN_INTERACTIVE,
    ORIGIN_HEADLESS,
    ORIGIN_SUBAGENT,
    ORIGIN_UNRECORDED,
    ORIGIN_COUNT
};

/* A sum stays UNKNOWN or NAN until a part of it is recorded. */
struct spend {
    int64_t requests;
    int64_t reported_runs;  /* runs that stand in for their missing requests */
    int64_t reported_costs; /* those of them that gave their own cost */
    int64_t input;
    int64_t cache_creation;
    int64_t cache_read;
    int64_t output;
    int64_t cacheable;  /* all input of those that record their cache reads */
    double nanodollars; /* whole numbers, so that the order of adding cannot change a sum */
    int64_t unpriced_tokens;
    int64_t unpriced_kinds; /* as in the view `spending` */
    bool lacks_output;      /* some output count is not final, or not recorded */
    bool lacks_output_cost; /* and no reported cost makes up for that */
};

/* What one model, day or the like spent. Here and below, a name that is not recorded is NULL. */
struct group {
    const char *name;
    const char *project; /* of a branch; else NULL */
    struct spend all;
    struct spend by_origin[ORIGIN_COUNT];
};

struct groups {
    struct group **items;
    size_t count;
    size_t capacity;
    struct map by_key;
};

struct outcome_total {
    const char *name;
    int64_t runs;
    int64_t all_runs; /* of every outcome */
};

struct tool_total {
    const char *kind;
    int64_t calls;
    int64_t calls_by_basis[RESULT_BASIS_COUNT];
    int64_t tokens; /* may be UNKNOWN */
};

struct model_ratio {
    const char *model;
    struct token_ratio ratio;
};

/* Of the project and the period asked for. Days are in order; elsewhere the largest is first. */
struct usage {
    struct group total;
    struct groups days;
    struct groups models;
    struct groups branches;
    struct groups subagent_types;
    struct groups projects;
    ARRAY(struct outcome_total) outcomes;
    ARRAY(struct tool_total) tools;
    ARRAY(struct model_ratio) ratios;
    int64_t resumed_sessions;
    int64_t delegations;
    int64_t unrecorded_delegations; /* whose subagent has no requests */
    const char *list_date;          /* of the built-in prices */
    bool uses_listed_prices;
    bool uses_configured_prices;
};

extern const struct spend spend_nothing;

void spend_add_request(struct spend *sum, const struct request *request);

bool spend_is_empty(const struct spend *spend);
bool spend_is_priced(const struct spend *spend);
bool spend_cost_is_lower_bound(const struct spend *spend);

/* These give UNKNOWN or NAN where nothing is recorded or priced. */
int64_t spend_input(const struct spend *spend);
int64_t spend_tokens(const struct spend *spend);
double spend_usd(const struct spend *spend);
double spend_cache_share(const struct spend *spend);

/* "$5.20", "at least $5.20" or "unpriced"; NULL if nothing is recorded. */
const char *spend_describe_cost(struct arena *arena, const struct spend *spend,
                                const char *(*word)(struct arena *, double));

/* NULL for ORIGIN_UNRECORDED. */
const char *origin_name(enum origin origin);

struct group group_empty(const char *project, const char *name);
void group_add(struct group *group, enum origin origin, const struct spend *part);

/* Also counts the key figures, which need the time before the period too. */
int usage_load(struct analysis *analysis, struct usage *usage, struct error *err);

void usage_add_chart(struct arena *arena, struct section *section, const struct usage *usage);

#endif
