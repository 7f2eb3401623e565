# shellcheck shell=bash
# A status means the same to every analyzer, however it is spelt.

test_an_epic_that_is_only_planned_is_not_the_latest() {
    local status
    for status in backlog 'To Do' not-started draft ready; do
        rm -rf .debrief events.jsonl
        append_event task 1-1 'epic: "1", status: "done", time: "2026-03-01T10:00:00Z"'
        append_event task 2-1 "epic: \"2\", status: \"$status\", time: \"2026-03-02T10:00:00Z\""
        debrief ingest -q --strict events.jsonl
        same "$status: 1" "$status: $(debrief retro -q --json | jq -r .metrics.retrospective.epic)"
    done
}
