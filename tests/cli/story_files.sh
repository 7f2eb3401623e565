# shellcheck shell=bash
# Importing story files: what a story says of itself, and its reviews.

folder=docs/sprint-artifacts

sprint() {
    mkdir -p $folder
    printf 'development_status:\n  epic-2: done\n  2-3-tax: %s\n' "$1" >$folder/sprint-status.yaml
}

# story LINE...: writes the file of story 2.3.
story() {
    mkdir -p $folder
    printf '%s\n' '# Story 2.3: Sales tax' "$@" >$folder/2-3-tax.md
}

rounds() {
    rows 'SELECT verdict FROM review ORDER BY time_ms, "order", observed_ms' | paste -sd ,
}

test_a_story_tells_of_itself_and_leaves_the_sprint_status_alone() {
    sprint 'done'
    story 'Status: Ready for Dev (checked)' '**Estimate:** 1-2 days' '## Tasks' '- [ ] Round it' \
        'Estimate: 5 minutes' '### Agent Model Used' 'Model Nine'
    mv $folder/2-3-tax.md $folder/story-2.3.md
    debrief ingest
    same '2-3-tax|2|done|ready-for-dev|960|Model Nine' \
        "$(rows 'SELECT id, epic, status, own_status, estimate_minutes, model FROM task WHERE kind IS NULL')"
    same '2-3|Round it' "$(rows "SELECT parent, title FROM task WHERE kind = 'item'")"
}

test_verdicts_are_read_in_their_spellings() {
    story '## Code Review' '### Outcome' '🚨 **BLOCKED** - must be fixed first' \
        '## Senior Developer Review (AI)' '- **Outcome**: Changes Requested → Fixed' \
        '## Code Review Record' '**Reviewer:** bot | **Verdict:** ✅ Approve (after fixes)'
    debrief ingest
    same blocked_by_review,changes_made,approved "$(rounds)"
    same bot "$(rows 'SELECT reviewer FROM review WHERE reviewer NOT NULL')"
}

test_a_template_is_no_review() {
    story '### Agent Model Used' '{{model}}' '## Code Review' '### Reviewer' '### Outcome' \
        '### Findings' '| ID | Severity | Description |' '|--|--|--|' \
        '## Senior Developer Review' 'Outcome: Approve | Changes Requested | Blocked' \
        '**HIGH Severity:**' '- None'
    debrief ingest
    same '0|0' "$(rows 'SELECT (SELECT count(*) FROM review), count(model) FROM task')"
}

test_an_overwritten_review_is_an_earlier_round() {
    sprint review
    story '## Code Review' 'Date: 2026-03-02' 'Outcome: Changes Requested' '4 of 90 tests fail.'
    commit_at 2026-03-02T10:00Z 'Review it'
    sprint 'done'
    story '## Code Review' 'Date: 2026-03-02' 'Outcome: Approved'
    commit_at 2026-03-02T15:00Z 'Review it again'
    debrief ingest
    same changes_requested,approved "$(rounds)"
    same '4|90' "$(rows 'SELECT tests_failed, tests_run FROM review WHERE tests_failed NOT NULL')"
}

test_a_review_that_is_filled_in_and_ticked_stays_one() {
    sprint 'done'
    story '## Code Review' '- [x] [Low] A typo' '- [ ] [High] No rounding'
    commit_at 2026-03-02T10:00Z 'Review it'
    story '## Code Review' 'Outcome: Approve' '- [x] [Low] A typo' '- [x] [High] No rounding ✅ Fixed'
    commit_at 2026-03-02T15:00Z 'Mend it'
    debrief ingest
    same approved "$(rounds)"
    same '2|2' "$(rows 'SELECT count(*), sum(resolved) FROM review_issue')"
}

test_an_empty_box_is_open_only_where_boxes_get_ticked() {
    local wanted='map(select(.rule == "review-verdict-contradicts-findings")) | length'
    sprint 'done'
    story '## Code Review' 'Outcome: Approve' '- [ ] [High] No rounding' '- [ ] [Low] A typo'
    debrief ingest
    same 0 "$(findings "$wanted")"
    story '## Code Review' 'Outcome: Approve' '- [ ] [High] No rounding' '- [x] [Low] A typo' ''
    debrief ingest
    same 1 "$(findings "$wanted")"
}

test_counts_of_issues_found_are_not_open_issues() {
    sprint 'done'
    story '## Code Review' 'Outcome: Approve' 'Issues Found: 2 High, 1 Low'
    debrief ingest
    same high=2,low=1 "$(rows 'SELECT reported_counts FROM review')"
    same none "$(findings_in_line 'map(.rule | select(startswith("review-")))')"
}

test_deleting_its_file_takes_no_story_out_of_the_plan() {
    sprint 'done'
    story '## Tasks' '- [x] Round it'
    commit_at 2026-03-02T10:00Z 'Build it'
    rm $folder/2-3-tax.md
    commit_at 2026-03-03T10:00Z 'Tidy up'
    debrief ingest
    same 0 "$(rows "SELECT count(*) FROM change WHERE fact = '2-3-tax' AND new IS NULL")"
}

test_usual_folders_are_found_in_any_letter_case() {
    mkdir -p Docs/STORIES
    printf '# Story 4.1: Map\nStatus: draft\n' >Docs/STORIES/4.1.map.md
    debrief ingest
    same '4|draft' "$(rows 'SELECT epic, own_status FROM task')"
}

test_check_plan_takes_a_story_file() {
    story '**Effort Estimate:** 3-5 days' '## Tasks' '- [ ] Round it'
    exits 1 debrief check plan $folder/2-3-tax.md
    story '**Effort Estimate:** 1 hour'
    debrief check plan $folder/2-3-tax.md
}

test_a_reworded_issue_counts_once() {
    sprint 'done'
    story '## Code Review' 'Outcome: Blocked' '- [ ] [High] Link old-name' '- [ ] [High] No rounding'
    commit_at 2026-03-02T10:00Z 'Review it'
    story '## Code Review' 'Outcome: Blocked' '- [ ] [High] Link new-name' '- [ ] [High] No rounding'
    commit_at 2026-03-03T10:00Z 'Rename the package'
    debrief retro -q
    holds debrief-report/retro-2/report.md 'with 2 issues (2 high)'
}

test_a_bulk_commit_says_only_done_by_then() {
    sprint backlog
    echo '  2-4-fees: backlog' >>$folder/sprint-status.yaml
    commit_at 2026-03-02T12:00Z 'Plan it'
    sprint 'done'
    echo '  2-4-fees: done' >>$folder/sprint-status.yaml
    commit_at 2026-03-20T12:00Z 'Catch up'
    debrief retro -q
    holds debrief-report/retro-2/report.md ', by 2026-03-20'
    holds debrief-report/retro-2/report.md '| Done by |'
}

test_reviews_in_the_change_log_are_rounds() {
    sprint 'done'
    story '## Dev Notes' '- Code review found 7 issues last time' \
        '### Completion Notes' '- Code review: fixed 6 issues' '## Change Log' \
        '- 2026-03-02: Code review fixed 6 issues (2 HIGH, 4 LOW): 3 high scores were lost' \
        '- 2026-03-03: Code review #2 fixes (5 issues)' '- 2026-03-04: Code review #3: 2 findings (3H, 1L)'
    debrief retro -q
    holds debrief-report/retro-2/report.md '2 rounds over 1 of 1 story, with 11 issues (2 high, 4 low and 5 ungraded)'
}

test_a_note_of_a_review_section_is_no_other_round() {
    story '## Change Log' '- 2026-03-03: Code review fixed 1 issue' \
        '## Code Review' 'Date: 2026-03-02' 'Outcome: Approve' '- [x] [Low] A typo'
    debrief ingest
    same 1 "$(rows 'SELECT count(*) FROM review')"
}

test_the_story_table_gives_lines_and_test_files() {
    sprint 'done'
    commit_at 2026-03-02T10:00Z 'Plan it'
    mkdir tests
    seq 30 >tax.py
    seq 7 >tests/test_tax.py
    commit_at 2026-03-03T10:00Z 'Story 2.3: Add tax'
    debrief retro -q
    holds debrief-report/retro-2/report.md '| Lines changed | Test files |'
    holds debrief-report/retro-2/report.md '| 37 | 1 |'
}

test_a_note_may_open_with_its_fixes() {
    story '## Change Log' '- 2026-03-03: Fixed 4 code review issues: rounding (H1), a typo (L1)'
    debrief ingest
    same unknown=4 "$(rows 'SELECT reported_counts FROM review')"
}
