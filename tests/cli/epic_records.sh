# shellcheck shell=bash
# What git adds to stories, and where an epic's records disagree.

# save DAY SUBJECT
save() {
    [ -d .git ] || git init -q
    git add -- docs "${@:3}"
    GIT_AUTHOR_DATE="2026-03-$1T10:00:00Z" GIT_COMMITTER_DATE="2026-03-$1T10:00:00Z" \
        git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m "$2"
}

plan() {
    mkdir -p docs/stories
    { echo 'development_status:' && printf '  %s\n' "$@"; } >docs/sprint-status.yaml
}

# story NUMBER STATUS TICK
story() {
    printf '# Story 1.%s: Part\n\nStatus: %s\n\n## Tasks\n\n' "$1" "$2" >"docs/stories/1-$1-part.md"
    printf -- "- [$3] %s\n" Model View Tests >>"docs/stories/1-$1-part.md"
}

# metrics TOTAL COMPLETED GATE
metrics() {
    mkdir -p docs
    cat >docs/epic-1-metrics.yaml <<END
epic_id: "1"
execution: {start_time: "2026-03-01T08:00:00Z", end_time: "2026-03-01T09:00:00Z", duration_seconds: 3600}
stories: {total: $1, completed: $2, failed: 0, skipped: $(($1 - $2))}
validation: {gate_status: $3}
END
}

analysis() {
    debrief ingest -q docs || return
    debrief analyze epics --json | jq -cr "$1"
}

disagreements() {
    analysis '.findings[] | select(.rule == "epic-records-disagree") | .summary'
}

test_commits_give_lines_test_files_and_late_fixes() {
    plan '1-1-part: review' '1-2-part: backlog'
    story 1 review x
    mkdir tests && seq 10 >cart.py && seq 5 >tests/cart.py && seq 900 >uv.lock
    save 01 'Story 1.1: the cart' cart.py tests uv.lock
    git mv cart.py basket.py && seq 6 >tests/cart.py
    save 02 'Fix review issues of story 1.1' tests
    plan '1-1-part: done' '1-2-part: backlog'
    save 03 'Close story 1.1, and plan story 1.2'
    seq 12 >basket.py
    save 04 'fix(1.1): rounding' basket.py
    same '[[18,1,1],[null,null,0]]' \
        "$(analysis '.metrics.epics.epics[0].by_story | map([.lines_changed, .test_files, .late_fixes])')"
}

# told FILTER: of each finding about story files.
told() {
    analysis ".findings[] | select(.subject == \"story files\") | $1"
}

# reviewed NUMBER LINE...: a done story with these lines at its end.
reviewed() {
    story "$1" 'done' x
    printf '%s\n' "${@:2}" >>"docs/stories/1-$1-part.md"
}

test_a_plan_that_lags_behind_a_story_names_the_line_to_change() {
    plan '1-1-part: done' '1-2-part: done' '1-3-part: backlog'
    story 1 ready-for-dev x && story 2 review x && story 3 'done' x
    same 'The plan still has story 1-3 as “backlog”, but its own file says “done”.' "$(disagreements)"
    told .fix >fix
    holds fix '“1-3-part: backlog” to “done”'
}

test_an_untouched_file_is_minor_and_nothing_once_a_commit_has_the_code() {
    plan '1-1-part: done'
    story 1 ready-for-dev ' '
    same info "$(told .severity)"
    seq 9 >cart.py && save 01 'Story 1.1: the cart' cart.py
    same '' "$(disagreements)"
}

test_old_epics_and_deleted_files_disagree_with_nothing() {
    plan '1-1-part: backlog' '1-2-part: done' && story 1 'done' x
    commit_at 2025-11-01T10:00:00Z Start
    plan '1-1-part: backlog' '1-2-part: done' '2-1-part: review' && save 01 Next
    plan '1-1-part: backlog' '1-2-part: done' '2-1-part: done' && save 02 Done
    same '' "$(disagreements)"
    plan '1-1-part: backlog' '1-2-part: done' '1-3-part: done' && save 03 Back
    same warning "$(told .severity)"
    rm docs/stories/1-1-part.md && save 04 Tidy
    same '' "$(disagreements)"
}

test_files_are_not_missed_in_another_repository() {
    local db=$PWD/.debrief/debrief.db
    plan '1-1-part: backlog' && story 1 'done' x && save 01 Plan
    debrief ingest -q docs
    git init -q other && cd other || return
    same epic-records-disagree "$(debrief analyze epics --db "$db" --json | jq -r '.findings[].rule')"
}

test_open_review_findings_are_one_finding_with_the_worst_first() {
    plan 1-{1..2}'-part: done' '1-3-part: review'
    reviewed 1 '### Review Findings' '- [ ] [Review][Patch] Lock the cart' '- [ ] [Review][Patch] Test admin/api'
    reviewed 2 '### Review Follow-ups (AI)' '- [x] [AI-Review][High] Round the tax' \
        '- [ ] [AI-Review][Low] Rename it' '- [ ] [AI-Review][Critical] Anyone can refund'
    reviewed 3 '### Review Findings' '- [ ] [Review][Patch] Still in review'
    same '["error",["1-2-part","1-1-part"],"docs/stories/1-2-part.md",13]' \
        "$(told '[.severity, .data.stories, (.evidence[0] | .file, .line)]')"
    told '.title, .fix' >text
    holds text 'Story 1-2 is marked done with 1 critical review finding still unticked'
    holds text '“Anyone can refund”'
    reviewed 2 '### Review Follow-ups (AI)' '- [x] [AI-Review][Critical] Anyone can refund'
    same 'Story 1-1 is marked done with 2 review findings still unticked' "$(told .title)"
    same true "$(told '.data | has("tests_passed") and has("chunks_failed") and has("chunks_skipped")')"
}

test_deferred_dismissed_mended_and_approved_findings_are_not_open() {
    local box='- [ ] [AI-Review][High] Lock the cart'
    plan 1-{1..6}'-part: done'
    reviewed 1 '### Review Follow-ups - deferred' "$box"
    reviewed 2 '### Review Follow-ups' "$box" '  - A false positive'
    reviewed 3 '### Review Follow-ups' "$box" '## Change Log' '- Fixed what the review found'
    reviewed 4 '### Review Follow-ups' "$box" '## Second Review' 'Outcome: Approve'
    reviewed 5 '### Review Findings' '- [ ] [Review][Defer] Lock the cart'
    reviewed 6 '## Code Review' 'Outcome: Changes Requested' '- [ ] [High] Nobody ticks these'
    same '' "$(told .title)"
}

test_a_review_of_many_rounds_stands_out() {
    plan 1-{1..4}'-part: done'
    for number in 1 2 3; do reviewed "$number" '### Review Follow-ups' '- [x] [AI-Review][Low] Typo'; done
    reviewed 4 '### Review Follow-ups - Round 9 - deferred' '- [ ] [AI-Review][High] Lock the cart'
    same 'Story 1-4 took 9 rounds of review, and ended with 1 critical or high finding deferred' \
        "$(told .title)"
}

test_a_story_without_a_status_is_done_by_its_file_or_not_counted() {
    plan 1-{1,4,5,6,7,8,9,10,11}'-part: done'
    story 2 'done' x && story 3 drafted ' '
    debrief run -q --format markdown docs
    holds debrief-report/report.md '(10 of 10 stories)'
    holds debrief-report/report.md 'the status of 1 is not recorded'
    same 0 "$(grep -c 'cannot answer' debrief-report/report.md)"
}

test_an_epic_that_its_retrospective_calls_reverted_is_not_completed() {
    plan '1-1-part: done' '2-1-part: done'
    printf '%s\n' '# Retrospective: Epic 1 - Carts' '**Epic Status:** REVERTED' >docs/epic-1-retro.md
    printf '%s\n' '# Retrospective: Epic 2 - Failed payments' >docs/epic-2-retro.md
    debrief run -q --format markdown docs
    holds debrief-report/report.md '| reverted |'
    holds debrief-report/report.md '1 of 1 stories are completed'
}

test_a_story_of_debt_names_its_epic_wherever_it_stands() {
    plan 'epic-1: done' '1-1-part: done' '' '# Later' 'TD-1-2-tidy: done'
    same 2 "$(analysis '.metrics.epics.epics[0].completed')"
}

test_tasks_that_left_the_file_are_not_unticked() {
    plan '1-1-part: done'
    story 1 'done' ' '
    save 01 Plan
    sed -i.old '/^- /d' docs/stories/1-1-part.md && rm docs/stories/*.old
    save 02 Tidy
    same '' "$(disagreements)"
}

test_a_plan_that_lags_and_a_gate_that_was_edited() {
    plan '1-1-part: done' '1-2-part: backlog'
    metrics 2 2 FAIL && save 01 'Complete 1-2-part'
    metrics 2 2 PASS && save 02 'Update the metrics'
    disagreements >told
    holds told 'The plan of epic 1 has 1 of 2 stories done, but its metrics say 2 of 2.'
    holds told "Commit $(git rev-parse --short=7 HEAD) changed"
    holds told 'the gate of epic 1 from “fail” to “pass”'
}

test_commits_name_the_stories_that_metrics_only_count() {
    metrics 2 2 PENDING
    save 01 'feat: complete 1-1-cart' && save 02 'Complete story-1.2-tax, not 11-3-other'
    same '[2,["1-1-cart",1],["1-2-tax",1]]' \
        "$(analysis '.metrics.epics.epics[0] | [.completed, (.by_story[] | [.id, .commits])]')"
}

test_a_resumed_run_does_not_time_the_whole_epic() {
    plan 1-{1..5}'-part: done'
    metrics 5 2 PENDING
    same '[5,null]' "$(analysis '.metrics.epics.epics[0] | [.completed, .duration_ms]')"
    debrief report -q --format markdown
    holds debrief-report/report.md 'only a run over 2 stories was timed, at 1 h'
}

test_an_unknown_status_is_open() {
    plan '1-1-part: done' '1-2-part: with-legal'
    same '[1,1]' "$(analysis '.metrics.epics.epics[0] | [.completed, .open]')"
}

test_one_late_story_does_not_make_its_epic_the_latest() {
    plan 1-{1..3}'-part: backlog' '2-1-part: backlog' && save 01 Plan
    plan 1-{1..2}'-part: done' '1-3-part: backlog' '2-1-part: backlog' && save 02 One
    plan 1-{1..2}'-part: done' '1-3-part: backlog' '2-1-part: done' && save 03 Two
    plan 1-{1..3}'-part: done' '2-1-part: done' && save 04 Late
    same '["1","2"]' "$(analysis '.metrics.epics.epics | map(.id)')"
}
