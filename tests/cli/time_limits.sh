# shellcheck shell=bash
# Time limits in the turn-limits analyzer, on events that record no turns.

# runs DAY COUNT NEEDED LIMITS: one run for each task, in March 2026. The seconds needed and
# allowed are lists that the runs take in turn.
runs() {
    jq -nc --arg day "$1" --argjson count "$2" --argjson needs "[$3]" --argjson limits "[$4]" '
        range($count) | $needs[. % ($needs | length)] as $need
        | $limits[. % ($limits | length)] as $limit
        | {type: "run", id: "\($day)-\(.)", task: "T-\($day)-\(.)", order: .,
           time: "2026-03-\($day)T10:00Z", time_limit_ms: ($limit * 1000),
           duration_ms: ([$need * 1000, $limit * 1000 + 300 * .] | min),
           outcome: (if $need > $limit then "timeout" else "success" end)}' >>events.jsonl
}

diagnosis() {
    debrief ingest -q --strict events.jsonl || return
    findings_in_line 'map(select(.rule | test("-limit-")) | "\(.rule) \(.severity) \(.status)")'
}

limits() {
    findings 'map(select(.rule == "time-limit-dropped"))[0].data | [.old_limit_ms, .new_limit_ms]'
}

# set_on DAY FILE TEXT
set_on() {
    printf '%s\n' "$3" >"$2"
    git add "$2"
    GIT_AUTHOR_DATE="2026-03-$1T09:00Z" GIT_COMMITTER_DATE="2026-03-$1T09:00Z" \
        git -c user.name=test -c user.email=test@example.com commit -qm "Edit $2"
}

# blamed FILE BEFORE AFTER: what is suspected when the limit falls from 600 to 120 seconds.
blamed() (
    cd "$(mktemp -d -p .)" && git init -q || return
    set_on 01 "$1" "$2"
    set_on 03 "$1" "$3"
    runs 02 10 200,300 600
    runs 04 8 200,300 120
    debrief ingest -q --strict events.jsonl
    findings 'map(select(.rule == "time-limit-dropped"))[0].data.suspects
        | map("\(.old) to \(.new)") | join(", ")'
)

test_a_drop_is_found_and_later_resolved() {
    runs 01 10 200,300 600
    runs 02 8 200,300 120
    same 'time-limit-dropped error open' "$(diagnosis)"
    same '[600000,120000]' "$(limits)"
    runs 03 5 200,300 600
    same 'time-limit-dropped error resolved' "$(diagnosis)"
}

test_a_drop_shows_through_limits_that_scale() {
    runs 01 20 700,900 1800,2400,2100,1560,2100
    runs 02 10 700,900 450,600,525,390,525
    same 'time-limit-dropped error open' "$(diagnosis)"
    same '[2100000,525000]' "$(limits)"
}

test_a_mix_of_limits_is_no_drop() {
    runs 01 12 300 600,2400,1200
    runs 02 12 700 2400
    runs 03 4 700 600
    runs 04 12 300 600,2400,1200
    same none "$(diagnosis)"
}

test_a_timeout_tells_its_limit_by_its_duration() {
    runs 01 10 200,300 600
    runs 02 8 200,300 120
    sed -i 's/"time_limit_ms":[0-9]*,//' events.jsonl
    same 'time-limit-dropped error open' "$(diagnosis)"
    same '[null,120000]' "$(limits)"
}

test_timeouts_after_differing_times_tell_no_limit() {
    runs 01 40 900 2400
    runs 02 4 900 410,440,470,425
    sed -i 's/"time_limit_ms":[0-9]*,//; /"02-/s/"task":"[^"]*"/"task":"T"/' events.jsonl
    same none "$(diagnosis)"
}

test_a_limit_that_was_always_low_is_too_low() {
    runs 01 60 200,400,900 600
    same 'time-limit-too-low warning open' "$(diagnosis)"
}

test_the_limit_to_set_is_in_the_metrics() {
    runs 01 100 100,200,300,400,500 900
    same none "$(diagnosis)"
    same '[900000,500000]' "$(debrief analyze --json |
        jq -c '.metrics["turn-limits"].time_limits[0] | [.limit_ms, .recommended_limit_ms]')"
}

test_the_limit_of_a_whole_task_is_judged_too() {
    jq -nc 'range(20) | (. % 2 == 0) as $late
        | {type: "attempt", id: "a\(.)", task: "T-\(.)", time: "2026-03-01T10:00Z", order: .,
           end_time: "2026-03-01T10:\(if $late then 40 else 20 end)Z", time_limit_ms: 2400000,
           timed_out: $late, status: (if $late then "failed" else "completed" end)}' >events.jsonl
    same 'time-limit-too-low warning open' "$(diagnosis)"
}

test_the_commit_is_found_in_any_spelling() {
    same '600 to 120' "$(blamed a.py 'sdk_timeout = 600' 'sdk_timeout = 120')"
    same '600.0 to 120.0' "$(blamed a.py 'run(timeout=600.0)' 'run(timeout=120.0)')"
    same '10 * 60 to 2 * 60' "$(blamed a.py 'timeout_seconds = 10 * 60' 'timeout_seconds = 2 * 60')"
    same '600_000 to 120_000' "$(blamed a.ts 'TIMEOUT_MS = 600_000' 'TIMEOUT_MS = 120_000')"
    same '10 to 2' "$(blamed ci.yml 'timeout-minutes: 10' 'timeout-minutes: 2')"
    same '600 to 120' "$(blamed a.sh 'timeout 600 claude -p x' 'timeout 120 claude -p x')"
    same '10m to 2m' "$(blamed a.sh 'timeout -k 5 10m claude' 'timeout -k 5 2m claude')"
}

test_another_timeout_is_not_blamed() {
    same '' "$(blamed a.py 'timeout = 600' 'timeout = 30')"
    same '' "$(blamed a.py 'timeout = 300' 'timeout = 120')"
    same '' "$(blamed a.py 'timeout = 10' 'timeout = 2')"
    same '' "$(blamed a.py 'HTTP_TIMEOUT = 600' 'HTTP_TIMEOUT = 120')"
    same '' "$(blamed a.py 'requests.get(url, timeout=600)' 'requests.get(url, timeout=120)')"
    same '' "$(blamed a.ts 'TIMEOUT_MS = 600' 'TIMEOUT_MS = 120')"
}
