# shellcheck shell=bash
# The figures on the report's first screen.

# runs PROJECT COUNT HITS
runs() {
    jq -nc --arg project "$1" --argjson count "$2" --argjson hits "$3" 'range($count)
        | {type: "run", id: "\($project)-\(.)", project: $project, time: "2026-03-02T12:00Z",
           turn_limit: 20, turns: (if . < $hits then 20 else 9 end), limit_hit: (. < $hits),
           outcome: (if . < $hits then "turn_limit" else "success" end)}' >>runs.jsonl
}

first_screen() {
    debrief run -q runs.jsonl --now 2026-03-03 --format markdown "$@"
    sed '/^## /,$d' debrief-report/report.md >"$OUT"
}

test_each_project_has_figures_of_its_own() {
    runs shop 10 8
    runs bank 10 0
    runs blog 4 0
    first_screen
    same '**shop** **80%** **bank** **0%**' "$(grep -oE '\*\*([a-z]+|[0-9]+%)\*\*' "$OUT" | xargs)"
    first_screen --project bank
    holds "$OUT" '(0 of 10 finished runs)'
    lacks "$OUT" '**bank**'
}

test_many_projects_leave_the_first_screen_short() {
    local number
    for number in $(seq 60); do
        runs "team$number" 10 0
    done
    runs worst 10 8
    first_screen
    same '**worst** **team1** **team2**' "$(grep '^\*\*' "$OUT" | xargs)"
    test "$(wc -w <debrief-report/report.md)" -lt 3000
}
