# shellcheck shell=bash
# The epics analyzer, on events.

story() {
    append_event task "$1" "epic: \"7\", status: \"completed\", $2"
}

# attempt DAY MEMBERS: at story 7-1.
attempt() {
    append_event attempt "try-$1" "epic: \"7\", task: \"7-1\", time: \"2026-03-$1\", $2"
}

# calls MEMBERS: three runs of the attempt of day 01.
calls() {
    local i
    for i in 1 2 3; do
        append_event run "call-$i" "task: \"7-1\", attempt: \"try-01\", $1"
    done
}

diagnosis() {
    debrief ingest -q --strict events.jsonl || return
    findings_in_line 'map("\(.rule) \(.severity) \(.subject)") | sort'
}

metrics() {
    debrief analyze --json | jq -c ".metrics.epics.epics[0] | $1"
}

report_holds() {
    debrief report -q --format markdown
    holds debrief-report/report.md "$1"
}

test_a_healthy_epic_has_no_finding() {
    append_event epic 7 'status: "completed", reported_stories: 3, reported_chunks: 2, duration_ms: 60000'
    story 7-1 'tests_passed: true, test_attempts: 3, planner_ms: 500'
    story 7-2 'tests_passed: true'
    story 7-3 'status: "skipped"'
    append_event chunk a 'task: "7-1", success: true, retries: 2, duration_ms: 1000'
    append_event chunk b 'task: "7-2", success: true, retries: 0, duration_ms: 2000'
    append_event review v 'task: "7-1", iteration: 2, issues: [{severity: "medium"}]'
    same none "$(diagnosis)"
    same '[3,2,0,1,2,2,3500,60000]' "$(metrics '[.stories, .completed, .completed_in_name_only,
        .skipped, .chunks, .retries, .agent_ms, .duration_ms]')"
}

test_each_flaw_makes_a_story_completed_in_name_only() {
    story 7-1 'tests_passed: false, test_attempts: 3'
    story 7-2 'tests_passed: true'
    append_event chunk 7-2/a 'task: "7-2", success: false, failure_reason: "no schema"'
    story 7-3 'tests_passed: true'
    append_event review v 'task: "7-3", iteration: 3, issues: [{severity: "critical"}]'
    story 7-4 'tests_passed: true'
    append_event review w 'task: "7-4", iteration: 1, issues: [{severity: "high"}]'
    diagnosis >"$OUT"
    same '["story-completed-in-name-only"]' "$(findings 'map(.rule) | unique')"
    same '["7-1 error","7-2 warning","7-3 error","7-4 warning"]' \
        "$(findings 'map("\(.subject) \(.severity)") | sort')"
    report_holds "used up its test attempts"
    report_holds "no schema"
}

test_failing_integration_tests_do_not_blame_the_test_attempts() {
    story 7-1 'tests_passed: true, test_attempts: 2, integration_tests_passed: false'
    same 'story-completed-in-name-only error 7-1' "$(diagnosis)"
    report_holds "failing integration tests"
    lacks debrief-report/report.md "still failed after"
}

test_an_issue_that_a_later_round_cleared_is_not_open() {
    story 7-1 'review_iterations: 2'
    append_event review v 'task: "7-1", iteration: 1, issues: [{severity: "critical"}]'
    same none "$(diagnosis)"
}

test_a_failure_stands_until_a_later_success() {
    attempt 01 'status: "max_turns_exceeded", rounds: 4, round_limit: 4'
    same 'story-failed warning epic 7' "$(diagnosis)"
    report_holds "7-1 ran out of rounds (4)"
    attempt 02 'rounds: 1'
    same 'story-failed warning epic 7' "$(diagnosis)"
    attempt 03 'status: "approved", rounds: 2'
    same none "$(diagnosis)"
    same '[1,0,7]' "$(metrics '[.completed, .failed, .rounds]')"
}

test_a_failure_that_is_later_only_by_mtime_is_suspected() {
    echo '{"type":"attempt","id":"a","epic":"7","task":"7-1","status":"approved"}' >1.jsonl
    echo '{"type":"attempt","id":"b","epic":"7","task":"7-1","status":"failed"}' >2.jsonl
    debrief ingest -q 1.jsonl 2.jsonl
    same '["suspected"]' "$(findings 'map(.confidence)')"
    report_holds "by its mtime and name"
}

test_a_failure_is_only_information_if_its_success_was_copied_with_it() {
    echo '{"type":"attempt","id":"a","epic":"7","task":"7-1","status":"approved"}' >1.jsonl
    echo '{"type":"attempt","id":"b","epic":"7","task":"7-1","status":"failed"}' >2.jsonl
    touch -d 2026-03-01T10:00Z 1.jsonl 2.jsonl
    debrief ingest -q 1.jsonl 2.jsonl
    same '["info"]' "$(findings 'map(.severity)')"
    rm -r .debrief
    touch -d 2026-03-02T10:00Z 2.jsonl
    debrief ingest -q 1.jsonl 2.jsonl
    same '["warning"]' "$(findings 'map(.severity)')"
}

test_a_plain_failure_gets_the_advice_for_its_reason() {
    story 7-1 'status: "failed", failure_reason: "Maximum turns (25) exceeded without approval"'
    same 'story-failed warning epic 7' "$(diagnosis)"
    report_holds 'In epic 7, 7-1 ran out of rounds'
    report_holds 'Import the log of that run'
}

test_an_attempt_with_an_untimed_run_has_a_least_time_but_no_end() {
    append_event attempt a1 'epic: "7", task: "7-1", status: "failed", time: "2026-03-01T10:00Z"'
    append_event run r1 'attempt: "a1", duration_ms: 3600000'
    append_event run r2 'attempt: "a1"'
    debrief ingest -q events.jsonl
    same '[3600000,null]' "$(metrics '[.agent_ms, .by_story[0].end]')"
}

test_a_story_file_gives_a_better_title_than_a_slug() {
    printf 'development_status:\n  epic-1: in-progress\n  1-2-isbn: done\n' >sprint-status.yaml
    printf '# Story 1.2: Import by ISBN\n\n## Tasks\n\n- [x] Parse\n' >1-2-isbn.md
    debrief ingest -q sprint-status.yaml 1-2-isbn.md
    report_holds '| 1-2-isbn | Import by ISBN |'
}

test_calls_that_all_ended_in_an_error_are_the_cause() {
    attempt 01 'status: "stalled"'
    calls 'outcome: "error", failure_reason: "quota"'
    same 'story-failed warning epic 7' "$(diagnosis)"
    report_holds "quota"
}

test_a_failure_from_conflated_limits_is_reported_once() {
    attempt 01 'status: "max_turns_exceeded", round_limit: 3'
    calls 'turns: 3, turn_limit: 3, limit_hit: true'
    same 'turn-limit-conflated warning all runs' "$(diagnosis)"
}

test_a_failure_from_any_other_turn_limit_is_not_lost() {
    attempt 01 'status: "max_turns_exceeded", round_limit: 3'
    calls 'turns: 30, turn_limit: 30, limit_hit: true'
    same 'story-failed warning epic 7' "$(diagnosis)"
    report_holds "Raise the turn limit"
}

test_a_failure_that_a_dropped_limit_explains_is_reported_once() {
    local day
    for day in {10..21}; do
        append_event run "ok-$day" "time: \"2026-02-$day\", turns: 40, turn_limit: 60, limit_hit: false"
    done
    attempt 01 'status: "max_turns_exceeded", round_limit: 3'
    for day in {1..8}; do
        append_event run "cut-$day" 'task: "7-1", attempt: "try-01", turns: 9, turn_limit: 9, limit_hit: true'
    done
    same 'turn-limit-dropped error all runs' "$(diagnosis)"
    report_holds '7-1 did not get done'
    same '["story-failed"]' "$(findings 'map(.rule)' epics)"
}

test_completed_and_failed_never_exceed_the_stories() {
    append_event epic_run first 'epic: "7", tasks_total: 3, tasks_completed: 3'
    attempt 02 'status: "failed"'
    diagnosis >"$OUT"
    same '[3,2,1]' "$(metrics '[.stories, .completed, .failed]')"
}

test_missing_tests_are_noted_only_where_others_have_them() {
    story 7-1 ''
    same none "$(diagnosis)"
    same '[null,null,null]' "$(metrics '[.completed_in_name_only, .retries, .duration_ms]')"
    story 7-2 'tests_passed: true'
    same 'story-tests-not-recorded info epic 7' "$(diagnosis)"
    same '["7-1"]' "$(findings '.[0].data.stories')"
}

test_a_summary_is_checked_once_the_epic_has_ended() {
    append_event epic 7 'status: "in_progress", reported_completed: 2'
    story 7-1 ''
    same none "$(diagnosis)"
    append_event epic 7 'status: "completed", end_time: "2026-03-02"'
    same 'epic-summary-mismatch info epic 7' "$(diagnosis)"
    same '{"reported":2,"counted":1}' "$(findings '.[0].data.completed')"
}

test_a_story_under_way_does_not_count_against_the_epic() {
    story 7-1 ''
    story 7-2 'status: "in_progress"'
    same none "$(diagnosis)"
    report_holds "has so far completed 1 of 2 stories; 1 is still open"
    for number in 3 4 5 6; do
        story "7-$number" ''
    done
    debrief ingest -q events.jsonl
    report_holds 'Stories completed: **100%** (5 of 5 stories)'
}

test_projects_keep_their_epics_apart() {
    story 7-1 'project: "mall", status: "failed"'
    story 7-1 'project: "kiosk"'
    same 'story-failed warning mall: epic 7' "$(diagnosis)"
    same 0 "$(findings length --project kiosk)"
}

# measured MEMBERS: metrics that only count their stories, and end at 12:00.
measured() {
    append_event epic 7 "status: \"completed\", end_time: \"2026-03-01T12:00:00Z\", duration_ms: 7200000,
        reported_stories: 4, reported_completed: 4, reported_failed: 0, is_estimated: false, $1"
}

# changed FIELD OLD NEW [MEMBERS]: by one commit on the next day.
changed() {
    append_event change "$1" "time: \"2026-03-02T09:00Z\", commit: \"abcdef012345\", fact_type: \"epic\",
        fact: \"7\", field: \"$1\", old: $2, new: $3, ${4:-}"
}

test_a_summary_stands_in_for_stories_without_a_row() {
    measured 'reported_completed: 3, reported_failed: 1'
    attempt 01 'status: "failed"'
    same 'story-failed warning epic 7' "$(diagnosis)"
    same '[4,3,1]' "$(metrics '[.stories, .completed, .failed]')"
}

test_counts_without_a_failure_end_an_earlier_one() {
    measured ''
    attempt 01T11:00Z 'status: "failed"'
    same none "$(diagnosis)"
}

test_a_replaced_duration_is_a_rewrite() {
    measured ''
    changed duration_ms 1200000 7200000
    changed end_time '"2026-03-01T10:20:00Z"' '"2026-03-01T12:00:00Z"'
    same 'epic-metrics-rewritten warning epic 7' "$(diagnosis)"
    report_holds "commit abcdef0 replaced the measured 20 min by 2 h"
    same true "$(metrics .is_estimated)"
}

test_an_admitted_estimate_is_noted_without_history() {
    measured 'is_estimated: true'
    same 'epic-metrics-rewritten info epic 7' "$(diagnosis)"
    report_holds "in an estimated 2 h"
}

test_finishing_is_no_rewrite() {
    measured ''
    changed duration_ms null 7200000
    changed end_time null '"2026-03-01T12:00:00Z"'
    changed reported_failed 1 0
    same none "$(diagnosis)"
}

test_a_restart_is_no_rewrite() {
    measured ''
    changed time '"2026-02-27T10:00:00Z"' '"2026-03-01T10:00:00Z"'
    changed end_time '"2026-02-27T19:00:00Z"' '"2026-03-01T12:00:00Z"'
    changed duration_ms 32400000 7200000
    changed reported_failed 1 0
    same none "$(diagnosis)"
}

test_a_resumed_run_is_no_rewrite() {
    measured 'duration_ms: 3000000'
    changed duration_ms 1200000 3000000
    changed end_time '"2026-03-01T10:20:00Z"' '"2026-03-01T12:00:00Z"'
    changed reported_failed 1 0
    same none "$(diagnosis)"
}

test_a_later_end_without_a_duration_is_a_resumed_run() {
    measured 'duration_ms: null'
    changed end_time '"2026-03-01T10:20:00Z"' '"2026-03-01T12:00:00Z"'
    changed reported_failed 1 0
    same none "$(diagnosis)"
}

test_failures_are_erased_unless_work_followed() {
    measured ''
    story 7-1 ''
    changed reported_failed 1 0
    changed status '"failed"' '"completed"' 'fact_type: "task", fact: "7-1"'
    same 'epic-metrics-rewritten warning epic 7' "$(diagnosis)"
    report_holds "erased 1 failed story (7-1)"
    append_event commit f1 'time: "2026-03-01T18:00Z", subject: "Story 7.1: mend the build"'
    same none "$(diagnosis)"
}

test_gates_that_pass_with_no_scenario_are_one_finding() {
    append_event epic 4 'gate_status: "PASS", scenarios_passed: 6'
    append_event epic 5 'gate_status: "PENDING", scenarios_passed: 0'
    append_event epic 6 'gate_status: "PASS"'
    same none "$(diagnosis)"
    append_event epic 7 'gate_status: "PASS", scenarios_passed: 0'
    append_event epic 8 'gate_status: "PASS", scenarios_passed: 0'
    same 'epic-gate-passed-empty warning 2 epics' "$(diagnosis)"
}

test_an_empty_gate_cites_the_file_that_recorded_its_pass() {
    append_event epic 7 'gate_status: "PASS", scenarios_passed: 0, source: {file: "plan.yaml"}'
    append_event change c 'time: "2026-03-02T09:00Z", fact_type: "epic", fact: "7",
        field: "gate_status", new: "PASS", source: {file: "metrics.yaml"}'
    same 'epic-gate-passed-empty warning epic 7' "$(diagnosis)"
    same '["metrics.yaml"]' "$(findings 'map(.evidence[].file)')"
}

test_an_approved_plan_is_no_completed_story() {
    story 7-1 'status: "approved", amended: false'
    story 7-2 'status: "approved"'
    same none "$(diagnosis)"
    same '[1,1]' "$(metrics '[.completed, .open]')"
}

test_a_run_that_a_file_and_a_log_both_tell_of_counts_once() {
    append_event epic 7 'status: "completed", end_time: "2026-03-01T11:00Z"'
    append_event epic_run same 'epic: "7", duration_ms: 3599000'
    append_event epic_run earlier 'epic: "7", time: "2026-03-01T08:00Z", status: "failed", duration_ms: 5'
    same none "$(diagnosis)"
    same '["completed",3600005]' "$(metrics '[.status, .duration_ms]')"
}

test_a_restart_does_not_keep_the_end_of_the_run_before() {
    append_event epic 7 'status: "in_progress", end_time: "2026-02-27T11:00Z", duration_ms: 60000'
    same none "$(diagnosis)"
    same '[null,null]' "$(metrics '[.end, .duration_ms]')"
}

test_a_summary_is_not_held_to_stories_that_its_run_never_had() {
    append_event epic 7 'status: "completed", reported_stories: 1'
    story 7-1 'chunks_planned: 1'
    story 7-2 'status: "backlog"'
    same none "$(diagnosis)"
}

test_metrics_that_name_only_troubled_stories_give_no_rates() {
    append_event epic 7 'workflow_version: "epic-execute", status: "completed", reported_stories: 9,
        reported_completed: 9'
    attempt 01 'status: "completed", rounds: 4'
    same none "$(diagnosis)"
    same '[9,9,null]' "$(metrics '[.stories, .completed, .rounds]')"
    same 0 "$(debrief analyze --json | jq .metrics.epics.questions.planner.unplanned.stories)"
}

test_a_failure_is_told_once_by_the_rework_that_led_to_it() {
    attempt 01 'status: "rejected", thread: "t"'
    attempt 02 'status: "rejected", thread: "t"'
    attempt 03 'status: "failed", thread: "t"'
    same 'rework-streak warning 7-1' "$(diagnosis)"
    report_holds 'In epic 7, 7-1 '
    same '["story-failed"]' "$(findings 'map(.rule)' epics)"
    story 7-2 'status: "failed"'
    same 'rework-streak warning 7-1, story-failed warning epic 7' "$(diagnosis)"
}

test_a_failure_is_told_once_by_the_loop_that_led_to_it() {
    local i
    story 7-1 'status: "failed"'
    for i in 1 2 3 4 5; do
        append_event debug_attempt "$i" "task: \"7-1\", test: \"t\", status: \"failed\", order: $i"
    done
    same 'debug-loop warning t' "$(diagnosis)"
}

test_a_review_needs_no_round_to_leave_an_issue_open() {
    story 7-1 ''
    append_event review v 'task: "7-1", issues: [{severity: "critical"}]'
    same 'story-completed-in-name-only error 7-1' "$(diagnosis)"
}

test_the_story_table_has_tokens_and_no_title_that_repeats_an_id() {
    story 7-1-cart-model 'title: "Cart model", tokens: 12000'
    diagnosis >"$OUT"
    report_holds '| 12k |'
    lacks debrief-report/report.md 'Cart model'
}

# plan DAY LINE...: commits a version of the sprint status.
plan() {
    printf '%s\n' 'development_status:' "${@:2}" | sed '1!s/^/  /' >sprint-status.yaml
    commit_at "2026-03-0$1T10:00:00Z" "Story 2.1: day $1"
}

test_stories_that_the_plan_dropped_or_renamed_do_not_count() {
    plan 1 'epic-1: done' '1-1-old: done' 'epic-2: backlog' '2-1-mail: backlog' '2-2-tax: done' \
        'epic-3: backlog' '3-1-later: backlog'
    plan 2 'epic-2: done' '2-1-push: done' '2-2-taxes: done'
    debrief ingest -q sprint-status.yaml
    same '[["1",1,1,0],["2",2,2,2]]' "$(debrief analyze --json |
        jq -c '.metrics.epics.epics | map([.id, .completed, .stories, .joined.commits]) | sort')"
}

test_a_story_with_unpriced_tokens_costs_at_least_the_rest() {
    story 7-1 'tests_passed: true'
    append_event run priced 'task: "7-1", cost_usd: 2'
    append_event run unpriced 'task: "7-1", model: "own-model", input_tokens: 1000'
    debrief ingest -q --strict events.jsonl
    debrief report -q --format markdown
    grep '^| 7-1 ' debrief-report/report.md >"$OUT"
    holds "$OUT" 'at least'
}
