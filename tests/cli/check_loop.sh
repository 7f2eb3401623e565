# shellcheck shell=bash
# `debrief check loop`, on an invented gate state and transcript.

# state STATUS:SIGNATURE...: an attempt every minute from 10:00.
state() {
    mkdir -p .claude
    jq -n '{step: "test", ci_passed: false, zen_review: {}, debug_rescue: {attempt_history:
        [$ARGS.positional | to_entries[] | {timestamp: "2026-03-09T10:0\(.key):00+00:00",
        test_file: "t/test_cart.py", status: (.value | split(":")[0]),
        error_signature: (.value | split(":")[1])}]}}' --args "$@" >.claude/workflow-state.json
}

check() {
    debrief check loop --now "2026-03-09T$1:00Z" "${@:2}"
}

test_a_stuck_loop_gives_a_brief() {
    commit_at 2026-03-09T09:00:00Z 'Start'
    commit_at 2026-03-09T09:30:00Z 'Round the total'
    state failed:e1 failed:e1 failed:e1 failed:e1 failed:e1
    exits 1 check 10:10
    holds "$OUT" 'stuck: t/test_cart.py failed 5 times running in 4 min'
    holds "$OUT" '5. 2026-03-09 10:04 UTC  e1'
    holds "$OUT" 'Round the total'
    holds "$OUT" 'read-only'
    holds "$OUT" "a person's approval"
    exits 1 check 10:10 --json
    same '[true,5,true]' "$(jq -c '.metrics["debug-loops"] |
        [.stuck, (.attempts | length), (.brief | contains("Round the total"))]' "$OUT")"
    [ ! -e .debrief ] || fail 'the check made a database'
}

test_it_judges_the_present() {
    git init -q
    state failed:e1 failed:e1 failed:e1 failed:e1 failed:e1 passed:
    exits 0 check 10:03
    holds "$OUT" 'has failed 4 times running'
    exits 1 check 10:04
    exits 0 check 10:05
    holds "$OUT" 'the last attempt passed'
    state failed:e1 failed:e2 failed:e1
    exits 1 check 10:05
    holds "$OUT" 'A, B, A'
    exits 0 check 11:00
}

test_nothing_recorded_is_said() {
    git init -q
    exits 0 debrief check loop
    holds "$OUT" 'no attempt at a failing test is recorded'
    holds "$OUT" 'cannot tell'
    exits 1 debrief check loop --strict
    exits 3 debrief check loop missing.jsonl
}

test_a_transcript_is_judged_alone() {
    jq -nc 'range(5) | tostring as $i | {sessionId: "s", cwd: "/srv/shop", timestamp: "2026-03-09T10:0\($i):00Z"} +
        ({type: "assistant", uuid: "a\($i)", message: {id: "m\($i)", model: "m", usage: {input_tokens: 9, output_tokens: 1},
            content: [{type: "tool_use", id: "c\($i)", name: "Bash", input: {command: "go test ./... | tail"}}]}},
        {type: "user", uuid: "u\($i)", message: {content: [{type: "tool_result", tool_use_id: "c\($i)",
            content: "--- FAIL: TestCart (0.00s)\n    cart_test.go:9: SECRET\nFAIL"}]}})' >t.jsonl
    exits 1 check 10:05 t.jsonl
    holds "$OUT" 'TestCart failed 5 times'
    lacks "$OUT" SECRET
}

# failing_runs OUTPUT...: a transcript with a test command every minute from 10:00.
failing_runs() {
    jq -nc '$ARGS.positional | to_entries[] | .key as $i | .value as $output |
        {sessionId: "s", cwd: "/srv/shop", timestamp: "2026-03-09T10:0\($i):00Z"} +
        ({type: "assistant", message: {id: "m\($i)", model: "m", usage: {input_tokens: 9, output_tokens: 1},
            content: [{type: "tool_use", id: "c\($i)", name: "Bash", input: {command: "npm test | tail"}}]}},
        {type: "user", message: {content: [{type: "tool_result", tool_use_id: "c\($i)", content: $output}]}})' \
        --args "$@" >t.jsonl
}

test_progress_is_no_loop() {
    failing_runs $'1 failed\n  [webkit] › a.spec.ts:'{1,2,3,4,5}':3 › adds'
    exits 1 check 10:10 t.jsonl
    failing_runs $'1 failed\n  [webkit] › a.spec.ts:7:3 › '{adds,adds,adds,pays,pays}
    exits 0 check 10:10 t.jsonl
    failing_runs {9,2,9,2,9}$' passing\n1 failing'
    exits 1 check 10:10 t.jsonl
    failing_runs {2,2,2,9,9}$' passing\n1 failing'
    exits 0 check 10:10 t.jsonl
    holds "$OUT" 'has failed 2 times running'
}

test_a_test_run_alone_makes_no_cycle() {
    local heading=$'1) a.spec.ts:7:3 › adds\n'
    failing_runs "$heading"{Key,Type,Key}$'Error: no\n1 failed\n4 passed'
    exits 1 check 10:10 t.jsonl
    local among=$'KeyError\n1 failed\n4 passed'
    failing_runs "$heading$among" "$heading"$'TypeError\n1 failed' "$heading$among"
    exits 0 check 10:10 t.jsonl
}
