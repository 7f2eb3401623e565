# shellcheck shell=bash
# `debrief check delegation`.

# answers CODE WORD ARGUMENT...
answers() {
    exits "$1" debrief check delegation "${@:3}"
    same "$2" "$(sed -n '1s/:.*//p' "$OUT")"
}

test_the_context_levels_count_the_call_to_come() {
    answers 0 ok multi_file_search --context 109999
    answers 0 recommended multi_file_search --context 110000
    answers 1 mandatory multi_file_search --context 140000
    holds "$OUT" '85% of an assumed window of 200,000'
    answers 0 ok multi_file_search --context 140000 --window 1000000
    [ ! -e .debrief ]
}

test_a_costly_call_is_delegated_at_any_context() {
    echo 'delegation: {warn: 70000, critical: 200000}' >debrief.yml
    answers 0 recommended pr_comments --context 0
    holds "$OUT" 'at any context'
}

test_the_thresholds_count_what_was_spent() {
    echo 'delegation: {warn: 4000, critical: 20000, costs: {lint: 1000}}' >debrief.yml
    answers 0 ok lint --spent 2999
    answers 0 recommended lint --spent 3000
    answers 1 mandatory lint --spent 19000
}

test_with_thresholds_only_a_full_context_delegates_nothing() {
    echo 'delegation: {thresholds_only: true}' >debrief.yml
    answers 0 ok test_failure_analysis --context 180000
}

test_the_config_beats_the_gates_settings() {
    echo '{"delegation": {"warn": 10000, "critical": 90000}}' >workflow-config.json
    debrief ingest -q workflow-config.json
    answers 0 recommended git_diff_large
    echo 'delegation: {warn: 40000}' >debrief.yml
    answers 0 ok git_diff_large
}

test_a_plain_kind_costs_what_it_was_seen_to() {
    answers 1 mandatory test
    jq -nc 'range(20) | {type: "operation", id: "o\(.)", kind: "test", tokens: 300}' | debrief ingest -q -
    answers 0 ok test
    same '["ok",300]' "$(debrief check delegation test --json | jq -c '.metrics.delegation | [.decision, .cost]')"
}

test_wrong_usage_is_explained() {
    exits 2 debrief check delegation raed
    holds "$ERR" "did you mean 'read'"
    exits 2 debrief check delegation
    exits 2 debrief check delegation read --context lots
    exits 2 debrief check limits read
    echo 'delegation: {context_warn: 0.7}' >debrief.yml
    exits 2 debrief check delegation read
    holds "$ERR" 'a percentage from 1 to 100'
}

test_a_project_can_be_named_before_anything_is_recorded() {
    answers 0 ok multi_file_search --project shop
}

test_calls_in_the_background_do_not_lower_the_usual_cost() {
    jq -nc 'range(20) | {type: "operation", id: "a\(.)", kind: "delegate", tokens: 3000},
        {type: "operation", id: "b\(.)", kind: "delegate", tokens: 10, background: true}' >events.jsonl
    debrief ingest -q events.jsonl
    answers 0 ok delegate
    holds "$OUT" 'about 3,000 tokens'
}

test_without_the_context_it_cannot_tell() {
    answers 0 ok multi_file_search
    holds "$OUT" 'cannot tell'
    answers 1 ok multi_file_search --strict
    answers 0 ok multi_file_search --strict --context 0
}
