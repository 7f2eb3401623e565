# shellcheck shell=bash
# What keeps a large history's report short. tests/bench/scale.sh measures time and memory.

invent() {
    "$ROOT/tests/bench/scale/project.sh" "$@"
}

json() {
    jq -c "$1" debrief-report/findings.json
}

test_thousands_of_tasks_give_a_short_report() {
    invent runs 10000
    debrief run --quiet --now 2026-01-01T00:00:00Z >/dev/null
    same '' "$(find debrief-report -size +2000000c)"

    local tasks
    tasks=$(rows 'SELECT count(*) FROM attempt')
    same "[1000,$((tasks - 1000))]" "$(json '.metrics.epics | [(.epics | length), .epics_left_out]')"
    same 100 "$(json '[.metrics.epics.epics[].by_story | arrays] | length')"
    same true "$(json "any(.metrics.epics.epics[]; .id == \"task-$tasks\" and .by_story != null)")"

    # The failed stories outrank the limits that were put back, and must leave them room.
    same 100 "$(json '[.findings[] | select(.rule == "story-failed")] | length')"
    same 10 "$(grep -o 'id="story-failed-' debrief-report/index.html | wc -l)"
    same 10 "$(grep -o 'id="turn-limit-dropped-' debrief-report/index.html | wc -l)"
    holds debrief-report/index.html '90 of story-failed'
    holds debrief-report/report.md '90 of story-failed'
}
