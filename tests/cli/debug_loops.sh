# shellcheck shell=bash
# The debug-loops analyzer, on invented events.

at() {
    printf '2026-03-09T%02d:%02d:00Z' $((10 + $1 / 60)) $(($1 % 60))
}

# attempt MINUTE TEST STATUS [SIGNATURE [MEMBERS]]
attempt() {
    echo "{\"type\":\"debug_attempt\",\"id\":\"$1$2${5:+x}\",\"time\":\"$(at "$1")\",\"test\":\"$2\",\
\"status\":\"$3\",\"error_signature\":\"${4:-E}\"${5:+,$5}}"
}

# failures TEST MINUTE...
failures() {
    local minute
    for minute in "${@:2}"; do
        attempt "$minute" "$1" failed
    done
}

# run MINUTE COMMIT STATUS [SIGNATURE]
run() {
    echo "{\"type\":\"test_run\",\"id\":\"r$1\",\"time\":\"$(at "$1")\",\"commit\":\"$2\",\"tests\":[\
{\"id\":\"t.test_a::test_b\",\"status\":\"$3\",\"error_signature\":\"${4:-E}\"},\
{\"id\":\"t.test_a::test_c\",\"status\":\"$3\"},{\"id\":\"fine\",\"status\":\"passed\"}]}"
}

metrics() {
    debrief analyze --json "${@:2}" | jq -c ".metrics[\"debug-loops\"] | $1"
}

loop_findings() {
    findings "map(select(.rule == \"debug-loop\")) | $1"
}

test_a_loop_is_open_until_its_test_passes() {
    { failures a 0 2 4 6 8 && attempt 9 b passed; } >e.jsonl
    debrief ingest --quiet e.jsonl
    same 'Debugging got stuck when a failed 5 times running in 8 min' "$(loop_findings '.[].title')"
    exits 1 debrief analyze --fail-on warning
    attempt 25 a passed >>e.jsonl
    debrief ingest --quiet e.jsonl
    exits 0 debrief analyze --fail-on warning
    same '[1,1,1500000,null]' "$(metrics '[.loops, .passed, .lost_ms, .lost_tokens]')"
    same '17 min in 1 loop' "$(debrief analyze --json | jq -r .metrics.targets.rescue.measured)"
}

test_ordinary_debugging_is_no_loop() {
    { failures a 0 1 2 3 && attempt 4 a passed && failures a 5 6 && failures b 7 20 33 46 59 72; } >e.jsonl
    debrief ingest --quiet e.jsonl
    same '0 0' "$(metrics .loops) $(loop_findings length)"
    printf 'debug_loops:\n  failures: 4\n' >debrief.yml
    same 1 "$(metrics .loops)"
}

test_thresholds_are_replayed() {
    { failures a 0 1 2 && attempt 3 a passed && failures b 60 62 64 66 68 75 85 && attempt 100 b passed; } >e.jsonl
    debrief ingest --quiet e.jsonl
    same '[[3,2,1,26],[5,1,0,22],[7,1,0,5]]' \
        "$(metrics '.thresholds | map([.failures, .interrupted, .needless, .saved_ms / 60000])')"
}

test_many_loops_are_one_finding() {
    local i
    for i in {0..29}; do
        failures "t$i" $((i * 5)) $((i * 5 + 1)) $((i * 5 + 2)) $((i * 5 + 3)) $((i * 5 + 4))
    done >e.jsonl
    debrief ingest --quiet e.jsonl
    same '[30,20] 1' "$(metrics '[.loops, (.longest | length)]') $(loop_findings length)"
    same null "$(metrics .loops --since 2026-03-10)"
}

test_test_runs_show_a_cycle() {
    { run 0 c1 failed A && run 2 c1 failed B && run 4 c1 failed A && run 6 c2 passed; } >e.jsonl
    debrief ingest --quiet e.jsonl
    same '[["t.test_a::test_b","A, B, A",true]]' "$(metrics '.longest | map([.test, .errors, .passed])')"
}

test_a_test_that_is_broken_on_every_push_is_no_loop() {
    local i
    for i in {1..9}; do
        run "$i" "c$i" failed
    done >e.jsonl
    debrief ingest --quiet e.jsonl
    same 0 "$(loop_findings length)"
}

test_a_test_that_fails_for_hours_in_runs_for_no_task_is_no_loop() {
    local i
    for i in {0..150..5}; do
        run "$i" c1 failed
    done >e.jsonl
    debrief ingest --quiet e.jsonl
    same 0 "$(loop_findings length)"
}

test_jobs_of_one_build_are_no_loop() {
    local i
    for i in {1..9}; do
        run "$i" c1 failed | sed "s/10:0$i:00/10:00:0$i/"
    done >e.jsonl
    debrief ingest --quiet e.jsonl
    same 0 "$(loop_findings length)"
}

test_three_sources_make_one_loop_with_the_tokens_of_its_thread() {
    local i
    for i in 1 2 3 4 5; do
        run "$i" c1 failed
        failures t/test_a.py "$i"
        attempt "$i" t/test_a.py::test_b failed E "\"thread\":\"s\",\"operation\":\"o$i\""
    done >e.jsonl
    for i in {0..9}; do
        echo "{\"type\":\"request\",\"id\":\"q$i\",\"thread\":\"s\",\"time\":\"$(at "$i")\",\"input_tokens\":900,\"output_tokens\":100}"
    done >>e.jsonl
    debrief ingest --quiet e.jsonl
    same '[1,240000,4000,"transcripts"]' "$(metrics '[.loops, .lost_ms, .lost_tokens, .longest[0].source]')"
}

test_a_retrospective_speaks_only_of_its_own_loops() {
    local i
    {
        echo "{\"type\":\"epic\",\"id\":\"1\",\"time\":\"$(at 0)\",\"status\":\"done\"}"
        echo "{\"type\":\"task\",\"id\":\"1-1\",\"epic\":\"1\",\"time\":\"$(at 0)\",\"status\":\"done\"}"
        for i in 1 2 3 4 5; do
            attempt "$i" ours failed E '"task":"1-1"'
            attempt "$i" theirs failed E '"task":"2-1"'
        done
    } >e.jsonl
    debrief ingest --quiet e.jsonl
    debrief retro 1 --json >retro.json
    same '[["ours",1]]' "$(jq -c '.findings | map(select(.rule == "debug-loop") | [.subject, .data.loops])' retro.json)"
}

test_the_window_includes_its_last_minute() {
    { failures in 0 5 10 20 30 && failures out 100 105 110 120 131; } >e.jsonl
    debrief ingest --quiet e.jsonl
    same '["in"]' "$(metrics '.longest | map(.test)')"
}
