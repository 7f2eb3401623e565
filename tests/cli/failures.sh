# shellcheck shell=bash
# The failures analyzer and `debrief why`, on events.

# try TASK DAY MEMBERS: an hour's attempt, on a day such as 03-01.
try() {
    append_event attempt "$1-$2" "task: \"$1\", time: \"2026-$2T01:00Z\",
        end_time: \"2026-$2T02:00Z\", $3"
}

diagnosis() {
    debrief ingest -q --strict events.jsonl || return
    findings_in_line 'map("\(.rule) \(.severity) \(.data.cause)")'
}

items() {
    debrief ingest -q --strict events.jsonl || return
    debrief analyze --json | jq -c ".metrics.failures.items | map($1)"
}

test_one_cause_in_two_epics_is_one_finding() {
    append_event task A-1 'epic: "A"'
    try A-1 03-01 'epic: "A", status: "failed", cause: "auth"'
    same 'story-failed warning auth' "$(diagnosis)"
    append_event task B-1 'epic: "B"'
    try B-1 03-02 'epic: "B", status: "failed", cause: "auth"'
    same 'work-failed warning auth' "$(diagnosis)"
    same '2026-03-02T02:00:00Z At least 2 h of agent time.' "$(findings '.[0] | "\(.time) \(.cost)"')"
}

test_two_crashes_are_two_findings() {
    append_event run a 'outcome: "error", cause: "crash", detail: "KeyError in wave 1"'
    append_event run b 'outcome: "error", cause: "crash", detail: "KeyError in wave 2"'
    append_event run c 'outcome: "error", cause: "crash", detail: "division by zero"'
    same 'work-failed warning crash, work-failed warning crash' "$(diagnosis)"
}

test_a_failure_counts_once() {
    append_event epic_run night 'epic: "A", status: "failed", duration_ms: 7200000'
    try A-1 03-01 'epic: "A", epic_run: "night", status: "failed"'
    append_event run call 'attempt: "A-1-03-01", round: 1, outcome: "timeout", cost_usd: 2'
    same '[["attempt","timeout",3600000,2]]' "$(items '[.kind, .cause, .lost_ms, .cost_usd + 0]')"
}

test_a_chat_only_loses_time() {
    append_event thread chat 'origin: "interactive"'
    append_event run a 'thread: "chat", outcome: "error", cause: "api_error", duration_ms: 5000'
    append_event run b 'thread: "chat", outcome: "interrupted", duration_ms: 9000'
    same '[]' "$(items .id)"
    same '[[0,5000]]' "$(debrief analyze --json | jq -c '.metrics.failures.causes | map([.count, .lost_ms])')"
}

test_only_a_later_success_or_merge_resolves() {
    try A-1 03-01 'status: "approved"'
    try A-1 03-02 'status: "failed", cause: "auth"'
    append_event commit c1 'time: "2026-03-03", is_merge: true, subject: "Merge main into A-1"'
    append_event commit c2 'time: "2026-03-03", is_merge: true, subject: "Merge branch A-12"'
    same '[false]' "$(items .resolved)"
    append_event commit c3 'time: "2026-03-04", is_merge: true, subject: "Merge branch A-1"'
    same '[true]' "$(items .resolved)"
    same none "$(diagnosis)"
}

test_an_old_failure_is_history() {
    try A-1 01-05 'status: "failed", cause: "auth"'
    exits 1 debrief run events.jsonl --fail-on warning
    try A-2 03-01 'status: "approved"'
    exits 0 debrief run events.jsonl --fail-on info
    same '[true]' "$(findings 'map(.history)')"
}

test_the_fresh_rank_above_the_costly() {
    append_event run a 'outcome: "error", cause: "auth", duration_ms: 9000000'
    append_event run b 'time: "2026-03-09", outcome: "error", cause: "budget", duration_ms: 1000'
    append_event run c 'time: "2026-03-09", outcome: "error", cause: "crash", duration_ms: 5000'
    same 'work-failed warning crash, work-failed warning budget, work-failed warning auth' "$(diagnosis)"
}

test_why_imports_and_explains() {
    echo 'sources: [events.jsonl]' >debrief.yml
    try A-1 03-01 'status: "failed", detail: "rate limit reached"'
    try A-2 03-02 'status: "failed", cause: "auth"'
    exits 0 debrief why
    holds "$OUT" 'A-2 failed because the provider refused the login'
    same rate_limit "$(debrief why A-1 --json | jq -r '.metrics.failures.items[0].cause')"
    exits 2 debrief why A-3
}

test_the_digest_and_the_summary_lead_with_new_failures() {
    try A-1 03-01 'status: "failed", cause: "auth"'
    exits 0 debrief run events.jsonl --format github
    holds debrief-report/summary.md 'New failure'
    exits 0 debrief nightly events.jsonl --out nights --now 2026-03-01T06:00Z
    holds "$OUT" 'refused the login'
    try A-2 03-02 'status: "failed", cause: "auth"'
    exits 0 debrief nightly events.jsonl --out nights --now 2026-03-02T06:00Z
    holds "$OUT" '2 tasks failed'
}

test_a_failed_story_and_a_failed_run_without_a_task_are_one_finding() {
    append_event task A-1 'epic: "A", status: "failed", failure_reason: "rate limit reached"'
    append_event run a 'outcome: "error", cause: "rate_limit"'
    same 'work-failed warning rate_limit' "$(diagnosis)"
}

test_five_good_runs_resolve_an_error_without_a_task() {
    local n
    append_event run a 'time: "2026-03-01T01:00Z", outcome: "error", cause: "crash"'
    for n in 2 3 4 5; do append_event run "b$n" "time: \"2026-03-0${n}T01:00Z\", outcome: \"success\""; done
    same 'work-failed warning crash' "$(diagnosis)"
    append_event run c 'time: "2026-03-06T01:00Z", outcome: "success"'
    same '[true]' "$(items .resolved)"
    same none "$(diagnosis)"
}
