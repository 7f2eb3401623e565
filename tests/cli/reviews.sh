# shellcheck shell=bash
# The reviews analyzer, on events.

# review ID MEMBERS: the members are in jq's notation.
review() {
    jq -nc "{type: \"review\", id: \"$1\", time: \"2026-03-01T10:00Z\", $2}" >>events.jsonl
}

# round NUMBER VERDICT [ISSUES]: of pull request 5.
round() {
    review "round-$1" "subject: \"PR 5\", iteration: $1, verdict: \"$2\", issues: ${3:-null}"
}

# "none" without a finding, so that a command that fails cannot pass for a quiet one.
diagnosis() {
    debrief run -q --strict --format markdown events.jsonl || return
    findings 'map("\(.rule) \(.severity) \(.status)") | join(", ")
        | if . == "" then "none" else . end'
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
    echo '{"type":"override","id":"o","kind":"review","review":"round-3"}' >>events.jsonl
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
    holds debrief-report/report.md "only what the last review left"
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
