# shellcheck shell=bash
# What a run without a path finds, what it leaves alone, and how little it says.

# transcript FILE SESSION
transcript() {
    mkdir -p "$(dirname "$1")"
    jq -nc --arg id "$2" '{type: "assistant", sessionId: $id, uuid: $id,
        timestamp: "2026-03-01T10:00:00Z",
        message: {id: $id, model: "claude-sonnet-4-5", usage: {input_tokens: 5, output_tokens: 7}}}' >"$1"
}

orchestrator_log() {
    echo "INFO:guardkit.orchestrator.autobuild:Starting orchestration for $1"
    echo 'INFO:guardkit.orchestrator.autobuild:Executing turn 1/5'
}

# sprint_status FILE STORY
sprint_status() {
    mkdir -p "$(dirname "$1")"
    printf 'development_status:\n  epic-1: in-progress\n  %s: done\n' "$2" >"$1"
}

imported() {
    debrief ingest -q --json "$@" | jq -r '[.files[] | select(.outcome == "imported").file] | sort | join(" ")'
}

test_records_among_documents_are_found() {
    transcript logs/night/a.jsonl a
    sprint_status docs/plan/sprint-status.yaml 1-1-login
    orchestrator_log TASK-A1 >docs/run-1.md
    same 'docs/plan/sprint-status.yaml docs/run-1.md logs/night/a.jsonl' "$(imported)"
}

test_pages_that_quote_records_are_not_records() {
    transcript line.jsonl a
    mkdir docs logs
    { printf '# Format\n```json\n' && cat line.jsonl && echo '```'; } >docs/format.md
    { seq -f 'Remark %g.' 30 && echo '```' && orchestrator_log TASK-A1 && echo '```'; } >docs/review.md
    printf '# Tasks\n\n- [x] Install it\n- [ ] Run it\n' >docs/guide.md
    echo '{"cut": [' >logs/server.json
    exits 0 debrief ingest --json
    same '[]' "$(jq -c .files "$OUT")"
    same 2 "$(wc -l <"$ERR" | tr -d ' ')"
    same docs/review.md "$(imported docs/review.md)"
    same docs/review.md "$(imported)"
}

test_a_search_stays_in_the_repository_and_out_of_the_agents_folders() {
    transcript "$PLACE/outside/a.jsonl" a
    transcript docs/other/b.jsonl b
    transcript .codex/sessions/c.jsonl c
    mkdir docs/other/.git
    ln -s "$PLACE/outside" logs
    ln -s "$PLACE/outside" docs/linked
    same '' "$(CODEX_HOME=$PWD/.codex imported)"
    same .codex/sessions/c.jsonl "$(imported)"
}

test_fixtures_examples_and_templates_are_read_only_when_named() {
    transcript docs/Examples/a.jsonl a
    transcript logs/sample-1.jsonl b
    transcript tests/fixtures/c.jsonl c
    sprint_status .claude/templates/sprint-status.yaml 1-1-made-up
    sprint_status _bmad-output/sprint-status-template.yaml 1-2-made-up
    commit_at 2026-03-01T10:00:00Z 'Add specimens'
    same '' "$(imported)$(imported .)"
    same 0 "$(rows 'SELECT count(*) FROM task')"
    same tests/fixtures/c.jsonl "$(imported tests/fixtures)"
    same .claude/templates/sprint-status.yaml "$(imported .claude/templates)"
}

test_the_task_lists_of_specs_are_found_without_the_pages_beside_them() {
    local page
    for page in .kiro/specs/{cart/tasks,cart/design,archive/login/tasks,templates/tasks}.md \
        specs/{001-pay/tasks,001-pay/checklists/requirements,example-spec/tasks}.md \
        .specify/templates/tasks-template.md; do
        mkdir -p "$(dirname "$page")"
        printf '# Tasks: %s\n\n- [x] Build %s\n' "${page//template/form}" "$page" >"$page"
    done
    commit_at 2026-03-01T10:00:00Z 'Plan'
    same '.kiro/specs/archive/login/tasks.md .kiro/specs/cart/tasks.md specs/001-pay/tasks.md' "$(imported)"
    same 3 "$(rows 'SELECT count(*) FROM task')"
}

test_other_tools_files_are_counted_and_listed_but_not_told() {
    transcript .claude/a.jsonl a
    echo '{"hooks": {}}' >.claude/settings.json
    echo '{"hooks": ' >.claude/settings.local.json
    : >.claude/.installed
    exits 0 debrief ingest --strict --json
    same 1 "$(wc -l <"$ERR" | tr -d ' ')"
    holds "$ERR" '3 files unrecognised'
    same 3 "$(jq '[.files[] | select(.outcome == "unrecognised")] | length' "$OUT")"
}

test_other_files_in_a_named_folder_take_one_line() {
    local page
    transcript plans/a.jsonl a
    echo '{"owner": "shop"}' >plans/z.json
    for page in 1 2 3 4 5 6 7; do
        echo 'A design.' >"plans/design-$page.md"
    done
    exits 0 debrief ingest plans --json
    same 2 "$(wc -l <"$ERR" | tr -d ' ')"
    holds "$ERR" "unrecognised files 'plans/z.json', 'plans/design-1.md'"
    holds "$ERR" '8 files unrecognised'
    same 8 "$(jq '[.files[] | select(.outcome == "unrecognised" and .notes[0].message)] | length' "$OUT")"
    exits 3 debrief ingest plans --strict
}

test_damaged_records_are_told_in_one_line() {
    local epic
    mkdir -p docs/sprint-artifacts
    for epic in 1 2 3 4; do
        echo '{"epic_id": "1", "stories": [' >"docs/sprint-artifacts/epic-$epic-metrics.json"
    done
    transcript logs/a.jsonl a
    exits 3 debrief ingest --strict
    same 2 "$(wc -l <"$ERR" | tr -d ' ')"
    holds "$ERR" "cannot import 'docs/sprint-artifacts/epic-1-metrics.json'"
    holds "$ERR" 'and 3 more damaged files'
}

test_with_little_found_it_names_one_next_step() {
    mkdir .entire
    exits 0 debrief run
    holds "$ERR" 'git fetch origin'
    mkdir -p "$HOME/.claude/projects"
    sprint_status docs/sprint-status.yaml 1-1-login
    exits 0 debrief run
    holds "$ERR" 'for more, add --transcripts'
}

test_a_search_takes_story_files_only_near_a_sprint_status() {
    mkdir -p docs/billing/stories docs/guide
    printf '%s\n' '# Story 1.1: Invoices' 'Status: done' '- [x] Print them' |
        tee docs/guide/1-1-invoices.md >docs/billing/stories/1-1-invoices.md
    same '' "$(imported)"
    printf '%s\n' 'development_status:' '  1-1-invoices: done' >docs/billing/sprint-status.yaml
    rm -r .debrief
    same 'docs/billing/sprint-status.yaml docs/billing/stories/1-1-invoices.md' "$(imported)"
}
