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

    # The stories that failed at the turn limit are one finding in each project.
    same 4 "$(json '[.findings[] | select(.rule == "work-failed")] | length')"
    same 0 "$(json '[.findings[] | select(.rule == "story-failed")] | length')"
}

test_one_rule_leaves_room_for_others() {
    jq -nc 'range(120) | {type: "task", id: "s\(.)", epic: "e\(.)", status: "failed"}' >events.jsonl
    debrief run --quiet events.jsonl >/dev/null
    same 10 "$(grep -o 'id="story-failed-' debrief-report/index.html | wc -l)"
    holds debrief-report/index.html '90 of story-failed'
    holds debrief-report/report.md '90 of story-failed'
}
