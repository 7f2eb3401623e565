# shellcheck shell=bash
# Importing a sprint status.

write_sprint() {
    cat >"$1" <<'END'
# Epic 2: a note in the header, not a title
generated: 2026-02-01
development_status:
  # EPIC 2: Checkout
  epic-2: In-Progress
  2-1-cart-totals: done
  2-5-2fa-prompt: review # waits for a reviewer
  # 2-6-gift-cards: backlog
  rounding-hotfix: moved-to-epic-3
  epic-2-retrospective: optional

  # Epic 2.5: Refunds - PHASE 2 (3 stories)
  epic-2-5: backlog
  2-5-1-refund-form: ready-for-dev
action_items:
  - epic: 2
    action: Seed the test database once
    owner: qa
    status: open
END
}

# write_story FILE DATE STATUS
write_story() {
    printf 'last_updated: %s\ndevelopment_status:\n  epic-1: in-progress\n  1-1-login: %s\n' \
        "$2" "$3" >"$1"
}

test_epics_stories_and_action_items() {
    write_sprint plan.txt
    exits 0 debrief ingest --strict plan.txt
    same $'2|Checkout|in-progress|optional|1\n2-5|Refunds|backlog||2' \
        "$(rows 'SELECT id, title, status, retrospective, "order" FROM epic ORDER BY id')"
    same '2-1-cart-totals|2|Cart totals|done|1|6
2-5-2fa-prompt|2|2fa prompt|review|2|7
rounding-hotfix|2|Rounding hotfix|moved-to-epic-3|3|9
2-5-1-refund-form|2-5|Refund form|ready-for-dev|1|14' \
        "$(rows 'SELECT id, epic, title, status, "order", source_line FROM task
                 WHERE kind IS NULL ORDER BY source_line')"
    same '2|Seed the test database once|open' \
        "$(rows "SELECT epic, title, status FROM task WHERE kind = 'action'")"
    same 0 "$(rows "SELECT count(*) FROM task WHERE time_basis = 'recorded'")"
}

test_other_layouts() {
    cat >plan.yaml <<'END'
---
development_status:
  epic-1-search: done
  epic-1-tech-spec: done
  epic-1.5: backlog
  epic-3:
    status: in_progress
    title: Export
    stories:
      3-1-csv: { status: done, title: CSV export }
  story-1-2b-facets: done
  1-5-1-synonyms: backlog
  4-retrospective: done
END
    exits 0 debrief ingest --strict plan.yaml
    same $'1|Search|\n1.5||\n3|Export|\n4||done' \
        "$(rows 'SELECT id, title, retrospective FROM epic ORDER BY id')"
    same '1-5-1-synonyms|1.5|Synonyms
3-1-csv|3|CSV export
epic-1-tech-spec|1|Tech spec
story-1-2b-facets|1|Facets' "$(rows 'SELECT id, epic, title FROM task ORDER BY id')"
}

test_a_slug_never_replaces_a_title() {
    write_sprint plan.yaml
    echo '{"type":"task","id":"2-1-cart-totals","title":"Totals with VAT","time":"2020-01-01"}' >e.json
    exits 0 debrief ingest e.json plan.yaml
    same 'Totals with VAT|done' "$(rows "SELECT title, status FROM task WHERE id = '2-1-cart-totals'")"
}

test_the_later_commit_wins_whatever_the_file_says() {
    mkdir docs
    write_story docs/sprint-status.yaml 2099-01-01 'done'
    commit_at 2026-02-01T10:00:00Z 'Finish the login'
    write_story docs/sprint-status.yaml 2020-01-01 backlog
    commit_at 2026-02-02T10:00:00Z 'Reopen the login'
    exits 0 debrief ingest
    same backlog "$(rows 'SELECT status FROM task')"
}

test_copies_are_ordered_by_date_and_then_by_progress() {
    write_story a.yaml '02-03-2026 09:00' 'done'
    write_story b.yaml '02-03-2026 09:00' ready-for-dev
    write_story c.yaml '12-30-2025 09:00' review
    exits 0 debrief ingest a.yaml b.yaml c.yaml
    same 'done' "$(rows 'SELECT status FROM task')"
}

test_a_truncated_file_names_its_line() {
    printf 'development_status:\n  epic-1: done\n  1-1-log' >cut.yaml
    exits 3 debrief ingest cut.yaml
    holds "$ERR" 'not valid YAML'
    holds "$ERR" 'line 3'
    printf 'development_status:\n  epic-1: done\n  1-1-login: do' >word.yaml
    exits 3 debrief ingest --strict word.yaml
    holds "$ERR" "the status 'do' is cut short"
    same 0 "$(rows 'SELECT count(status) FROM task')"
    printf 'development_status:\n' >bare.yaml
    exits 3 debrief ingest bare.yaml
    holds "$ERR" 'holds no keys with statuses'
}

test_a_page_that_quotes_a_sprint_status_is_not_one() {
    printf -- '---\ntitle: Guide\n---\n\ndevelopment_status:\n  epic-1: done\n' >guide.md
    exits 3 debrief ingest guide.md
    holds "$ERR" unrecognised
}

test_the_last_of_a_repeated_key_holds_with_a_warning() {
    write_story plan.yaml 2026-02-01 review
    echo '  1-1-login: done' >>plan.yaml
    exits 0 debrief ingest plan.yaml
    holds "$ERR" 'a key is given twice'
    same 'done|5' "$(rows 'SELECT status, source_line FROM task')"
}

test_neither_an_epic_nor_a_chore_under_its_own_heading_is_its_story() {
    printf '%s\n' 'development_status:' '  epic-2-setup: done' '  epic-2: in-progress' \
        '  2-1-cart: done' '  # found in review' '  rounding: done' '' '  # Tooling' \
        '  linter: done' '  epic-3: backlog' '' '  # Stories' '  mail: backlog' >plan.yaml
    debrief ingest --quiet plan.yaml
    same in-progress "$(rows "SELECT status FROM epic WHERE id = '2'")"
    same '2-1-cart|2 epic-2-setup|2 linter| mail|3 rounding|2' \
        "$(rows 'SELECT id, epic FROM task ORDER BY id' | paste -sd ' ')"
}
