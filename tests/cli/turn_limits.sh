# shellcheck shell=bash
# The turn-limits analyzer, on events.

# runs DAY COUNT TURNS LIMIT [OUTER_LIMIT [PATH]]: one attempt in March 2026. Its runs hit the
# limit if their turns reach it.
runs() {
    jq -nc --arg day "$1" --argjson count "$2" --argjson turns "$3" --argjson limit "$4" \
        --argjson outer "${5:-null}" --arg path "${6:-delegated}" '
        "\($path)-\($day)" as $id | "2026-03-\($day)T10:00Z" as $time
        | {type: "attempt", id: $id, time: $time, round_limit: $outer},
          (range($count) | {type: "run", id: "\($id)-\(.)", attempt: $id, time: $time, order: .,
              path: $path, turns: $turns, turn_limit: $limit, limit_hit: ($turns >= $limit)})' \
        >>events.jsonl
}

# "none" without a finding, so that a command that fails cannot pass for a quiet one.
diagnosis() {
    debrief ingest -q --strict events.jsonl || return
    findings 'map("\(.rule) \(.severity) \(.confidence) \(.status)") | join(", ")
        | if . == "" then "none" else . end'
}

group() {
    debrief analyze --json | jq -c ".metrics[\"turn-limits\"].groups[0] | $1"
}

test_a_drop_is_one_finding_with_its_counts_and_evidence() {
    runs 01 9 25 40 6
    runs 02 7 6 6 6
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
    same '[40,6,0,9,7,7,true,true]' "$(findings '.[0].data | [.old_limit, .new_limit,
        .hits_before, .runs_before, .hits_after, .runs_after, .conflated, .p < 0.01]')"
    same 'events.jsonl:12' "$(findings '.[0].evidence[0] | "\(.file):\(.line)"')"
    exits 1 debrief analyze --fail-on error
    holds "$OUT" "Set the limit back to 40"
}

test_a_restored_limit_resolves_the_same_finding() {
    local id
    runs 01 9 25 40 5
    runs 02 7 12 12 5
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
    same false "$(findings '.[0].data.conflated')"
    id=$(findings '.[0].id')
    runs 03 4 25 40 5
    same 'turn-limit-dropped error confirmed resolved' "$(diagnosis)"
    same "$id" "$(findings '.[0].id')"
    exits 0 debrief analyze --fail-on info
}

test_a_raise_that_is_still_hit_resolves_nothing() {
    runs 01 9 25 40
    runs 02 7 6 6
    runs 03 7 15 15
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
}

test_a_drop_that_does_no_harm_is_no_finding() {
    runs 01 20 12 100
    runs 02 20 12 30
    same none "$(diagnosis)"
}

test_too_few_runs_are_no_finding() {
    runs 01 3 25 40
    runs 02 3 6 6
    same none "$(diagnosis)"
}

test_paths_are_not_compared_with_each_other() {
    runs 01 9 25 40 5 delegated
    runs 02 9 8 8 5 direct
    diagnosis >"$OUT"
    lacks "$OUT" turn-limit-dropped
}

test_equal_limits_that_are_hit_are_conflated() {
    runs 01 10 5 5 5
    same 'turn-limit-conflated error confirmed open' "$(diagnosis)"
    runs 02 4 20 50 5
    same 'turn-limit-conflated error confirmed resolved' "$(diagnosis)"
}

test_few_hits_of_equal_limits_are_only_suspected() {
    runs 01 3 5 5 5
    same 'turn-limit-conflated warning suspected open' "$(diagnosis)"
}

test_limits_that_are_equal_by_chance_are_no_finding() {
    runs 01 30 12 30 30
    runs 02 3 30 30 30
    same none "$(diagnosis)"
}

test_a_run_that_was_cut_off_needed_more() {
    runs 01 6 10 20
    runs 02 4 20 20
    same none "$(diagnosis)"
    same '[10,4,10,null,null]' "$(group '[.runs, .hits, .p50, .p90, .recommended_limit]')"
}

test_hits_that_are_not_recorded_are_not_zero() {
    echo '{"type":"run","id":"a","path":"direct"}' >events.jsonl
    debrief run -q events.jsonl
    same '[1,null,null]' "$(group '[.runs, .hits, .p50]')"
    holds debrief-report/report.md "Hits are not recorded for direct"
}

test_a_finding_that_rests_on_mtimes_says_so() {
    runs 01 9 25 40
    runs 02 7 6 6
    jq -c 'del(.time, .order)' events.jsonl >undated.jsonl
    exits 0 debrief run undated.jsonl
    holds debrief-report/report.md "fell from 40 to 6"
    holds debrief-report/report.md "mtimes"
}
