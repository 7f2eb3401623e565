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
- [ ] T014 Ship it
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
    same 'Rules|P1T4|180,Pager (on call)|P1T4|' "$(rows "SELECT id, parent, estimate_minutes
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
