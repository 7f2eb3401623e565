/*
 * The delegation analyzer holds a team's rule for handing work to subagents against its history.
 * The gate is the team's own script that applies that rule. A study of each project replays its
 * conversations under other thresholds (tuning.c), sets the gate's cost table and context levels
 * against the record (gate.c), fits thresholds to what people decided (decisions.c), and weighs the
 * real delegations (balance.c). From these, advice.c proposes new settings.
 */
#ifndef ANALYZE_DELEGATION_DELEGATION_H
#define ANALYZE_DELEGATION_DELEGATION_H

#include "analyze/replay/replay.h"
#include "model/dataset.h"

enum {
    TOKEN_CANDIDATES = 9,
    CALL_CANDIDATES = 7,
    MOST_CITED = 5
};

/* The rule that a team has now: debrief.yml, over its gate's settings, over the defaults. */
struct team_rule {
    struct delegation_rule levels;
    bool has_thresholds;      /* `warn` and `critical` are in use */
    bool has_gate;            /* so are the cost table and the context levels */
    bool thresholds_only;     /* nothing but `warn` and `critical` delegates */
    struct named_costs costs; /* those of cost_key first, in its order */
    const char *gate_file;    /* where the gate's settings were read, or NULL */
    int64_t gate_line;
};

enum child_model {
    SAME_MODEL,
    CHEAP_MODEL,
    CHILD_MODEL_COUNT
};

/* For subagents on one model. */
struct recommendation {
    double child_price;
    const struct trial *current;
    struct choice by_tokens;
    struct choice by_calls;
};

/* The gate's own record of an operation that it weighed, and what people then did. */
struct decision {
    struct place place;
    const char *operation;
    int64_t tokens;
    int64_t delegated; /* 1, 0 or UNKNOWN, like the next */
    int64_t overridden;
};

struct decisions {
    ARRAY(struct decision) all; /* those with a cost, from the cheapest up */
    struct map costs;           /* set by add_decisions: a sample for each operation */

    /* UNKNOWN or NAN where the choices cannot tell. */
    int64_t best_warn;     /* the threshold that agrees with most choices */
    int64_t best_critical; /* from here on everything was delegated */
    double p;              /* that it would beat the current one so clearly by chance */
};

struct study {
    struct analysis *analysis;
    struct arena *arena; /* the analysis' own */
    struct arena *scratch;
    const char *name;
    struct conversations conversations;
    int64_t calls;
    struct sample kinds[CALL_KIND_COUNT]; /* their tokens */
    struct sample cases[COST_KEY_COUNT];  /* the same, of those that each key stands for */
    struct team_rule team;
    struct decisions decisions;

    /* Set by study_tune, if there are conversations. */
    struct experiment experiment;
    const struct trial *by_tokens[TOKEN_CANDIDATES]; /* from the highest down */
    const struct trial *by_calls[CALL_CANDIDATES];
    struct recommendation for_model[CHILD_MODEL_COUNT];

    struct section *section;
    json_t *metrics;
    const struct chart *cost_chart; /* set by add_replay; may be NULL */
};

static inline bool study_has_verdict(const struct study *study)
{
    return study->conversations.count >= LEAST_CONVERSATIONS;
}

/* These name the project if the report has several. A table may lack a parent or a title. */
struct dataset *study_add_table(const struct study *study, json_t *parent, const char *key,
                                const char *title);
void study_say(const struct study *study, const char *text);
struct finding *study_add_finding(const struct study *study, const char *rule, const char *key,
                                  const char *title);

/* A gate that weighs operations runs on its defaults, even without a file of settings. */
int team_rule_load(const struct analysis *analysis, const char *project, bool has_decisions,
                   struct team_rule *team, struct error *err);

/* UNKNOWN if the table has no such key. */
int64_t team_rule_cost(const struct team_rule *team, const char *key);

/* Its levels, without those that only warn. */
struct delegation_rule team_rule_in_force(const struct team_rule *team);

/* Loads the team's rule too. */
int decisions_load(struct study *study, struct error *err);

/* How many of the known choices the threshold would have made too. */
struct rate decisions_agreement(const struct decisions *decisions, int64_t threshold);

void study_count_call(struct study *study, const struct operation *call);
void study_tune(struct study *study, const struct threads *threads);

/* A team's rule, replayed. `warn` sends work to the cheap model, `critical` to any. */
const struct trial *study_try_rule(const struct study *study, const struct team_rule *team,
                                   enum child_model model);

/* "With subagents on the same model, delegating at 4,000 tokens of reading changes ..." */
const char *study_describe_choice(const struct study *study, enum child_model model);

void row_sample(struct row *row, const char *key, const char *title, struct sample *tokens);

/* The parts of the report. Each adds to section and metrics, and is silent without its facts. */
void add_replay(struct study *study);
void add_costs(struct study *study);
void add_decisions(struct study *study);
void add_compactions(const struct study *study);
void add_balances(const struct study *study);
void add_advice(struct study *study);

#endif
