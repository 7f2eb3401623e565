# shellcheck shell=bash
# The planning analyzer.

# finished ID ESTIMATE TAKEN [MEMBERS]: both in minutes.
finished() {
    append_event task "$1" "status: \"done\", estimate_minutes: $2, duration_ms: ($3 * 60000), ${4:-}"
}

# diagnosis FILE
diagnosis() {
    debrief ingest -q "$1" || return
    findings_in_line 'map("\(.rule) \(.severity)")' planning
}

metrics() {
    debrief analyze --json planning | jq -c ".metrics.planning | $1"
}

# list DAY LINE...: commits a version of the task list.
list() {
    printf '%s\n' '# Tasks' "${@:2}" >TASKS.md
    commit_at "2026-03-0$1T10:00:00Z" "Day $1"
}

test_fair_estimates_get_no_finding() {
    for n in 1 2 3 4 5 6 7 8; do finished "T$n" 60 $((40 + 5 * n)); done
    append_event task todo 'kind: "action", status: "skipped", estimate_minutes: 900'
    same none "$(diagnosis events.jsonl)"
    same '[8,4,1,0]' "$(metrics '[(.estimates | .measured, .over, .median_ratio), .skipped.tasks]')"
}

test_a_regular_miss_is_one_warning_and_a_single_one_is_none() {
    finished T1 60 180
    same 'estimate-overrun info' "$(diagnosis events.jsonl)"
    for n in 2 3 4 5 6 7; do finished "T$n" 60 150; done
    same 'estimates-too-low warning' "$(diagnosis events.jsonl)"
}

test_the_time_taken_says_where_it_comes_from() {
    local ended='status: "done", estimate_minutes: 60, end_time: "2026-03-01T11:00Z"'
    append_event task tried "$ended"
    append_event attempt a1 'task: "tried", end_time: "2026-03-01T10:10Z"'
    append_event attempt a2 'task: "tried", end_time: "2026-03-01T10:20Z"'
    append_event task timed "$ended"
    append_event task dated "$ended, time: \"2026-03-01\""
    append_event task ended "$ended, time: null"
    debrief ingest -q events.jsonl
    same '[4,5400000,0,1,1]' "$(metrics '.estimates | [.estimated, .actual_ms,
        (.measured_by | .duration, .attempts, .elapsed)]')"
}

test_failed_attempts_alone_do_not_time_a_finished_task() {
    local taken='.estimates | [.actual_ms, (.measured_by | .attempts, .elapsed)]'
    append_event task T1 'status: "done", estimate_minutes: 60, end_time: "2026-03-01T11:00Z"'
    append_event attempt a1 'task: "T1", status: "failed", end_time: "2026-03-01T10:01Z"'
    debrief ingest -q events.jsonl
    same '[3600000,0,1]' "$(metrics "$taken")"
    append_event attempt a2 'task: "T1", status: "approved", end_time: "2026-03-01T10:20Z"'
    debrief ingest -q events.jsonl
    same '[1260000,1,0]' "$(metrics "$taken")"
}

test_oversized_tasks_are_held_against_the_others() {
    finished parent 900 900
    finished parent-F1 60 60 'review_iterations: 1'
    same none "$(diagnosis events.jsonl)"
    finished big 300 300 'components: 3, review_iterations: 3'
    same 'task-not-split info' "$(diagnosis events.jsonl)"
    for n in 1 2 3 4; do
        append_event task "big$n" 'status: "failed", estimate_minutes: 480'
        finished "small$n" 60 60 'test_attempts: 1'
    done
    same 'task-not-split warning' "$(diagnosis events.jsonl)"
    same '[5,5,5,0]' "$(metrics '.split | [.required, .no | .judged, .troubled]')"
}

test_a_tick_that_does_not_work_is_a_warning_until_its_comment_goes() {
    local rest=('- [x] Tax <!-- was broken, fixed now -->' '- [x] Pay <!-- see the wiki -->')
    printf '%s\n' '# Tasks' "- [x] Cart <!-- doesn't work in Safari -->" "${rest[@]}" >TASKS.md
    touch -d 2026-03-01 TASKS.md
    same 'ticked-but-not-working warning' "$(diagnosis TASKS.md)"
    same '[2]' "$(findings '[.[0].evidence[].line]' planning)"
    printf '%s\n' '# Tasks' '- [x] Cart' "${rest[0]}" >TASKS.md
    same none "$(diagnosis TASKS.md)"
    same '[2,null]' "$(metrics '[.checklists.items, .scope]')"
}

test_skips_are_gathered_by_reason() {
    printf '%s\n' '# Tasks' '- [~] DNS <!-- Skipped: Manual -->' '- [~] Mail' \
        '- [~] TLS <!-- skipped: manual -->' >TASKS.md
    same 'tasks-skipped info' "$(diagnosis TASKS.md)"
    same '[["Manual",2],[null,1]]' "$(metrics '.skipped.reasons | map([.reason, .tasks])')"
}

test_scope_is_what_came_after_the_start_and_is_no_rewording() {
    list 1 '- [ ] Cart' '- [ ] Tax <!-- id: 2 -->'
    list 2 '- [ ] Cart' '- [ ] Tax <!-- id: 2 -->' '- [ ] Pay'
    list 3 '- [x] Cart' '- [ ] Tax <!-- id: 2 -->' '- [ ] Pay'
    list 4 '- [x] Cart' '- [ ] Sales tax <!-- id: 2 -->' '- [ ] Pay' '- [ ] Refund <!-- id: 9 -->'
    same 'scope-added info' "$(diagnosis TASKS.md)"
    same '[["9"],3]' "$(findings '.[0].data | [.tasks, .planned]' planning)"
    same '[1,1,0,4]' "$(metrics '[(.scope | .added, .reworded, .dropped), .checklists.items]')"
}

test_follow_ups_and_bullets_that_became_boxes_are_no_added_scope() {
    list 1 '- [x] Cart' '- [ ] Tax' '  - Round **each** line'
    list 2 '- [x] Cart' '- [ ] Tax' '  - [ ] Round **each** line' '- [ ] [Review][Patch] Lock it'
    same none "$(diagnosis TASKS.md)"
    same 0 "$(metrics .scope.added)"
}

test_splits_are_no_added_scope_but_debt_can_crowd_out_the_plan() {
    printf '%s\n' 'development_status:' '  epic-1: in-progress' '  1-1-cart: done' \
        '  1-2-tax: backlog' >sprint-status.yaml
    commit_at 2026-03-01T10:00:00Z Start
    printf '  %s: backlog\n' 1-2a-rates 1-2b-forms >>sprint-status.yaml
    commit_at 2026-03-02T10:00:00Z Split
    same none "$(diagnosis sprint-status.yaml)"
    printf '  %s: done\n' TD-1-{1..5}-tidy >>sprint-status.yaml
    commit_at 2026-03-03T10:00:00Z Debt
    same 'scope-added warning' "$(diagnosis sprint-status.yaml)"
    same 'Since work began, epic 1 has gained 5 stories of debt and review follow-up, while 3 of its other stories have not begun' \
        "$(findings '.[0].title' planning)"
    same 0 "$(metrics .scope.added)"
}

test_an_addition_that_was_reworded_as_it_was_ticked_is_not_open() {
    list 1 '- [x] Cart' '- [ ] Tax'
    list 2 '- [x] Cart' '- [ ] Tax' '- [ ] Pay'
    list 3 '- [x] Cart' '- [ ] Tax' '- [x] Pay, by card'
    same none "$(diagnosis TASKS.md)"
}

test_a_regenerated_list_has_not_grown() {
    list 1 '- [x] Cart <!-- id: 1 -->' '- [x] Tax <!-- id: 2 -->'
    list 2 '- [ ] Mail <!-- id: 1 -->' '- [ ] Push <!-- id: 2 -->' '- [ ] SMS <!-- id: 3 -->'
    same none "$(diagnosis TASKS.md)"
    same '[0,1]' "$(metrics '.scope | [.added, .regenerated]')"
}

test_an_epic_that_grows_by_a_quarter_is_a_warning_and_a_new_epic_is_not() {
    printf '%s\n' 'development_status:' '  epic-1: in-progress' '  1-1-cart: done' \
        '  1-2-tax: backlog' >sprint-status.yaml
    commit_at 2026-03-01T10:00:00Z Start
    printf '  %s: backlog\n' 1-3-pay 1-4-refund epic-2 2-1-mail 2-2-push >>sprint-status.yaml
    commit_at 2026-03-02T10:00:00Z Grow
    same 'scope-added warning' "$(diagnosis sprint-status.yaml)"
    same 'Epic 1 gained 2 stories after work on it had begun' "$(findings '.[0].title' planning)"
    printf '%s\n' 'development_status:' '  epic-1: done' >sprint-status.yaml
    printf '  %s\n' 1-{1-cart,2-tax,3-pay}': done' '1-4-refund: cancelled' >>sprint-status.yaml
    commit_at 2026-03-03T10:00:00Z Finish
    same none "$(diagnosis sprint-status.yaml)"
    same 2 "$(metrics .scope.added)"
    debrief retro 1 >retro.txt
    holds retro.txt 'Epic 1 gained 2 stories'
}

test_a_retrospective_speaks_of_its_own_stories_and_their_items() {
    finished 4-1-cart 60 90 'epic: "4"'
    finished 5-1-mail 60 600 'epic: "5"'
    printf '%s\n' '# Story 4.1: Cart' '- [x] Sum it' '- [~] Ship it' >cart.md
    printf '%s\n' '# Story 5.1: Mail' '- [x] Send it <!-- does not work -->' >mail.md
    debrief ingest -q events.jsonl cart.md mail.md
    same '[1,1.5,2,1,0]' "$(debrief retro 4 --json | jq -c '.metrics.planning |
        [(.estimates | .measured, .median_ratio), (.checklists | .items, .skipped, .not_working)]')"
}

test_stories_that_come_up_in_metrics_are_no_added_scope() {
    local head='{epic_id: "1", execution: {start_time: "2026-03-01T08:00:00Z"}}' day
    printf '%s\n' 'development_status:' '  epic-1: in-progress' '  1-1-a: done' '  1-2-b: backlog' \
        '  1-3-c: backlog' >sprint-status.yaml
    for day in 1 2 3; do
        jq -nr "$head + {stories: {completed: $day}, issues: [range($day) |
            {story: \"1-\(. + 1)-\([97 + .] | implode)\", type: \"arch_violations\"}]} |
            to_entries[] | \"\(.key): \(.value | tojson)\"" >epic-1-metrics.yaml
        commit_at "2026-03-0${day}T10:00:00Z" "Day $day"
    done
    debrief ingest -q sprint-status.yaml
    same none "$(diagnosis epic-1-metrics.yaml)"
    same 2 "$(rows "SELECT count(*) FROM change WHERE field = 'id' AND fact_type = 'task'")"
}

test_a_small_addition_that_is_done_stands_only_in_the_table() {
    list 1 '- [x] Cart' '- [ ] Tax'
    list 2 '- [x] Cart' '- [ ] Tax' '- [ ] Pay'
    list 3 '- [x] Cart' '- [ ] Tax' '- [x] Pay'
    same none "$(diagnosis TASKS.md)"
    same 1 "$(metrics .scope.added)"
}

test_an_event_that_gives_a_task_its_first_status_adds_it() {
    append_event task 1-1 'epic: "1", status: "done"'
    append_event task 1-2 'epic: "1", status: "backlog", time: "2026-03-02T10:00Z"'
    append_event change c 'time: "2026-03-02T10:00Z", fact: "1-2", field: "status", new: "backlog"'
    same 'scope-added info' "$(diagnosis events.jsonl)"
}

test_estimates_are_drawn() {
    finished a 60 70
    finished b 60 30
    debrief run -q --format markdown events.jsonl
    holds debrief-report/report.md 'a has the highest ratio'
}

test_a_bias_in_few_estimates_is_too_uncertain_to_fail_a_build() {
    local i
    for i in {1..7}; do
        finished "t$i" 60 120
    done
    same 'estimates-too-low warning' "$(diagnosis events.jsonl)"
    exits 0 debrief analyze planning --fail-on warning
}
