/* Choosing a policy on earlier conversations, and scoring it on later ones. */
#ifndef ANALYZE_DELEGATION_TUNING_H
#define ANALYZE_DELEGATION_TUNING_H

#include "analyze/delegation/assumptions.h"
#include "analyze/delegation/team_rule.h"
#include "analyze/stats/stats.h"

enum {
    LEAST_CONVERSATIONS_TO_SCORE = 20,
    TOKEN_CANDIDATES = 9,
    CALL_CANDIDATES = 7
};

enum child_model {
    SAME_MODEL,
    CHEAP_MODEL,
    CHILD_MODEL_COUNT
};

enum verdict {
    VERDICT_TOO_LITTLE_DATA,
    VERDICT_KEEP,
    VERDICT_CHANGE
};

/* A policy, replayed on every conversation. */
struct trial {
    struct policy policy;
    struct outcome *outcomes;
    struct outcome choosing; /* the sums of each part */
    struct outcome scoring;
};

/* The cost of one trial against another's on the scoring part, as a fraction; NAN without one. */
struct change_in_cost {
    double estimate;
    struct interval interval;
};

struct choice {
    const struct trial *trial;
    struct change_in_cost change; /* against the current rule */
    enum verdict verdict;
};

/* For subagents on one model. */
struct recommendation {
    double child_price;
    const struct trial *current;
    struct choice by_tokens;
    struct choice by_calls;
};

/* How well the replay gives the record back when it adds no delegation. */
struct fidelity {
    int64_t recorded_compactions;
    int64_t replayed_compactions;
    int64_t exact_peaks;
    double cost_error; /* as a fraction of the recorded tokens' cost */
};

struct tuning {
    struct arena *arena;
    const struct project *project;
    size_t choosing; /* the number of conversations in each part */
    size_t scoring;
    struct pricing pricing;
    struct assumptions assumed;
    struct fidelity fidelity;
    const struct trial *never;
    const struct trial *by_tokens[TOKEN_CANDIDATES]; /* from the highest value down */
    const struct trial *by_calls[CALL_CANDIDATES];
    struct recommendation for_model[CHILD_MODEL_COUNT];
};

/* The project must have a conversation. The result lives in the history's arena. */
struct tuning *tune(struct history *history, const struct project *project,
                    const struct team_rule *team, const char *cheap_model);

/* A team's rule, replayed. `warn` sends work to the cheap model, `critical` to any. */
const struct trial *tuning_try_rule(const struct tuning *tuning, const struct team_rule *team,
                                    enum child_model model);

struct change_in_cost tuning_compare(const struct tuning *tuning, const struct trial *trial,
                                     const struct trial *against, enum child_model model);

/* The chance of so clear a saving, on either model, if the policy saved nothing. */
double change_saving_p(struct change_in_cost change);

/* The estimated change in cost of the policy chosen by tokens, under other assumptions. */
double tuning_vary(const struct tuning *tuning, enum child_model model,
                   const struct variation *variation);

#endif
