# shellcheck shell=bash
# Importing Markdown task lists, story files and task documents.

items() {
    rows "SELECT $1 FROM task WHERE kind = 'item' ORDER BY \"order\", title" | paste -sd ,
}

test_each_checkbox_is_an_item() {
    cat >plan.txt <<'END'
# Shop tasks
Tasks carry `<!-- id: X -->`.
## Cart
- [x] **[Page]** Add `cart/[id]` <!-- id: 1.1 --><!-- still flaky -->
    * [/] Sum the lines
- A note
- [x](https://example.com)
1. [~] Open the account <!-- id: 7 --> <!-- Skipped: needs a signature -->
```
- [ ] An example
```
<!--
- [ ] Struck out
-->
- [ ]T014 Ship it
END
    debrief ingest plan.txt
    same '1.1|Add cart/[id]|done|4,|Sum the lines|in-progress|5,7|Open the account|skipped|8,T014|Ship it|open|15' \
        "$(items 'label, title, status, source_line')"
    same 'still flaky|,|,|needs a signature,|' "$(items 'caveat, skip_reason')"
    same 'Shop tasks|Cart' "$(rows 'SELECT DISTINCT list, heading FROM task')"
}

test_an_id_survives_ticking_and_moving_but_not_a_new_plan() {
    printf '%s\n' '# Tasks' '## A' '- [ ] Cart <!-- id: 1 -->' '- [ ] 1.1 Tax' '- [ ] Test' \
        '## B' '- [ ] Test' '- [ ] Pay <!-- id: 2 -->' >one.md
    printf '%s\n' '# Tasks' '## A' '- [x] Test' '## B' '- [x] 2.1 **Tax** ✅' '- [x] Test' \
        '- [x] Cart <!-- id: 1 -->' '- [x] Refund <!-- id: 2 -->' >two.md
    touch -d 2026-03-01 one.md
    debrief ingest two.md one.md
    same 'done|5,open|1' "$(rows 'SELECT status, count(*) FROM task GROUP BY 1' | paste -sd ,)"
    same Pay "$(rows "SELECT title FROM task WHERE status = 'open'")"
}

test_a_story_file_gives_its_tasks_and_not_its_criteria() {
    printf '%s\n' '# Story 4.12: Cart' '## Acceptance Criteria' '- [ ] It is fast' \
        '## Tasks / Subtasks' '- [x] Build it' '  - [ ] Test it' '## Review' '- [ ] A nit' >s.md
    debrief ingest s.md
    same '4-12|Build it,4-12|Test it' "$(items 'parent, title')"
}

test_instructions_and_templates_are_no_tasks_and_no_noise() {
    local boxes=('- [x] One' '- [ ] Two' '- [ ] Three')
    mkdir -p .claude docs
    printf '%s\n' '---' 'name: dev' 'description: Codes' '---' '# Tasks' "${boxes[@]}" >.claude/a.md
    printf '%s\n' '---' 'allowed-tools: Bash' '---' "${boxes[@]}" >.claude/b.md
    printf '%s\n' '## Type of change' "${boxes[@]}" >.claude/c.md
    printf '%s\n' '# Release checklist' "${boxes[@]}" >.claude/d.md
    printf '%s\n' '# Before you commit' '- [ ] Lint' '- [ ] Test' '- [ ] Push' >.claude/e.md
    printf '%s\n' '# Story {{epic}}.{{story}}' '## Tasks' '- [ ] Task 1' >.claude/f.md
    printf '%s\n' '---' 'id: adr-1' 'title: Use C' 'status: accepted' '---' >.claude/g.md
    printf '%s\n' '# Tasks' '- [ ] Real' >docs/TASKS.md
    exits 0 debrief ingest
    lacks "$ERR" .md
    same Real "$(rows 'SELECT title FROM task')"
}

test_a_document_merges_with_the_gates_state() {
    cat >task.md <<'END'
---
id: P1T4
title: "Alerts: paging"
state: APPROVED
created: 2026-03-01
estimated_effort: "12-16 hours"
amendment: Adds SMS
---
### **Component 1: Rules (2-3 hours)**
#### Component 1.1: Parser
### Component 2: Pager (on call)
- [x] Send a page
## Testing
### Component 1: Rules again
## Success criteria
- [ ] Nobody is woken
END
    echo '{"current_task": {"task_id": "P1T4", "state": "IN_PROGRESS", "branch": "alerts",
           "started": "2026-03-02T09:00:00Z"}, "progress": {"total_components": 2}}' >state.json
    debrief ingest state.json task.md
    same 'P1T4|Alerts: paging|in_progress|alerts|960|2|1' "$(rows 'SELECT id, title, status, branch,
        estimate_minutes, components, amended + 0 FROM task WHERE kind IS NULL')"
    same 'P1T4/Rules|P1T4|180,P1T4/Pager (on call)|P1T4|' "$(rows "SELECT id, parent, estimate_minutes
        FROM task WHERE kind = 'component' ORDER BY \"order\"" | paste -sd ,)"
    same 'P1T4|Send a page' "$(items 'parent, title')"
}

test_estimates_as_people_write_them() {
    local number=10 effort
    for effort in 6 1.5h '2h 30m' '4 to 6 hrs' '~3–5h (was 2h)' '30 min - 1 hour' '2 days' \
        '6 hours - 3 parts' '8+ hours' '5 points' TBD -3 0 1e99; do
        number=$((number + 1))
        printf -- '---\nid: T%s\nestimated_effort: "%s"\n---\n' $number "$effort" >$number.md
    done
    debrief ingest ./*.md
    same 360,90,150,360,300,60,960,360,480,,,,, \
        "$(rows 'SELECT estimate_minutes FROM task ORDER BY id' | paste -sd ,)"
}

test_broken_front_matter_names_its_line() {
    printf '%s\n' '---' 'id: T1' 'estimated_effort: 2' 'title: a: b' '---' >task.md
    exits 3 debrief ingest task.md
    holds "$ERR" "'task.md': line 4"
}

# checklist FILE MARK ITEM...
checklist() {
    mkdir -p "$(dirname "$1")"
    { echo '# Tasks' && printf -- "- [$2] %s\n" "${@:3}"; } >"$1"
}

ticks() {
    rows "SELECT status, count(*) FROM task WHERE kind = 'item' GROUP BY 1" | paste -sd ,
}

test_two_lists_of_one_title_stay_apart() {
    checklist cart/tasks.md x Design Build Test
    checklist tax/tasks.md ' ' Design Build Test
    debrief ingest tax
    debrief ingest cart tax
    same 'done|3,open|3' "$(ticks)"
    same 2 "$(debrief analyze planning --json | jq .metrics.planning.checklists.lists)"
    checklist tax/tasks.md x Design Build Test Ship
    debrief ingest cart tax
    same 'done|7' "$(ticks)"
}

test_a_version_saved_beside_a_list_is_that_list() {
    checklist tasks.md.bak ' ' Design Build Test
    touch -d 2026-03-01 tasks.md.bak
    checklist tasks.md x Design Build Test
    checklist other.md ' ' Design Build Test Ship
    debrief ingest tasks.md tasks.md.bak other.md
    same 'done|3,open|4' "$(ticks)"
}

test_a_copy_is_one_list_until_either_is_edited() {
    local edited
    for edited in cart tax; do
        rm -rf .debrief
        checklist cart/tasks.md ' ' Design Build Test
        checklist tax/tasks.md ' ' Design Build Test
        touch -d 2026-03-01 cart/tasks.md tax/tasks.md
        debrief ingest cart tax
        same 'open|3' "$(ticks)"
        checklist $edited/tasks.md x Design Build Test
        debrief ingest cart tax
        same 'done|3,open|3' "$(ticks)"
    done
}

test_a_moved_list_and_its_history_are_one_list() {
    checklist docs/tasks/cart/tasks.md ' ' Design Build 'Sum the lines'
    checklist docs/tasks/tax/tasks.md ' ' Design Build 'Find the rates'
    touch -d 2026-03-01 docs/tasks/*/tasks.md
    commit_at 2026-03-01T00:00:00Z plan
    debrief ingest
    mv docs/tasks/tax docs/tasks/archived
    debrief ingest
    same 'open|6' "$(ticks)"
    commit_at 2026-03-02T00:00:00Z archive
    checklist docs/tasks/archived/tasks.md x Design Build 'Find the rates'
    checklist docs/tasks/tax/tasks.md ' ' Round Print
    commit_at 2026-03-03T00:00:00Z finish
    debrief ingest
    same 'done|3,open|5' "$(ticks)"
    rm -rf .debrief
    debrief ingest
    same 'done|3,open|5' "$(ticks)"
}

test_two_tasks_keep_their_components_of_one_name() {
    local order file
    printf '%s\n' --- 'id: P1T1' 'components: [Tests (1h)]' --- >one.md
    printf '%s\n' --- 'id: P1T2' 'components: [Tests (2h)]' --- >two.md
    echo '{"step": "plan", "ci_passed": false, "zen_review": {}, "components": ["Tests"]}' >state.json
    for order in 'state.json one.md two.md' 'two.md one.md state.json'; do
        rm -rf .debrief
        for file in $order; do
            debrief ingest "$file"
        done
        same $'P1T1|60\nP1T2|120' \
            "$(rows "SELECT parent, estimate_minutes FROM task WHERE title = 'Tests' ORDER BY 1")"
    done
}

test_a_component_of_format_1_stays_if_it_is_another_tasks() {
    append_event task Tests 'kind: "component", parent: "P1T2"'
    append_event task Parser 'kind: "component", parent: "P1T1"'
    printf '%s\n' --- 'id: P1T1' 'components: [Tests, Parser]' --- >one.md
    debrief ingest events.jsonl
    debrief ingest one.md
    same 'P1T1/Parser P1T1/Tests Tests' \
        "$(rows "SELECT id FROM task WHERE kind = 'component' ORDER BY 1" | paste -sd ' ')"
}

test_a_list_in_use_may_hold_much_prose() {
    {
        echo '# Tasks: Checkout'
        for n in 1 2 3 4 5 6; do
            printf '\n- [x] T00%s Step %s\n' "$n" "$n"
            printf '\nA remark.\n%.0s' 1 2 3 4 5 6 7 8 9
        done
    } >tasks.md
    debrief ingest --quiet --strict tasks.md
    same 6 "$(rows "SELECT count(*) FROM task WHERE title LIKE '%Step%'")"
}
