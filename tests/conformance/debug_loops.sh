# shellcheck shell=bash
# The stuck-loop rule on the gate's state files and on real transcripts.

loops_in() {
    rm -rf .debrief
    debrief ingest --quiet "$CORPUS/$1"
    debrief analyze --json | jq -c '.metrics["debug-loops"] | [.loops, .cycles, .passed]'
}

# The gate's built rules (stuck_built_rule) call all of these stuck: they ignore a later pass, count
# passing attempts, and stop at 3 failures.
test_only_the_state_with_an_open_cycle_is_stuck() {
    local file last expected
    while read -r file; do
        last=$(jq -r '.debug_rescue.attempt_history[-1].timestamp[:19]' "$CORPUS/gate/$file")
        expected=$([[ $file == */01-debug-loop/* ]] && echo 1 || echo 0)
        exits "$expected" debrief check loop --now "${last}.999Z" "$CORPUS/gate/$file"
    done < <(awk -F '\t' '$2 == "stuck_built_rule" && $3 ~ /^rule/ { print $1 }' "$CORPUS/gate/expected.tsv")
    [ -n "$last" ]
}

test_a_pass_resolves_the_cycle_and_snapshots_count_it_once() {
    same '[1,1,0]' "$(loops_in gate/data/gen-b/01-debug-loop)"
    same '[1,1,1]' "$(loops_in gate/data/gen-b/02-ready)"
    same '[1,1,1]' "$(loops_in gate/data/gen-b)"
}

test_a_threshold_of_three_agrees_with_the_gates_first_rule() {
    printf 'debug_loops:\n  failures: 3\n' >debrief.yml
    same '[1,0,0]' "$(loops_in gate/data/gen-c/05-pr-reviewed)"
}

test_the_real_transcripts_have_attempts_but_no_loop() {
    same '[0,0,0]' "$(loops_in transcripts/data)"
    same 0 "$(rows "SELECT count(*) FROM debug_attempt AS a LEFT JOIN operation AS o
        ON o.id = a.operation AND o.project = a.project WHERE o.kind IS NOT 'test'")"
    same 2 "$(rows "SELECT count(*) FROM debug_attempt WHERE status = 'failed' AND test LIKE '%.py::%'")"
    echo "# attempts: $(rows 'SELECT status, count(*) FROM debug_attempt GROUP BY status' | paste -sd ' ')"
}
