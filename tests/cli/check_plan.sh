# shellcheck shell=bash
# `debrief check plan`.

# document LINE...: writes task.md with these lines in its front matter.
document() {
    printf '%s\n' '---' 'id: P1T4' "$@" '---' >task.md
}

ruling() {
    jq -c '.metrics.planning | [.split, .review, [.parts[].id]]' "$OUT"
}

test_a_small_task_passes() {
    document 'estimated_effort: 3.5'
    exits 0 debrief check plan task.md
    holds "$OUT" 'P1T4 needs no split: it is estimated at 3 h 30 min'
    holds "$OUT" 'Plan review: quick'
    [ ! -e .debrief ]
}

test_advice_is_no_refusal() {
    document 'estimated_effort: 6h' 'components: [Rules, Pager]'
    exits 0 debrief check plan --json task.md
    same '["advised","deep",["P1T4-F1","P1T4-F2"]]' "$(ruling)"
}

test_three_components_force_a_split_and_name_the_parts() {
    document 'estimated_effort: 3-4 hours'
    printf '### Component %s\n' '1: Rules (1h)' '2: Pager' '3: Board (2 hours)' >>task.md
    exits 1 debrief check plan task.md
    holds "$OUT" 'P1T4 must be split'
    holds "$OUT" 'P1T4-F3  Board (2 h)'
}

test_a_missing_estimate_is_said_and_not_guessed() {
    document 'state: PLANNING' 'estimated_effort: 5 points'
    exits 0 debrief check plan task.md
    holds "$OUT" 'has no estimate in hours'
    exits 0 debrief check plan --json task.md
    same '[null,null,[]]' "$(ruling)"
}

test_an_amended_plan_is_reviewed_again() {
    document 'state: APPROVED' 'estimated_effort: 1h' 'amendment: Adds SMS'
    exits 0 debrief check plan task.md
    holds "$OUT" 'is amended, which needs at least a quick review'
}

test_the_thresholds_are_configurable() {
    document 'estimated_effort: 3'
    echo 'planning: {split_hours: 2, deep_review_hours: 3}' >debrief.yml
    exits 1 debrief check plan --json task.md
    same '["required","deep",["P1T4-F1","P1T4-F2"]]' "$(ruling)"
}

test_only_the_file_as_it_is_now_is_judged() {
    document 'estimated_effort: 12h' 'components: [Rules, Pager, Board]' 'state: PLANNING'
    commit_at 2026-03-01T10:00:00Z 'Plan it'
    document 'estimated_effort: 5h' 'state: PLANNING'
    exits 0 debrief check plan --json task.md
    same '["advised","deep",["P1T4-F1","P1T4-F2"]]' "$(ruling)"
}

test_another_kind_of_file_is_refused() {
    printf '%s\n' '# Tasks' '- [ ] One' >list.md
    exits 3 debrief check plan list.md
    holds "$ERR" "'list.md' is not a task document"
}
