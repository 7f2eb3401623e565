/* One project's delegation, and the parts of the report that are made from it. */
#ifndef ANALYZE_DELEGATION_STUDY_H
#define ANALYZE_DELEGATION_STUDY_H

#include "analyze/delegation/decisions.h"
#include "analyze/delegation/tuning.h"

/* What calls added to the context. */
struct measured_costs {
    struct sample by_kind[CALL_KIND_COUNT];
    struct sample by_key[COST_KEY_COUNT]; /* only the calls that each stands for */
    int64_t estimated;
};

struct study {
    struct analysis *analysis;
    struct history *history;
    const char *name;
    const struct project *project;
    struct team_rule team;
    const struct tuning *tuning; /* NULL without conversations */
    struct measured_costs costs;
    struct decisions decisions;

    struct section *section;
    json_t *metrics;
    const struct chart *cost_chart; /* may be NULL */
    const char *new_gate_settings;  /* the text of a file, or NULL */
};

/* The title, with the project's name if the report has several. */
const char *study_title(const struct study *study, const char *title);
struct finding *study_add_finding(const struct study *study, const char *rule, const char *key);

/* "+1.1%", "−4.6% (−6.6 to −2.4)" */
const char *change_phrase(struct arena *arena, double change);
const char *change_with_interval(struct arena *arena, struct change_in_cost change);

/* "at 4,000 tokens", "at 4 calls" or "never" */
const char *policy_phrase(struct arena *arena, const struct policy *policy);

/* "the same model", "claude-haiku-4-5 (20% of the price)" */
const char *child_model_phrase(struct arena *arena, const struct tuning *tuning,
                               enum child_model model);

/* The parts. Each adds to the section and the metrics, and is silent without its facts. */
void add_replay(struct study *study);
void add_replay_charts(struct study *study);
void add_replay_metrics(struct study *study);
void measure_costs(struct study *study);
void add_costs(struct study *study);
void add_decisions(struct study *study);
void add_proposal(struct study *study);
void add_compactions(struct study *study);
void add_balances(struct study *study);

#endif
