# shellcheck shell=bash
# What a new user sees: one kind of file, and no config.

test_runs_that_record_only_success_get_no_turn_limit_figure() {
    append_event run a 'outcome: "success", cost_usd: 1'
    append_event run b 'outcome: "success", cost_usd: 2'
    debrief run -q --format markdown events.jsonl
    lacks debrief-report/report.md 'Hit the turn limit'
    lacks debrief-report/report.md '## Turn limits'
    holds debrief-report/report.md '**turn-limits:** Needs'
}

test_junit_files_alone_give_their_result_and_the_next_step() {
    echo '<testsuite name="s"><testcase classname="c" name="a"/>
        <testcase classname="c" name="b"><failure/></testcase></testsuite>' >junit.xml
    debrief run -q --format markdown junit.xml
    holds debrief-report/report.md 'In 1 test run, 1 of 2 tests failed.'
    holds debrief-report/report.md 'import them with --scope full'
}

test_the_sample_cites_what_shows_a_flaw_and_reads_as_english() {
    debrief run -q --format markdown "$ROOT/samples/library"
    same '["epic-2-metrics.json","epic-3-metrics.json"]' "$(findings 'map(select(.rule ==
        "story-completed-in-name-only") | .evidence[0].file | split("/")[-1]) | unique')"
    holds debrief-report/report.md 'The review of the pull request of 2026-02-09'
    findings 'map(.fix)' >"$OUT"
    holds "$OUT" 'Give the task to a person'
    holds debrief-report/report.md 'got stuck twice'
    lacks debrief-report/report.md 'of pull request of'
}

test_the_verdict_on_several_projects_says_where() {
    append_event task 1-1 'project: "Mall", epic: "1", status: "done", tests_passed: false'
    append_event task 1-1 'project: "kiosk", epic: "1", status: "done"'
    exits 0 debrief run --format markdown events.jsonl
    holds "$OUT" 'One problem needs attention: in Mall, story 1-1 was marked completed'
}

test_another_word_for_a_command_leads_to_it() {
    exits 2 debrief import
    holds "$ERR" "did you mean 'ingest'?"
}

test_a_second_import_counts_every_file_as_unchanged() {
    cp -r "$ROOT/samples/library/.clavain" .
    debrief ingest -q
    exits 0 debrief ingest
    holds "$ERR" 'read 0 files: 0 new facts; 3 files unchanged'
}

test_a_sprint_status_alone_is_not_called_really_done() {
    printf 'development_status:\n  epic-1: done\n  1-1-a: done\n  epic-2: done\n  2-1-b: done\n' >sprint-status.yaml
    printf '  2-%d-more: done\n' 2 3 4 >>sprint-status.yaml
    debrief run -q --format markdown
    holds debrief-report/report.md 'Stories completed: **100%** (5 of 5 stories)'
    lacks debrief-report/report.md 'really done'
}

test_the_time_in_epics_is_the_measured_one_or_says_that_it_is_not() {
    append_event epic 1 'status: "completed", duration_ms: 7200000, is_estimated: true'
    debrief run -q --format markdown events.jsonl
    holds debrief-report/report.md 'Time in epics, partly estimated: **2 h**'
    append_event epic 1 'end_time: "2026-03-01T12:00Z"'
    append_event change c 'time: "2026-03-02T09:00Z", commit: "abcdef012345", fact_type: "epic",
        fact: "1", field: "duration_ms", old: 18000000, new: 7200000'
    debrief run -q --format markdown events.jsonl
    holds debrief-report/report.md 'Time in epics: **5 h**'
}

test_a_mistyped_path_gets_its_error_and_no_advice() {
    exits 3 debrief run lgos/
    holds "$ERR" "cannot import 'lgos"
    lacks "$ERR" 'try naming your files'
}

test_a_small_run_prints_what_was_measured_and_only_names_the_rest() {
    append_event run a 'outcome: "success", cost_usd: 3'
    exits 0 debrief run --format markdown events.jsonl
    holds "$OUT" 'Tokens and cost'
    holds "$OUT" 'Not measured: turn-limits, epics'
    lacks "$OUT" 'Needs'
    holds debrief-report/report.md '**epics:** Needs'
    exits 0 debrief analyze
    holds "$OUT" 'epics: Needs'
}

test_the_markdown_report_stays_short_and_says_so() {
    jq -nc 'range(60) as $epic | {type: "epic", id: "\($epic)", project: "p\($epic)"},
        (range(5) | {type: "task", id: "\($epic)-\(.)", epic: "\($epic)", project: "p\($epic)",
            status: "failed", time: "2026-03-09T10:00:00Z"})' >events.jsonl
    debrief run -q --format markdown events.jsonl
    holds debrief-report/report.md 'This page is shortened'
    holds debrief-report/report.md '## Findings'
    (($(wc -w <debrief-report/report.md) < 3000)) || fail 'report.md has 3,000 words or more'
}

test_evidence_links_to_a_committed_line_and_holds_no_password() {
    git init -q
    git remote add origin https://ada:hunter2@gitlab.com/team/web/shop.git
    echo '{"type":"run","id":"r","time":"2026-03-09T10:00Z","task":"t","outcome":"error","cause":"auth"}' \
        >'my (runs).jsonl'
    commit_at 2026-03-09T11:00:00Z 'Keep a run'
    debrief run -q --now 2026-03-10 ./*.jsonl
    local url
    url="https://gitlab.com/team/web/shop/-/blob/$(git rev-parse HEAD)/my%20%28runs%29.jsonl?plain=1#L1"
    holds debrief-report/report.md "]($url)"
    holds debrief-report/index.html "<a href=\"$url\">"
    lacks debrief-report/index.html hunter2
    echo >>'my (runs).jsonl'
    debrief run -q --now 2026-03-10 ./*.jsonl
    lacks debrief-report/report.md gitlab.com
}

test_the_report_counts_unrecognised_files_without_listing_them() {
    mkdir logs
    printf '%s\n' 'development_status:' '  1-1-cart: done' >logs/sprint-status.yaml
    echo '{"theme": "dark"}' >logs/editor.json
    debrief ingest --quiet logs
    debrief report --quiet
    holds debrief-report/index.html 'passed over 1 unrecognised file'
    lacks debrief-report/index.html editor.json
}

test_the_report_says_which_files_were_not_read() {
    mkdir logs
    append_event run a 'outcome: "success", cost_usd: 1'
    { cat events.jsonl && echo '{"type": "run", "id": "b", "turns": "many"}'; } >logs/a.jsonl
    echo '<testsuite name="s"><testcase' >logs/b.xml
    echo '{"editor": "vim"}' >logs/c.json
    exits 0 debrief run -q --format markdown logs
    holds debrief-report/report.md 'Read 1 file, 1 of them with parts skipped; 1 file could not be imported; passed over 1 unrecognised file.'
    same '| logs/b.xml | **failed**,| logs/a.jsonl | **partly read**' \
        "$(grep -o '^| logs/[^|]*| [^|]*\*' debrief-report/report.md | paste -sd,)"
    holds debrief-report/report.md '**partly read** | line 2: '
}
