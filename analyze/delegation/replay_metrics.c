/* The replay under `metrics`. */
#include "analyze/delegation/study.h"
#include "base/member.h"

static void add_trial(json_t *entry, const struct tuning *tuning, const struct trial *trial,
                      double child_price)
{
    member_set_integer(entry, "tokens", trial->policy.tokens);
    member_set_integer(entry, "calls", trial->policy.calls);
    member_set_integer(entry, "delegations", trial->scoring.delegations);
    member_set_integer(entry, "compactions", trial->scoring.compactions);
    member_set_real(entry, "mean_peak", trial->scoring.peak / (double)tuning->scoring);
    member_set_real(
        entry, "cost_against_never",
        outcome_cost(&trial->scoring, child_price) / tuning->never->scoring.parent_cost - 1);
}

static const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = { "too-little-data", "keep", "change" };

    return names[verdict];
}

static void add_recommendation(json_t *entry, const struct tuning *tuning, enum child_model model)
{
    const struct recommendation *advice = &tuning->for_model[model];
    json_t *candidates = member_add_array(entry, "candidates");

    member_set_text(entry, "verdict", verdict_name(advice->by_tokens.verdict));
    member_set_integer(entry, "tokens", advice->by_tokens.trial->policy.tokens);
    member_set_integer(entry, "calls", advice->by_calls.trial->policy.calls);
    member_set_real(entry, "cost_change", advice->by_tokens.change.estimate);
    member_set_real(entry, "cost_change_low", advice->by_tokens.change.interval.low);
    member_set_real(entry, "cost_change_high", advice->by_tokens.change.interval.high);
    member_set_text(entry, "calls_verdict", verdict_name(advice->by_calls.verdict));
    member_set_real(entry, "calls_cost_change", advice->by_calls.change.estimate);
    member_set_real(entry, "relative_price", advice->child_price);
    add_trial(member_add_object(entry, "current"), tuning, advice->current, advice->child_price);
    for (size_t i = 0; i < TOKEN_CANDIDATES; i++)
        add_trial(array_add_object(candidates), tuning, tuning->by_tokens[i], advice->child_price);
    for (size_t i = 0; i < CALL_CANDIDATES; i++)
        add_trial(array_add_object(candidates), tuning, tuning->by_calls[i], advice->child_price);
}

static void add_basis(json_t *entry, const struct tuning *tuning)
{
    member_set_integer(entry, "choosing", (int64_t)tuning->choosing);
    member_set_integer(entry, "scoring", (int64_t)tuning->scoring);
    member_set_real(entry, "answer_tokens", tuning->assumed.answer);
    member_set_real(entry, "prompt_tokens", tuning->assumed.prompt);
    member_set_real(entry, "start_up_tokens", tuning->assumed.start_up);
    member_set_real(entry, "never_cost", tuning->never->scoring.parent_cost);
    member_set_integer(entry, "recorded_compactions", tuning->fidelity.recorded_compactions);
    member_set_integer(entry, "replayed_compactions", tuning->fidelity.replayed_compactions);
    member_set_integer(entry, "exact_peaks", tuning->fidelity.exact_peaks);
    member_set_real(entry, "cost_error", tuning->fidelity.cost_error);
}

void add_replay_metrics(struct study *study)
{
    static const char *const keys[CHILD_MODEL_COUNT] = { "same_model", "cheap_model" };

    member_set_integer(study->metrics, "conversations",
                       (int64_t)study->project->conversations.count);
    for (enum child_model model = 0; model < CHILD_MODEL_COUNT; model++) {
        json_t *entry = member_add_object(study->metrics, keys[model]);

        member_set_text(entry, "verdict", verdict_name(VERDICT_TOO_LITTLE_DATA));
        member_set_integer(entry, "tokens", UNKNOWN);
        member_set_integer(entry, "calls", UNKNOWN);
        member_set_integer(entry, "cost_change", UNKNOWN);
        if (study->tuning)
            add_recommendation(entry, study->tuning, model);
    }
    if (study->tuning)
        add_basis(member_add_object(study->metrics, "replay"), study->tuning);
}
