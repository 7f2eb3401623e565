# shellcheck shell=bash
# The scorecard of the workflow's targets.

target() {
    debrief analyze --json | jq -r ".metrics.targets.$1 | \"\(.measured): \(.met)\""
}

test_the_median_of_targeted_runs_is_held_against_the_target() {
    local seconds
    for seconds in 10 40 50; do
        echo '{"type":"test_run","id":"r'$seconds'","scope":"targeted","tests":[{"id":"a","status":"passed","duration_ms":'$seconds'000}]}'
    done | debrief ingest -q -
    same "a median of 40 s in 3 targeted runs: false" "$(target test_time)"
    echo 'targets: {test_seconds: 45}' >debrief.yml
    same "a median of 40 s in 3 targeted runs: true" "$(target test_time)"
}

test_test_output_and_saved_context_come_from_conversations() {
    debrief ingest -q - <<'END'
{"type":"thread","id":"main","origin":"interactive"}
{"type":"thread","id":"child","origin":"subagent","parent":"main"}
{"type":"request","id":"m1","thread":"main","seq":1,"input_tokens":10000,"output_tokens":0}
{"type":"request","id":"m2","thread":"main","seq":2,"input_tokens":13000,"output_tokens":0}
{"type":"request","id":"c1","thread":"child","seq":1,"input_tokens":5000,"output_tokens":0}
{"type":"request","id":"c2","thread":"child","seq":2,"input_tokens":15000,"output_tokens":0}
{"type":"operation","id":"o1","thread":"main","request":"m1","kind":"delegate","child":"child","prompt_tokens":1000,"tokens":2000}
{"type":"operation","id":"o2","thread":"child","request":"c1","kind":"test","tokens":10000}
END
    same "a median of 70% in 1 delegation: true" "$(target context_saved)"
    same "a median of 10k in 1 test command: false" "$(target test_tokens)"
}

test_a_target_without_data_is_not_scored() {
    echo '{"type":"test_run","id":"r","scope":"targeted","tests":[{"id":"a","status":"passed"}]}' | debrief ingest -q -
    same null "$(debrief analyze --json | jq .metrics.targets)"
}
