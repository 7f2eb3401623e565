# shellcheck shell=bash
# The replay against the reference figures for 302 real conversations.

THREADS=$CORPUS/delegation/data/threads.jsonl.gz

# project NAME FILTER
project() {
    debrief analyze delegation --json | jq -cr ".metrics.delegation.projects[] | select(.project == \"$1\") | $2"
}

# near PERCENT FILTER: the fraction that the filter picks from A is within 0.1 point.
near() {
    same true "$(project A "100 * ($2) | if . - ($1) | fabs <= 0.1 then true else . end")"
}

test_the_verdicts_are_the_reference_ones() {
    local name
    debrief ingest -q "$THREADS"
    same '["keep",20000,12]' "$(project A '.same_model | [.verdict, .tokens, .calls]')"
    same '["change",4000,4]' "$(project A '.cheap_model | [.verdict, .tokens, .calls]')"
    for name in B C; do
        same '["too-little-data","too-little-data"]' "$(project $name '[.same_model.verdict, .cheap_model.verdict]')"
    done
}

test_the_costs_are_the_reference_ones() {
    debrief ingest -q "$THREADS"
    same '[163,110,1744,268,27779,94856258]' "$(project A '.replay | [.choosing, .scoring,
        .answer_tokens, .prompt_tokens, .start_up_tokens, (.never_cost | round)]')"
    near 1.1 .same_model.cost_change
    near 0.5 .same_model.calls_cost_change
    near -4.6 .cheap_model.cost_change
    near -5.1 .cheap_model.calls_cost_change
    near 13.1 '.same_model.candidates[] | select(.tokens == 4000).cost_against_never'
    near -0.8 '.cheap_model.candidates[] | select(.tokens == 50000).cost_against_never'
    same '[287,21]' "$(project A '.cheap_model.candidates[] | select(.tokens == 4000) | [.delegations, .compactions]')"
}

test_never_delegating_gives_the_record_back() {
    debrief ingest -q "$THREADS"
    same '[69,69,301]' "$(debrief analyze delegation --json | jq -c '.metrics.delegation.projects |
        map(.replay | [.recorded_compactions, .replayed_compactions, .exact_peaks]) | transpose | map(add)')"
}

# The reference gate keeps no running total, so the thresholds are put out of reach.
test_a_gate_on_its_defaults_delegates_too_eagerly() {
    debrief ingest -q "$THREADS"
    echo 'delegation: {context_warn: 70, warn: 9000000, critical: 9000000}' >debrief.yml
    near 30.1 .same_model.current.cost_against_never
    near 0.6 .cheap_model.current.cost_against_never
    same 'delegation-rule-change warning' "$(findings '.[0] | "\(.rule) \(.severity)"')"
    echo 'delegation: {context_warn: 85, warn: 9000000, critical: 9000000}' >debrief.yml
    near 21.0 .same_model.current.cost_against_never
}
