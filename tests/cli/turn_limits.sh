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

diagnosis() {
    debrief ingest -q --strict events.jsonl || return
    findings_in_line 'map("\(.rule) \(.severity) \(.confidence) \(.status)")'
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
    for day in 01 02 03; do
        runs "$day" 10 12 30 30
        runs "1${day#0}" 1 30 30 30
    done
    sed -i 's/"time":"2026-03-1/"time":"2026-03-0/' events.jsonl
    same none "$(diagnosis)"
}

test_a_run_that_was_cut_off_needed_more() {
    runs 01 6 10 20
    runs 02 4 20 20
    same 'turn-limit-too-low info confirmed open' "$(diagnosis)"
    same '[10,4,10,null,null]' "$(group '[.runs, .hits, .p50, .p90, .recommended_limit]')"
}

test_hits_that_are_not_recorded_are_not_zero() {
    echo '{"type":"run","id":"a","path":"direct"}' >events.jsonl
    debrief run -q events.jsonl
    same '[1,null,null]' "$(group '[.runs, .hits, .p50]')"
    holds debrief-report/report.md "The limit is not recorded for direct"
}

test_a_finding_that_rests_on_mtimes_says_so() {
    runs 01 9 25 40
    runs 02 7 6 6
    jq -c 'del(.time, .order)' events.jsonl >undated.jsonl
    exits 0 debrief run undated.jsonl
    holds debrief-report/report.md "fell from 40 to 6"
    holds debrief-report/report.md "mtimes"
}

# add DAY JQ_OBJECT NEEDS...: a run for each need, an hour apart, with $turns cut at .turn_limit.
add() {
    printf '%s\n' "${@:3}" | jq -sc --arg day "$1" "to_entries[] | .key as \$hour | .value as \$needs
        | ($2) | ([\$needs, .allowed // .turn_limit // 999] | min) as \$turns | del(.allowed)
        | {type: \"run\", id: \"\\(.role)-\\(.path)-\\(\$day)-\\(\$hour)\", turns: \$turns,
           time: \"2026-03-\\(\$day)T\\(\$hour):00Z\",
           outcome: (if \$turns < \$needs then \"max_turns\" else \"success\" end)} + ." >>events.jsonl
}

USUAL=(22 31 18 27 35 24 29 20 33 26 23 30)
DOUBLED=(55 48 66 51 59 44 70 53 62 57 49 60)

test_a_limit_that_fell_by_half_is_a_drop() {
    add 01 '{turn_limit: 50}' "${USUAL[@]}"
    add 02 '{turn_limit: 25}' "${USUAL[@]}"
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
}

test_a_limit_that_only_stopped_runs_record_is_inferred() {
    add 01 '{}' "${USUAL[@]}"
    add 02 '{allowed: 21}' "${USUAL[@]}"
    jq -c 'if .outcome == "max_turns" then .turn_limit = 21 else . end' events.jsonl >all.jsonl
    mv all.jsonl events.jsonl
    same 'turn-limit-dropped error suspected open' "$(diagnosis)"
    same '[null,21,10,12]' "$(findings '.[0].data | [.old_limit, .new_limit, .hits_after, .runs_after]')"
}

test_a_sibling_path_that_keeps_the_low_limit_is_an_incomplete_fix() {
    for path in direct delegated; do
        add 01 "{path: \"$path\", turn_limit: 50}" "${USUAL[@]}"
        add 02 "{path: \"$path\", turn_limit: 15}" "${USUAL[@]}"
    done
    add 03 '{path: "delegated", turn_limit: 50}' "${USUAL[@]}"
    add 04 '{path: "direct", turn_limit: 15}' "${USUAL[@]}"
    same 'turn-limit-incomplete-fix error confirmed open, turn-limit-dropped error confirmed resolved' "$(diagnosis)"
    same 'direct delegated' "$(findings 'map(.subject) | join(" ")')"
    add 05 '{path: "direct", turn_limit: 50}' "${USUAL[@]}"
    debrief ingest -q events.jsonl
    same resolved "$(findings 'map(.status) | unique | join(" ")')"
}

test_a_reviewer_may_have_a_lower_limit() {
    add 01 '{role: "implementer", path: "delegated", turn_limit: 50}' "${USUAL[@]}"
    add 02 '{role: "implementer", path: "delegated", turn_limit: 15}' "${USUAL[@]}"
    add 03 '{role: "implementer", path: "delegated", turn_limit: 50}' "${USUAL[@]}"
    add 04 '{role: "reviewer", path: "direct", turn_limit: 15}' 5 9 7 16 6 8 11 4 9 7
    same 'turn-limit-dropped error confirmed resolved' "$(diagnosis)"
}

test_hits_that_rise_under_one_limit_are_found_and_can_end() {
    add 01 '{turn_limit: 40, model: "old"}' "${USUAL[@]}" "${USUAL[@]}"
    add 02 '{turn_limit: 40, model: "new"}' "${DOUBLED[@]}"
    same 'turn-limit-hits-rose warning confirmed open' "$(diagnosis)"
    same '["hits",0,24,12,12,"2026-03-02T00:00:00Z"]' \
        "$(findings '.[0].data | [.measure, .hits_before, .runs_before, .hits_after, .runs_after, .began]')"
    same 'The model changed then, from old to new.' "$(findings '.[0].cause')"
    add 03 '{turn_limit: 40, model: "old"}' "${USUAL[@]}" "${USUAL[@]}"
    same 'turn-limit-hits-rose warning confirmed resolved' "$(diagnosis)"
}

test_turns_that_double_are_found_before_they_hit() {
    add 01 '{turn_limit: 200}' "${USUAL[@]}" "${USUAL[@]}"
    add 02 '{turn_limit: 200}' "${DOUBLED[@]}"
    same 'turn-limit-hits-rose warning confirmed open' "$(diagnosis)"
    same '["turns",26,55]' "$(findings '.[0].data | [.measure, .median_before, .median_after]')"
}

test_turns_that_fall_are_no_finding() {
    add 01 '{turn_limit: 200}' "${DOUBLED[@]}"
    add 02 '{turn_limit: 200}' "${USUAL[@]}" "${USUAL[@]}"
    same none "$(diagnosis)"
}

test_a_limit_that_the_work_has_outgrown_is_too_low() {
    for day in 01 02 03 04; do add "$day" '{turn_limit: 28}' "${USUAL[@]}"; done
    same 'turn-limit-too-low warning confirmed open' "$(diagnosis)"
    same '[null,"not-reached"]' "$(group '[.recommended_limit, .recommendation]')"
}

test_occasional_hits_are_ordinary() {
    for day in 01 02 03 04; do add "$day" '{turn_limit: 34}' "${USUAL[@]}"; done
    same none "$(diagnosis)"
}

test_only_an_exact_count_shows_a_limit_that_is_not_enforced() {
    add 01 '{turn_limit: 25, allowed: 99, turns_basis: "upper_bound"}' "${USUAL[@]}"
    same none "$(diagnosis)"
    rm -r events.jsonl .debrief
    add 01 '{turn_limit: 25, allowed: 99}' "${USUAL[@]}"
    same 'turn-limit-not-enforced warning confirmed open' "$(diagnosis)"
    same '[7,35]' "$(findings '.[0].data | [.runs_over, .most_turns]')"
}

# set_limit TIME LIMIT
set_limit() {
    mkdir -p .github/workflows
    echo "claude_args: --max-turns $2" >.github/workflows/agent.yml
    commit_at "$1" "Set it to $2"
}

test_the_only_configured_limit_is_joined_to_runs_by_time() {
    set_limit 2026-02-01T00:00:00Z 50
    set_limit 2026-03-01T20:00:00Z 15
    add 01 '{allowed: 50}' "${USUAL[@]}"
    add 02 '{allowed: 15}' "${USUAL[@]}"
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
    same '[".github/workflows/agent.yml",1,15,[[50,15],[null,50]],["all runs"]]' \
        "$(debrief analyze --json | jq -c '.metrics["turn-limits"].settings[0]
            | [.file, .line, .value, (.changes | map([.old, .new])), .governs]')"
}

test_of_two_configured_limits_only_the_config_can_choose() {
    echo 'MAX_TURNS = 12' >other.py
    set_limit 2026-02-01T00:00:00Z 50
    add 01 '{}' "${USUAL[@]}"
    same none "$(diagnosis)"
    same null "$(group .limit)"
    echo 'turn_limits: {settings: [{file: other.py}]}' >debrief.yml
    same 'turn-limit-not-enforced warning suspected open' "$(diagnosis)"
}

test_a_setting_that_was_lowered_is_too_low_before_any_run_has_it() {
    set_limit 2026-02-01T00:00:00Z 50
    add 01 '{turn_limit: 50}' "${USUAL[@]}"
    set_limit 2026-03-05T00:00:00Z 15
    same 'turn-limit-too-low error confirmed open' "$(diagnosis)"
}

test_a_limit_of_zero_is_off_until_a_commit_sets_one() {
    set_limit 2026-02-01T00:00:00Z 0
    add 01 '{}' "${USUAL[@]}"
    set_limit 2026-03-01T20:00:00Z 40
    same none "$(diagnosis)"
    set_limit 2026-03-01T21:00:00Z 15
    add 02 '{allowed: 15}' "${USUAL[@]}"
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
    same '[null,15]' "$(findings '.[0].data | [.old_limit, .new_limit]')"
}

test_the_title_names_the_role_where_a_path_has_several() {
    add 01 '{role: "coder", path: "ci", turn_limit: 50}' "${USUAL[@]}"
    add 02 '{role: "coder", path: "ci", turn_limit: 15}' "${USUAL[@]}"
    add 02 '{role: "reviewer", path: "ci", turn_limit: 15}' 4 5 6
    debrief ingest -q --strict events.jsonl
    same 'The turn limit for coder runs on the ci path fell from 50 to 15' "$(findings '.[0].title')"
}

test_failures_of_unknown_cause_do_not_read_as_no_hits() {
    add 01 '{turns: null}' 20 21 22
    add 02 '{turns: null, outcome: "error"}' 20 21 22
    debrief run -q events.jsonl
    holds debrief-report/report.md 'not recorded |'
}

rise_id() {
    debrief ingest -q --strict events.jsonl || return
    findings '.[] | select(.rule == "turn-limit-hits-rose") | .id'
}

test_a_clear_rise_fails_a_build_and_an_uncertain_one_does_not() {
    add 01 '{turn_limit: 200}' "${USUAL[@]}"
    add 02 '{turn_limit: 200}' "${DOUBLED[@]:0:5}"
    same 'turn-limit-hits-rose warning confirmed open' "$(diagnosis)"
    exits 0 debrief analyze --fail-on info
    add 03 '{turn_limit: 200}' "${DOUBLED[@]}"
    same 'turn-limit-hits-rose warning confirmed open' "$(diagnosis)"
    exits 1 debrief analyze --fail-on warning
    same 0.0001 "$(findings '.[0].data.p')"
}

test_a_rise_keeps_its_id_when_its_start_moves() {
    add 01 '{turn_limit: 200}' "${USUAL[@]}" "${USUAL[@]}"
    add 03 '{turn_limit: 200}' "${DOUBLED[@]}"
    local id
    id=$(rise_id)
    same '"2026-03-03T00:00:00Z"' "$(findings '.[0].data.began | tojson')"
    add 02 '{turn_limit: 200}' "${DOUBLED[@]}"
    same "$id" "$(rise_id)"
    same '"2026-03-02T00:00:00Z"' "$(findings '.[0].data.began | tojson')"
    add 04 '{turn_limit: 200}' "${USUAL[@]}" "${USUAL[@]}"
    same "$id" "$(rise_id)"
    same resolved "$(findings '.[0].status')"
}

test_an_old_spell_of_hits_does_not_hide_a_new_rise_of_turns() {
    add 01 '{turn_limit: 200}' "${USUAL[@]}"
    add 02 '{turn_limit: 200}' 300 300 300 300 300
    for day in 03 04 05; do add "$day" '{turn_limit: 200}' "${USUAL[@]}"; done
    same 'turn-limit-hits-rose warning confirmed resolved' "$(diagnosis)"
    for day in 06 07 08; do add "$day" '{turn_limit: 200}' "${DOUBLED[@]}"; done
    same 'turn-limit-hits-rose warning confirmed open' "$(diagnosis)"
}

test_a_recorded_drop_fails_a_build_on_weak_counts() {
    runs 01 7 25 40
    runs 02 3 6 6
    same 'turn-limit-dropped error confirmed open' "$(diagnosis)"
    same true "$(findings '.[0].data.p > 0.001')"
    exits 1 debrief analyze --fail-on error
}

test_a_limit_that_is_barely_too_low_does_not_fail_a_build() {
    for day in 01 02; do add "$day" '{turn_limit: 28}' "${USUAL[@]}"; done
    same 'turn-limit-too-low warning confirmed open' "$(diagnosis)"
    exits 0 debrief analyze --fail-on info
    for day in 03 04; do add "$day" '{turn_limit: 28}' "${USUAL[@]}"; done
    same 'turn-limit-too-low warning confirmed open' "$(diagnosis)"
    exits 1 debrief analyze --fail-on warning
}
