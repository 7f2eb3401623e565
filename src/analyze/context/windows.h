/* Each thread as the requests that it made and the tool results that came in between. */
#ifndef ANALYZE_CONTEXT_WINDOWS_H
#define ANALYZE_CONTEXT_WINDOWS_H

#include "analyze/analysis.h"
#include "analyze/prices.h"
#include "analyze/result_tokens.h"

/* Sums over the requests of a window, up to and including one. */
struct running_total {
    int64_t requests; /* within the period, like the next two */
    int64_t unpriced;
    double usd_per_token; /* of a token that all of them carried */
    int64_t dropped;      /* tokens that left the context */
};

struct window_request {
    const struct window *owner;
    int64_t seq;
    int64_t time_ms;
    bool is_covered;
    const struct model_prices *model;
    struct token_counts tokens;
    int64_t context; /* may be UNKNOWN */

    /* Set by carry_prepare. */
    size_t index;
    size_t stretch_end; /* the index of the first request after the next compaction */
    double fresh_usd_per_token;
    double kept_usd_per_token;
    struct running_total total;
};

struct window_result {
    const struct window *window;
    const struct window_request *request; /* that made the call; NULL if it is not recorded */
    const struct window *child;           /* may be NULL, like the next three */
    const char *kind;
    const char *target;
    const char *file;
    int64_t line;
    int64_t time_ms;
    struct result_size size;
    int64_t lines;
    bool has_failed;
    bool is_background;
    bool is_covered;
};

struct window {
    const char *id;
    const char *project;
    const char *agent_type;
    bool is_subagent;
    int64_t time_ms;
    int64_t answer_bytes;
    ARRAY(struct window_request *) requests; /* in order, like the results */
    ARRAY(struct window_result) results;
    ARRAY(int64_t) compactions; /* the seq of the request after each */
};

struct windows {
    ARRAY(struct window *) all; /* by id */
    struct token_ratios ratios;
};

/* Those of the project, from all times. Their text lives in the results' arena. */
int windows_load(const struct analysis *analysis, struct arena *scratch, struct windows *windows,
                 struct error *err);

/* A size in tokens, by the model that made the call. */
struct result_tokens windows_tokens(const struct windows *windows,
                                    const struct window_result *result, struct result_size size);

/* Enough of its id to find it by, after its project where the report has several. */
const char *window_name(const struct analysis *analysis, const struct window *window);

/* NULL without a time. */
const char *window_result_date(struct arena *arena, const struct window_result *result);

#endif
