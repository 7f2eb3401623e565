#include "analyze/delegation/proposal.h"

#include <math.h>

#include "base/document.h"
#include "base/input.h"
#include "base/member.h"

enum {
    COST_ROUNDING = 100,
    FAR_OFF_FACTOR = 3
};

/* A key stands for large cases, so it gets their 90th percentile. */
static const double share_within_cost = 0.9;

static bool is_changed(const struct tuning *tuning, enum child_model model)
{
    return tuning && tuning->for_model[model].by_tokens.verdict == VERDICT_CHANGE;
}

/* A gate has no value for never, so it gets its default, which seldom fires. */
static int64_t threshold_for(const struct tuning *tuning, enum child_model model, int64_t current,
                             int64_t usual)
{
    if (!is_changed(tuning, model))
        return current;
    return known_or(tuning->for_model[model].by_tokens.trial->policy.tokens,
                    larger(current, usual));
}

static enum proposal_reason set_thresholds(const struct study *study, struct team_rule *rule)
{
    const struct tuning *tuning = study->tuning;
    const struct decisions *decisions = &study->decisions;
    struct delegation_rule *levels = &rule->levels;

    if (is_changed(tuning, SAME_MODEL) || is_changed(tuning, CHEAP_MODEL)) {
        levels->critical =
            threshold_for(tuning, SAME_MODEL, levels->critical, default_delegation_rule.critical);
        levels->warn =
            threshold_for(tuning, CHEAP_MODEL, levels->warn, default_delegation_rule.warn);
        levels->warn = smaller_known(levels->warn, levels->critical);
        rule->has_thresholds = rule->thresholds_only = true;
        return BY_REPLAY;
    }
    /* What delegating costs outranks what people are used to. */
    if ((!tuning || tuning->scoring < LEAST_CONVERSATIONS_TO_SCORE) &&
        decisions->p < FINDING_ALPHA) {
        levels->warn = decisions->best_warn;
        levels->critical =
            larger(known_or(decisions->best_critical, levels->critical), levels->warn);
        return BY_CHOICES;
    }
    return NO_REASON;
}

/* NULL with too few. */
static struct sample *cases_of(struct study *study, size_t place)
{
    struct sample *cases = place < COST_KEY_COUNT ? &study->costs.by_key[place] : NULL;

    if (!cases || cases->count < LEAST_CALLS_TO_TRUST)
        cases = decisions_costs(&study->decisions, study->team.costs.items[place].key);
    return cases && cases->count >= LEAST_CALLS_TO_TRUST ? cases : NULL;
}

/* UNKNOWN without cases. */
static int64_t tuned_cost(struct sample *cases)
{
    if (!cases)
        return UNKNOWN;
    const int64_t high = larger(sample_quantile(cases, share_within_cost), 1);

    return (high + COST_ROUNDING - 1) / COST_ROUNDING * COST_ROUNDING;
}

/* A binomial test, in either direction, that the percentile lies beyond the factor. */
static double far_off_p(const struct sample *cases, int64_t guess)
{
    struct rate far_below = { 0, (int64_t)cases->count };
    struct rate far_above = far_below;

    for (size_t i = 0; i < cases->count; i++) {
        far_below.hits += guess / FAR_OFF_FACTOR >= cases->items[i];
        far_above.hits += cases->items[i] / FAR_OFF_FACTOR >= guess;
    }
    return fmin(rate_above_p(far_below, share_within_cost),
                rate_above_p(far_above, 1 - share_within_cost));
}

struct proposal proposal_make(struct study *study)
{
    struct arena *arena = study->analysis->arena;
    struct proposal proposal = { .rule = study->team, .costs_p = 1 };

    proposal.reason = set_thresholds(study, &proposal.rule);
    proposal.rule.costs = (struct named_costs){ 0 };
    for (size_t i = 0; i < study->team.costs.count; i++) {
        const struct named_cost *guess = &study->team.costs.items[i];
        struct sample *cases = cases_of(study, i);
        const int64_t tuned = tuned_cost(cases);

        *ARRAY_PUSH(arena, &proposal.rule.costs) =
            (struct named_cost){ guess->key, known_or(tuned, guess->tokens) };
        if (!is_known(tuned))
            continue;
        const bool is_far_off =
            guess->tokens / FAR_OFF_FACTOR >= tuned || tuned / FAR_OFF_FACTOR >= guess->tokens;

        *ARRAY_PUSH(arena, &proposal.tuned_costs) = i;
        if (is_far_off)
            proposal.costs_p = fmin(proposal.costs_p, far_off_p(cases, guess->tokens));
        if (is_far_off && study->team.has_gate && proposal.reason == NO_REASON)
            proposal.reason = BY_COSTS;
    }
    if (proposal.tuned_costs.count > 0)
        proposal.costs_p = fmin(proposal.costs_p * (double)proposal.tuned_costs.count, 1);
    return proposal;
}

static json_t *object_at(json_t *parent, const char *key)
{
    json_t *object = json_object_get(parent, key);

    return json_is_object(object) ? object : member_add_object(parent, key);
}

static const char *write_into(struct arena *arena, json_t *settings,
                              const struct proposal *proposal)
{
    const struct team_rule *rule = &proposal->rule;
    json_t *delegation = object_at(settings, "delegation");

    member_set_integer(delegation, "warn", rule->levels.warn);
    member_set_integer(delegation, "critical", rule->levels.critical);
    if (rule->thresholds_only)
        member_set_flag(delegation, "thresholds_only", true);
    for (size_t i = 0; i < proposal->tuned_costs.count; i++) {
        const struct named_cost *cost = &rule->costs.items[proposal->tuned_costs.items[i]];

        member_set_integer(object_at(delegation, "costs"), cost->key, cost->tokens);
    }
    char *dumped = json_dumps(settings, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    const char *text = arena_strdup(arena, dumped);

    free(dumped);
    return text;
}

const char *proposal_snippet(struct arena *arena, const struct proposal *proposal)
{
    json_t *settings = json_object();
    const char *text = write_into(arena, settings, proposal);

    json_decref(settings);
    return text;
}

/* NULL unless the file is there and holds the gate's settings: an event may name any source. */
static json_t *read_settings(const char *path)
{
    struct error ignored = { 0 };
    struct document document = { 0 };
    struct input *input = NULL;
    const char *text = NULL;
    size_t length = 0;
    const bool is_read = path && input_open_regular(&input, path, &ignored) == 0 &&
                         input_rest(input, &text, &length, &ignored) == 0 &&
                         document_from_json(&document, text, length, &ignored) == 0;
    const bool is_gates = is_read && (member(document.root, "delegation.warn") ||
                                      member(document.root, "delegation.critical"));
    json_t *settings = is_gates ? json_incref(document.root) : NULL;

    document_free(&document);
    input_close(input);
    return settings;
}

const char *proposal_file(const struct study *study, const struct proposal *proposal)
{
    struct arena *arena = study->analysis->arena;
    json_t *own = read_settings(study->team.gate_path);
    json_t *settings = own ? own : json_object();
    const char *text = write_into(arena, settings, proposal);

    json_decref(settings);
    return arena_printf(arena, "%s\n", text);
}
