# shellcheck shell=bash
# What OpenCode printed against a stand-in model server.

scripted_ending() {
    debrief ingest --quiet "$CORPUS/agents/data/scripted/opencode-$1.jsonl"
    rows 'SELECT outcome, cause, hit_basis, (SELECT sum(warnings) FROM files) FROM run'
}

test_a_refused_key_is_the_cause() {
    same 'error|auth|inferred|0' "$(scripted_ending auth)"
    same 1 "$(rows 'SELECT failed FROM operation')"
}

test_the_step_limit_is_inferred() {
    echo '{"agent": {"build": {"steps": 3}}}' >opencode.json
    same 'max_turns|turn_limit|inferred|0' "$(scripted_ending limit)"
}

test_a_loop_that_ends_is_no_failure() {
    same 'success||inferred|0' "$(scripted_ending loop)"
}
