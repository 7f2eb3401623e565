/* The rule that a team has now: debrief.yml, over its gate's settings, over the defaults. */
#ifndef ANALYZE_DELEGATION_TEAM_RULE_H
#define ANALYZE_DELEGATION_TEAM_RULE_H

#include "analyze/analysis.h"
#include "analyze/policy/delegation.h"

struct team_rule {
    struct delegation_rule levels;
    bool has_thresholds;      /* `warn` and `critical` are in use */
    bool has_gate;            /* so are the cost table and the context levels */
    bool thresholds_only;     /* nothing but `warn` and `critical` delegates */
    int64_t window;           /* may be UNKNOWN */
    struct named_costs costs; /* those of cost_key first, in its order */
    const char *gate_file;    /* where the gate's settings were read, or NULL */
    const char *gate_path;    /* the same, to be opened */
    int64_t gate_line;
};

int team_rule_load(const struct analysis *analysis, const char *project, struct team_rule *team,
                   struct error *err);

/* UNKNOWN if the table has no such key. */
int64_t team_rule_cost(const struct team_rule *team, const char *key);

/* Its levels, without those that only warn. */
struct delegation_rule team_rule_in_force(const struct team_rule *team);

#endif
