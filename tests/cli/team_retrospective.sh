# shellcheck shell=bash
# Importing the action items of a team's own retrospective.

actions() {
    rows "SELECT epic, title, status FROM task WHERE kind = 'action' ORDER BY epic, \"order\""
}

write_first() {
    cat >epic-1-retro.md <<'END'
# Retrospective: Epic 1 — Cart
## What went well
- Reviews were quick
## Action Items
1. **Seed the test database once per run**
   - Owner: QA
2. Pin the browser version in CI
- [ ] Write the runbook for refunds
- [ ] Write the runbook for payouts
- [x] Delete the old cart
### Team Agreements
- Be kind
END
}

test_actions_in_lists_tables_and_headings() {
    write_first
    cat >epic-2-retro.md <<'END'
# Epic 2 Retrospective
## 4. Action Items
| # | Action | Status |
|---|---|---|
| | Split the cart module | Pending |

**Action 2: Record payment fixtures** ✅ **COMPLETED**
- Why: the sandbox is slow
### 3. Review migrations in pairs
- Start with the next one
## Next epic
- Refunds
END
    exits 0 debrief ingest --strict epic-1-retro.md epic-2-retro.md
    same '1|Seed the test database once per run|
1|Pin the browser version in CI|
1|Write the runbook for refunds|
1|Write the runbook for payouts|
1|Delete the old cart|done
2|Split the cart module|
2|Record payment fixtures|done
2|Review migrations in pairs|' "$(actions)"
}

test_a_later_retrospective_settles_only_what_it_clearly_names() {
    write_first
    exits 0 debrief ingest .
    cat >epic-2-retro.md <<'END'
# Epic 2 Retrospective
## Previous Retro Follow-Through (Epic 1)
| Action | Status |
|---|---|
| Pin the browser version | ❌ |
| Seed the test database | ✅ Partially |
| Write the runbook | Done |
| Something else entirely | Done |
END
    exits 0 debrief ingest .
    same '1|Seed the test database once per run|in-progress
1|Pin the browser version in CI|open
1|Write the runbook for refunds|
1|Write the runbook for payouts|
1|Delete the old cart|done' "$(actions)"
}

test_an_action_that_the_sprint_status_tracks_counts_once() {
    write_first
    printf '%s\n' 'development_status: {epic-1: done}' 'action_items:' \
        '  - {id: a1, epic: 1, action: Pin the browser version, status: done}' >sprint-status.yaml
    exits 0 debrief ingest .
    same '1|Pin the browser version|done' "$(actions | grep Pin)"
}

test_a_report_of_debrief_is_no_retrospective_of_the_team() {
    write_first
    printf '\n<sub>Written by debrief 1.0</sub>\n' >>epic-1-retro.md
    debrief ingest epic-1-retro.md || true
    same '' "$(actions)"
}
