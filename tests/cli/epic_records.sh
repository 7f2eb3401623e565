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

test_a_done_story_is_held_against_its_own_file() {
    plan '1-1-part: done' '1-2-part: done' '1-3-part: backlog'
    story 1 ready-for-dev ' ' && story 2 review x && story 3 'done' x
    same 'Story 1-1-part is marked “done”, but its own file has 0 of 3 tasks ticked and says “ready-for-dev”. Story 1-3-part is marked “backlog”, but its own file says “done”.' \
        "$(disagreements)"
}

test_tasks_that_left_the_file_are_not_unticked() {
    plan '1-1-part: done'
    story 1 'done' ' '
    save 01 Plan
    sed -i.old '/^- /d' docs/stories/1-1-part.md && rm docs/stories/*.old
    save 02 Tidy
    same '' "$(disagreements)"
}

test_a_team_that_never_ticks_gets_one_remark() {
    plan 1-{1..4}'-part: done'
    for number in 1 2 3 4; do story "$number" 'done' ' '; done
    same "Of the files of the project's completed stories, 4 of 4 have no task ticked." "$(disagreements)"
}

test_a_plan_that_lags_and_a_gate_that_was_edited() {
    plan '1-1-part: done' '1-2-part: backlog'
    metrics 2 2 FAIL && save 01 'Complete 1-2-part'
    metrics 2 2 PASS && save 02 'Update the metrics'
    disagreements >told
    holds told 'Its plan has 1 of 2 stories done, but its metrics say 2 of 2, and commits name 1.'
    holds told "Commit $(git rev-parse --short=7 HEAD) changed"
    holds told 'its validation gate from “fail” to “pass”'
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
