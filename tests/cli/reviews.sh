# shellcheck shell=bash
# The reviews analyzer, on events.

# review ID MEMBERS: the members are in jq's notation.
review() {
    append_event review "$1" "$2"
}

# round NUMBER VERDICT [ISSUES]: of pull request 5.
round() {
    review "round-$1" "subject: \"PR 5\", iteration: $1, verdict: \"$2\", issues: ${3:-null}"
}

diagnosis() {
    debrief run -q --strict --format markdown events.jsonl || return
    findings_in_line 'map(select(.analyzer == "reviews") | "\(.rule) \(.severity) \(.status)")'
}

metrics() {
    debrief analyze --json | jq -c ".metrics.reviews | $1"
}

test_healthy_reviews_count_each_issue_once() {
    round 1 needs_revision '[{severity: "high", summary: "Leak"}, {severity: "low", summary: "Typo"}]'
    round 2 approved '[{severity: "low", summary: "Typo"}]'
    review other 'subject: "PR 6", iteration: 1, verdict: "LGTM", issues: []'
    same none "$(diagnosis)"
    same '[3,2,1,[1,1,0,0,0],1,1]' "$(metrics '[.reviews, .decided, .passed_first,
        .subjects_by_rounds, .issues.high, .issues.low]')"
    lacks debrief-report/report.md "only a part"
}

test_the_cap_is_reached_until_a_round_approves() {
    round 1 needs_revision
    round 2 needs_revision
    same none "$(diagnosis)"
    round 3 needs_revision
    same 'review-cap-reached warning open' "$(diagnosis)"
    same '{"rounds":3,"max_rounds":3}' "$(findings '.[0].data')"
    round 4 approved
    same none "$(diagnosis)"
}

test_the_cap_comes_from_the_config() {
    round 2 needs_revision
    echo 'reviews: {max_rounds: 2}' >debrief.yml
    same 'review-cap-reached warning open' "$(diagnosis)"
}

test_an_override_settles_the_cap() {
    round 3 needs_revision
    echo '{"type":"override","id":"o","kind":"review","review":"round-3","justification":"Wording"}' >>events.jsonl
    same none "$(diagnosis)"
    same 1 "$(metrics .overridden)"
}

test_a_late_severe_issue_is_open_until_a_round_drops_it() {
    round 1 needs_revision '[{severity: "low", summary: "Typo"}]'
    round 2 needs_revision '[{severity: "critical", summary: "Drops orders"}]'
    same 'review-late-severe-issue warning open' "$(diagnosis)"
    round 3 approved '[]'
    same 'review-late-severe-issue warning resolved' "$(diagnosis)"
}

test_an_issue_is_not_late_if_the_first_round_is_unknown() {
    round 1 needs_revision
    round 2 needs_revision '[{severity: "critical", summary: "Drops orders"}]'
    same none "$(diagnosis)"
}

test_reviewers_of_one_commit_share_a_round() {
    review a 'subject: "PR 5", commit: "aaa", reviewer: "one", verdict: "approved"'
    review b 'subject: "PR 5", commit: "aaa", reviewer: "two", verdict: "changes_requested"'
    review c 'subject: "PR 5", commit: "bbb", reviewer: "two", verdict: "approved"'
    same none "$(diagnosis)"
    same '[0,[0,1,0,0,0]]' "$(metrics '[.passed_first, .subjects_by_rounds]')"
}

test_several_records_of_one_review_count_once() {
    review a 'group: "g", record: "verdict", subject: "PR 5", verdict: "approved"'
    review b 'group: "g", record: "audit"'
    review c 'group: "g", record: "copy", verdict: "approved"'
    review d 'subject: "PR 6", verdict: "pending"'
    same none "$(diagnosis)"
    same 1 "$(metrics .reviews)"
}

test_issues_that_are_not_recorded_are_not_zero() {
    round 1 approved
    same none "$(diagnosis)"
    same null "$(metrics .issues.critical)"
    holds debrief-report/report.md "1 of 1 change passed"
    holds debrief-report/report.md "What the reviewers found is not recorded"
}

test_it_says_where_only_the_last_round_is_known() {
    review v 'task: "7-1", iteration: 3, issues: [{severity: "low"}]'
    same none "$(diagnosis)"
    same 1 "$(metrics .subjects_lacking_rounds)"
    holds debrief-report/report.md "not every round is on record"
}

# agent NAME RECORD MEMBERS: one agent's record of a review by several.
agent() {
    review "$1-$2" "subject: \"design\", group: \"$1\", reviewer: \"$1\", record: \"$2\", $3"
}

test_three_views_of_a_review_by_several_agents_count_once() {
    local counts='[.reviews, .issues.critical, .issues.high, .issues.medium]'
    agent safety verdict 'verdict: "needs_attention", reported_counts: "P0=1,P2=1"'
    agent speed verdict 'verdict: "needs_attention", reported_counts: "P1=1"'
    same none "$(diagnosis)"
    same '[2,1,1,1]' "$(metrics "$counts")"
    agent safety index 'issues: [{id: "1", severity: "critical", summary: "No lock"},
        {id: "2", severity: "medium", summary: "Vague name"}]'
    agent speed index 'issues: [{id: "1", severity: "high", summary: "Writers race"}]'
    same none "$(diagnosis)"
    same '[2,1,1,1]' "$(metrics "$counts")"
    review totals 'subject: "design", record: "totals", reported_counts: "P0=5"'
    review all 'subject: "design", record: "merged",
        issues: [{severity: "critical", summary: "Race", found_by: "safety,speed"}]'
    same none "$(diagnosis)"
    same '[2,1,0,1]' "$(metrics "$counts")"
}

test_each_reviewer_is_credited_with_what_it_alone_found() {
    review a 'subject: "PR 5", reviewer: "one", issues: [
        {severity: "high", summary: "Leak", file: "a.c", line: 4}, {severity: "high", summary: "Race"}]'
    review b 'subject: "PR 5", reviewer: "two", issues: [
        {severity: "high", summary: "Never freed", file: "a.c", line: 4}]'
    review c 'subject: "PR 6", reviewer: "two", issues: [{severity: "high", summary: "Unrivalled"}]'
    same none "$(diagnosis)"
    same '[["one",2,1],["two",1,0]]' "$(metrics '.reviewers | map([.name, .issues, .severe_alone])')"
}

test_a_merged_record_says_which_findings_are_the_same() {
    agent safety index 'issues: [{severity: "high", summary: "No lock"}]'
    agent speed index 'issues: [{severity: "high", summary: "Writers race"}, {severity: "low", summary: "Slow"}]'
    review all 'subject: "design", record: "merged",
        issues: [{severity: "high", summary: "Race", found_by: "safety, speed"}]'
    same none "$(diagnosis)"
    same '[["speed",2,1],["safety",1,0]]' "$(metrics '.reviewers | map([.name, .issues, .alone])')"
}

test_only_a_pass_over_a_severe_issue_is_a_contradiction() {
    review strict 'subject: "PR 6", verdict: "risky", issues: [{severity: "low"}]'
    review mended 'subject: "PR 7", verdict: "safe", issues: [{severity: "high", resolved: true}]'
    same none "$(diagnosis)"
    round 1 safe '[{severity: "critical", summary: "Drops orders"}]'
    same 'review-verdict-contradicts-findings warning open' "$(diagnosis)"
    holds debrief-report/report.md "Drops orders"
    round 2 safe '[]'
    same 'review-verdict-contradicts-findings warning resolved' "$(diagnosis)"
}

test_a_conversation_may_be_reused_except_between_rounds_of_a_pull_request() {
    local pr='subject: "PR 5", scope: "pr"'
    review c1 'task: "cart", scope: "commit", iteration: 1, verdict: "rejected", continuation_id: "x"'
    review c2 'task: "cart", scope: "commit", iteration: 2, verdict: "approved", continuation_id: "x"'
    review a "$pr"', iteration: 1, reviewer: "one", verdict: "rejected", continuation_id: "y"'
    review b "$pr"', iteration: 1, reviewer: "two", verdict: "approved", continuation_id: "y"'
    same none "$(diagnosis)"
    review c "$pr"', iteration: 2, verdict: "rejected", continuation_id: "y"'
    same 'review-continuation-reused warning open' "$(diagnosis)"
    review d "$pr"', iteration: 3, verdict: "approved", continuation_id: "z"'
    same 'review-continuation-reused warning resolved' "$(diagnosis)"
}

# overridden NAME ISSUES JUSTIFICATION
overridden() {
    review "$1" "subject: \"$1\", iteration: 3, verdict: \"needs_revision\", issues: $2"
    jq -nc "{type: \"override\", id: \"$1\", kind: \"review\", review: \"$1\", justification: $3}" \
        >>events.jsonl
}

test_overrides_are_held_against_the_policy() {
    overridden fine '[{severity: "low"}]' '"Wording"'
    overridden unknown null '"Wording"'
    same none "$(diagnosis)"
    overridden silent '[{severity: "low"}]' null
    overridden reckless '[{severity: "high"}, {severity: "low"}]' '"In a hurry"'
    same 'review-override-against-policy error open, review-override-against-policy warning open' \
        "$(diagnosis)"
    same 'The review of reckless was overridden with 1 high issue open' "$(findings '.[0].title')"
    same '{"within_policy":1,"against_policy":2,"cannot_tell":1}' "$(metrics .overrides)"
}

# commits FIRST LAST MEMBERS: an hour apart. They change code and have no marker unless told.
commits() {
    jq -nc "range($1; $2 + 1) | {type: \"commit\", id: \"c\(.)\", time: (1772359200 + 3600 * . | todate),
        subject: \"Add a part\", files: [\"src/a.c\"], review_markers: []} + {${3:-}}" >>events.jsonl
}

APPROVED='review_markers: ["zen-mcp-review: approved"]'

test_commits_are_judged_from_when_markers_began() {
    commits 1 5
    commits 6 9 "$APPROVED"
    commits 10 10 'is_merge: true'
    commits 11 11 'files: ["README.md", ".claude/task-state.json"]'
    commits 12 12 'subject: "Revert \"Add a part\""'
    commits 13 13 'files: null, review_markers: null'
    same none "$(diagnosis)"
    commits 14 14 'review_markers: ["zen-mcp-review: skipped (reviewers down)"]'
    same 'review-skipped info open' "$(diagnosis)"
    commits 15 16
    commits 17 17 'review_markers: ["zen_review_override: 1"]'
    same 'review-skipped warning open' "$(diagnosis)"
    same '4 of 8 commits skipped review' "$(findings '.[0].title')"
    same '[2,2,1]' "$(findings '.[0].data | [.unmarked, .bypassed, .bypassed_without_reason]')"
    commits 18 37 "$APPROVED"
    same 'review-skipped warning resolved' "$(diagnosis)"
}

test_a_stray_marker_and_a_retired_workflow_accuse_no_commit() {
    commits 1 1 "$APPROVED"
    commits 2 30
    same none "$(diagnosis)"
    same null "$(metrics .commits)"
    commits 31 35 "$APPROVED"
    commits 36 60
    same none "$(diagnosis)"
    same '[5,25]' "$(metrics '.commits | [.judged, .after_markers_stopped]')"
}

test_a_bypass_and_its_commit_are_one_finding() {
    jq -nc '"12:58", "12:59" | {type: "override", id: ., kind: "gates", time: "2026-03-01T\(.)Z"}' \
        >events.jsonl
    same 'review-gates-bypassed info open' "$(diagnosis)"
    same 1 "$(findings '.[0].data.bypasses')"
    commits 1 2 "$APPROVED"
    commits 3 3 'review_markers: ["zen_review_override: outage"]'
    same 'review-skipped info open' "$(diagnosis)"
}

# attempts THREAD TASK STATUS...
attempts() {
    local status order
    touch events.jsonl
    for status in "${@:3}"; do
        order=$(wc -l <events.jsonl)
        jq -nc "{type: \"attempt\", id: \"a$order\", order: $order, time: \"2026-03-01T10:00Z\",
            thread: \"$1\", task: \"$2\", status: \"$status\"}" >>events.jsonl
    done
}

test_three_failed_reviews_in_a_row_call_for_a_fresh_context() {
    attempts one cart rejected rejected approved
    attempts one tax rejected timeout rejected
    same none "$(diagnosis)"
    attempts one tax rejected
    same 'rework-streak warning open' "$(diagnosis)"
    same 'The work on tax failed 3 reviews in a row' "$(findings '.[0].title')"
    attempts two tax approved
    same 'rework-streak warning resolved' "$(diagnosis)"
}

test_a_longer_streak_is_resolved_by_a_pass_too() {
    attempts one tax rejected rejected rejected rejected approved
    same 'rework-streak warning resolved' "$(diagnosis)"
}

test_separate_attempts_are_no_streak() {
    jq -nc 'range(4) | {type: "attempt", id: "a\(.)", task: "tax", status: "rejected"}' >events.jsonl
    same none "$(diagnosis)"
}

test_a_streak_is_not_blamed_on_its_context() {
    local attempt='{type: "attempt", id: "a", task: "tax", status: "rejected", rounds: 4}'
    jq -nc "$attempt" >events.jsonl
    same 'rework-streak warning open' "$(diagnosis)"
    same null "$(findings '.[0].cause')"
    jq -nc "$attempt"' | .cause = "missing_output"' >events.jsonl
    debrief ingest -q events.jsonl
    same 0 "$(debrief analyze reviews --json | jq '.findings | length')"
}

# contexts CONDITION: four of 20 tasks, which take a second round where $n meets the condition.
contexts() {
    jq -nc "range(4) as \$c | range(20) as \$n | {type: \"attempt\", id: \"\(\$c)-\(\$n)\", order: \$n,
        time: \"2026-03-01T10:00Z\", thread: \"t\(\$c)\", task: \"\(\$c).\(\$n)\", status: \"done\",
        rounds: (if $1 then 2 else 1 end)}" >events.jsonl
}

test_rework_that_grows_with_the_context() {
    contexts "\$n >= 10 and \$n % 2 == 0"
    same 'rework-grows-with-context warning open' "$(diagnosis)"
    same '[10,0,20,40]' "$(findings '.[0].data | [.split, .early_reworked, .late_reworked, .late_tasks]')"
}

test_steady_rework_is_no_finding() {
    contexts "\$n % 3 == 0"
    same none "$(diagnosis)"
    holds debrief-report/report.md "no sign that rework grows"
}

test_tasks_alone_cannot_tell_about_rework() {
    echo '{"type":"task","id":"1.1","status":"done"}' >events.jsonl
    debrief run -q --format markdown events.jsonl
    holds debrief-report/report.md "in one context is not recorded"
}

test_a_retrospective_keeps_to_its_own_epic() {
    local rules='[.findings[] | select(.analyzer == "reviews").rule] | sort | join(" ")'
    jq -nc '"1", "2" | {type: "epic", id: .}, {type: "task", id: "\(.)-1", epic: ., status: "done"}' \
        >events.jsonl
    commits 1 3 "$APPROVED"', task: "1-1"'
    commits 4 4 'task: "2-1"'
    attempts one 2-1 rejected rejected rejected approved
    review r 'task: "2-1", iteration: 1, verdict: "rejected", issues: [{severity: "medium"}]'
    echo '{"type":"override","id":"o","kind":"review","review":"r"}' >>events.jsonl
    debrief ingest -q events.jsonl
    same '' "$(debrief retro 1 --json | jq -r "$rules")"
    same 'review-override-against-policy review-skipped rework-streak' \
        "$(debrief retro 2 --json | jq -r "$rules")"
}

test_a_task_that_was_closed_at_the_cap_is_reported() {
    echo '{"type":"task","id":"1-1","epic":"1","status":"done"}' >events.jsonl
    review last 'task: "1-1", iteration: 3, verdict: "rejected", issues: [{severity: "medium"}]'
    same 'review-cap-reached warning open' "$(diagnosis)"
}

test_the_cap_needs_no_stated_verdict() {
    review last 'subject: "PR 5", iteration: 3, issues: [{severity: "high"}]'
    same 'review-cap-reached warning open' "$(diagnosis)"
}

test_an_issue_without_a_title_is_late_if_nothing_severe_came_before() {
    round 1 needs_revision '[{severity: "low"}]'
    round 2 needs_revision '[{severity: "high"}]'
    review a 'subject: "PR 6", iteration: 1, verdict: "rejected", issues: [{severity: "high"}]'
    review b 'subject: "PR 6", iteration: 2, verdict: "rejected", issues: [{severity: "high"}]'
    same 'review-late-severe-issue warning open' "$(diagnosis)"
    same 'PR 5' "$(findings '.[0].subject')"
}

test_needs_changes_is_too_mild_for_a_critical_finding() {
    review a 'record: "index", subject: "run", verdict: "needs-changes", issues: [{severity: "critical"}]'
    same 'review-verdict-contradicts-findings info open' "$(diagnosis)"
}

test_the_list_of_findings_is_bounded() {
    jq -nc 'range(150) | {type: "review", id: "\(.)", subject: "PR \(.)", iteration: 3,
        verdict: "rejected"}' >events.jsonl
    diagnosis >"$OUT"
    same 100 "$(findings length)"
    holds debrief-report/report.md 'leaves out the 50 changes'
}

test_an_outvoted_approval_is_not_called_a_pass() {
    review a 'subject: "PR 8", reviewer: "speed", verdict: "safe", issues: [{severity: "high"}]'
    review b 'subject: "PR 8", reviewer: "safety", verdict: "risky", issues: []'
    same 'review-verdict-contradicts-findings info open' "$(diagnosis)"
    same 'One reviewer approved PR 8 with 1 high issue open, but the review did not pass' \
        "$(findings '.[0].title')"
}

test_a_review_of_months_ago_is_history() {
    review old 'subject: "design", time: "2025-01-10T10:00:00Z", verdict: "safe", issues: [{severity: "high"}]'
    review new 'subject: "PR 9", time: "2025-06-10T10:00:00Z", verdict: "safe", issues: []'
    same 'review-verdict-contradicts-findings info' "$(diagnosis | cut -d' ' -f1,2)"
}
