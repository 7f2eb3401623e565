# shellcheck shell=bash
# The invented library: each problem that samples/README.md lists is found, and nothing else is.

enter_library() {
    exits 0 "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" library
    cd "$PLACE/demo/library/debrief-report" || exit
}

# found FOLDER: the findings of a report, in alphabetical order.
found() {
    jq -r '.findings[] | "\(.rule) \(.subject | sub(" \\(run .*"; ""))"' "$1/findings.json" | sort
}

# followed_up EPIC
followed_up() {
    jq -r '.metrics.retrospective.follow_up[] | "\(.rule) \(.status // "not recorded")"' \
        "retro-$1/findings.json" | sort
}

PLANTED='debug-loop tests/test_renewals.py
epic-metrics-rewritten epic 4
epic-summary-mismatch epic 3
estimate-overrun 2-2-renewals
review-cap-reached pull request of 2026-02-09 15:00
review-continuation-reused pull request of 2026-02-16 15:00
review-late-severe-issue pull request of 2026-02-09 15:00
review-override-against-policy pull request of 2026-02-16 15:00
review-skipped commits
review-verdict-contradicts-findings 4-2-card-payments
rework-streak 4-2-card-payments
story-completed-in-name-only 2-2-renewals
story-completed-in-name-only 2-3-due-reminders
story-completed-in-name-only 3-2-hold-queue
task-not-split split rule
tasks-skipped skips'

test_the_report_finds_what_was_planted_and_nothing_else() {
    enter_library
    same "$PLANTED" "$(found .)"
    sed -E 's/(<[^>]*>)+/|/g' index.html | tr -d '\n' | tr -s '|' >"$PLACE/page"
    holds "$PLACE/page" '|tests/test_hold_queue.py|2026-02-16|3|A, B, A|'
    holds "$PLACE/page" '4 of 29 commits skipped review'
    holds "$PLACE/page" 'the measured 7 h 47 min'
    holds "$OUT" 'library/debrief-report/retro-3/index.html'
    xmllint --noout charts/*.svg retro-*/charts/*.svg
}

test_the_plain_files_show_all_that_needs_no_history() {
    cp -R "$ROOT/samples/library/." .
    exits 0 debrief run --strict
    same "$(grep -v -e ^review-skipped <<<"$PLANTED")" "$(found debrief-report)"
    exits 0 debrief retro
    holds "$OUT" 'Epic 4 completed 3 of 3 stories'
    exits 0 debrief retro 1 --fail-on info
}

test_the_history_ends_with_the_plain_files() {
    enter_library
    same '' "$(git status --porcelain)"
    diff -r "$ROOT/samples/library/docs" ../docs
}

test_the_healthy_epic_has_no_finding() {
    enter_library
    same '' "$(found retro-1)"
    holds retro-1/report.md 'Epic 1 completed 3 of 3 stories in 2 h 45 min.'
}

test_the_retrospective_of_epic_2_finds_its_own_problems() {
    enter_library
    same 'debug-loop tests/test_renewals.py
estimate-overrun 2-2-renewals
review-cap-reached pull request of 2026-02-09 15:00
review-late-severe-issue pull request of 2026-02-09 15:00
review-skipped commits
story-completed-in-name-only 2-2-renewals
story-completed-in-name-only 2-3-due-reminders' "$(found retro-2)"
}

test_the_retrospective_of_epic_3_finds_its_own_problems() {
    enter_library
    same 'debug-loop tests/test_hold_queue.py
epic-summary-mismatch epic 3
review-continuation-reused pull request of 2026-02-16 15:00
review-override-against-policy pull request of 2026-02-16 15:00
review-skipped commits
scope-added epic 3
story-completed-in-name-only 3-2-hold-queue
tasks-skipped skips' "$(found retro-3)"
}

test_the_retrospective_of_epic_4_finds_its_own_problems() {
    enter_library
    same 'epic-metrics-rewritten epic 4
review-verdict-contradicts-findings 4-2-card-payments
rework-streak 4-2-card-payments
task-not-split split rule' "$(found retro-4)"
}

test_epic_3_shows_every_kind_of_follow_up() {
    enter_library
    same 'debug-loop unchanged
review-cap-reached fixed
review-late-severe-issue fixed
review-skipped worse
story-completed-in-name-only better' "$(followed_up 3)"
}

test_a_workflow_that_records_no_tests_does_not_count_as_a_fix() {
    enter_library
    followed_up 4 >"$OUT"
    holds "$OUT" 'story-completed-in-name-only not recorded'
    holds "$OUT" 'review-skipped fixed'
    holds "$OUT" 'scope-added fixed'
}

test_check_plan_would_have_split_the_card_payments() {
    exits 1 debrief check plan "$ROOT/samples/library/docs/tasks/4-2-card-payments.md"
    holds "$OUT" '4-2-card-payments-F3'
    exits 0 debrief check plan "$ROOT/samples/library/docs/tasks/2-2-renewals.md"
}
