# shellcheck shell=bash
# Importing what a multi-agent review leaves behind, and telling which files are of one run.

GATES=.clavain/quality-gates
VERDICTS=.clavain/verdicts

# index FILE VERDICT ENTRY...
index() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' '### Findings Index' "${@:3}" "Verdict: $2" '' '### Issues Found' '' \
        '- P0: the prose says it all again' >"$1"
}

# verdict FILE SUMMARY [TIME]
verdict() {
    mkdir -p "$(dirname "$1")"
    jq -n --arg summary "$2" --arg time "${3:-2026-01-05T10:00:00Z}" \
        '{type: "verdict", status: "NEEDS_ATTENTION", model: "haiku", tokens_spent: 0,
          findings_count: 0, summary: $summary, detail_path: "gone/x.md", timestamp: $time}' >"$1"
}

# indexes FOLDER TOPIC: two agents with three entries, of which two are the same defect.
indexes() {
    index "$1/fd-safety.md" risky "- P0 | S-1 | \"Auth\" | $2 leaks the token"
    index "$1/fd-quality.md" needs-changes "- P1 | Q-1 | \"Auth\" | $2 logs a secret" \
        "- P2 | Q-2 | \"Naming\" | $2 has two names"
}

# merged FOLDER TOPIC
merged() {
    jq -n --arg topic "$2" '{agents_launched: ["fd-safety", "fd-quality"], verdict: "risky", findings: [
        {severity: "P0", agents: ["fd-safety", "fd-quality"], title: "\($topic) exposes its token"},
        {severity: "P2", agent: "fd-quality", title: "\($topic) is named twice"}]}' >"$1/findings.json"
}

# whole_run FOLDER TOPIC [TIME]
whole_run() {
    indexes "$1" "$2"
    verdict $VERDICTS/fd-safety.json "P0x1: $2" "${3:-}"
    verdict $VERDICTS/fd-quality.json "P1x1 P2x1: $2" "${3:-}"
    merged "$1" "$2"
}

# The number of reviews, of subjects and of groups.
shape() {
    rows 'SELECT count(*), count(DISTINCT subject), count(DISTINCT "group") FROM review'
}

# entries LINE...: the severity and title of each issue that an index of these lines gives.
entries() {
    rm -rf .debrief
    index fd-a.md safe "$@"
    exits 0 debrief ingest --strict fd-a.md
    rows "SELECT severity || ' ' || summary FROM review_issue ORDER BY summary" | paste -sd ,
}

test_an_index_keeps_labels_and_counts_improvements_apart() {
    index fd-a.md needs-changes '- P0 | P0-1 | "Cache" | src/cache.c:12 frees twice' \
        '- MED | P2-1 | "Cache" | No limit' '- IMP | IMP-1 | "Cache" | Could be smaller'
    exits 0 debrief ingest --strict fd-a.md
    same 'index|fd-a|needs-changes|1' "$(rows 'SELECT record, reviewer, verdict, improvements FROM review')"
    same $'critical|p0|src/cache.c|12\nmedium|med||' \
        "$(rows 'SELECT severity, label, file, line FROM review_issue ORDER BY 1')"
}

test_entries_with_bars_are_read() {
    same 'high A,low B' "$(entries '**P1-1** | "One" | A' '- LOW | X-2 | Two | B')"
    same 'high A || B' "$(entries '- P1 | X-1 | "One" | A || B')"
    same 'high A,medium B' "$(entries '| # | Title | Severity | Fix |' '|---|:--|---|---|' \
        '| 1 | A | **High** | Lock it |' '| 2 | B | P2 | |')"
    same 'unknown A' "$(entries '- URGENT | X-1 | "One" | A')"
}

test_entries_without_bars_are_read() {
    same 'critical A,high B,medium C,critical D,low E,high F' \
        "$(entries '- [P0] A' '- P1: B' '  - P3: only a detail' '- P2 — C' '- P0-PITCH-1: D' \
            '5. **[LOW] E**' '- F6 (P1): F')"
    same 'critical A,critical High load stalls B,medium Z' \
        "$(entries '**P0 (blocks the release):**' '1. A' '2. High load stalls B' '' '**P1:** none' \
            '' '**Medium**' '3. Z')"
    same '' "$(entries '- None.')"
    same 'high A' "$(entries '- P1: A' '' 'In more detail:' '' '- P1: A again')"
}

test_a_quoted_heading_is_not_the_index() {
    printf '%s\n' '# Review' '```' '### Findings Index' '- P0 | X-1 | "S" | Example' '```' >quote.md
    exits 3 debrief ingest quote.md
    printf '%s\n' '## Findings Index' '- P2: Real' '' '---' '**VERDICT:** POLISH — nearly' >>quote.md
    exits 0 debrief ingest --strict quote.md
    same 'polish|1|6' "$(rows 'SELECT verdict, json_array_length(issues), source_line FROM review')"
}

test_a_failed_agent_did_not_find_nothing() {
    index fd-failed.md error
    index fd-clean.md safe
    exits 0 debrief ingest --strict .
    same $'fd-clean|[]\nfd-failed|' "$(rows 'SELECT reviewer, issues FROM review ORDER BY 1')"
}

test_zeros_in_a_verdict_are_unknown() {
    verdict fd-a.json 'Looks fragile'
    printf '%s\n' '--- VERDICT ---' 'STATUS: warn' 'FINDINGS: 0 (P0: 0, P1: 0, P2: 0)' '---' >fd-b.md.verdict
    printf '%s\n' '--- VERDICT ---' 'STATUS: warn' 'FINDINGS: 3 (P0: 0, P1: 1, P2: 2)' '---' >fd-c.md.verdict
    exits 0 debrief ingest --strict .
    same $'fd-a|needs_attention|||\nfd-b|warn|||\nfd-c|warn|||P0=0,P1=1,P2=2' \
        "$(rows 'SELECT reviewer, verdict, tokens, issues, reported_counts FROM review ORDER BY 1')"
}

test_unfinished_files_are_no_reviews() {
    index fd-a.md.partial risky '- P0: Half'
    verdict .fd-a.json.tmp 'P0x1'
    exits 0 debrief ingest --strict fd-a.md.partial .fd-a.json.tmp
    same '0|0|0' "$(shape)"
}

test_a_report_on_other_work_is_no_review() {
    verdict done.json 'Built it'
    jq '.type = "implementation"' done.json >builder.json
    exits 0 debrief ingest --strict builder.json
    same '0|0|0' "$(shape)"
}

test_merged_findings_are_read_in_other_spellings() {
    jq -n '{metadata: {date: "2026-01-05", agents_launched: 3}, verdict: {overall: "Needs changes"},
            severity_counts: {p0_count: 0, p1_count: 2},
            new_findings: [{severity: "P1", title: "A", agent: "fd-a (A1, A2), fd-b",
                            converging_agents: ["fd-b", "fd-c"], file: "a.c", line: 3}, 7]}' >f.json
    exits 0 debrief ingest f.json
    holds "$ERR" 'a finding is not an object'
    same 'merged|needs-changes|3|P0=0,P1=2|recorded' \
        "$(rows 'SELECT record, verdict, reviewers_launched, reported_counts, time_basis FROM review')"
    same 'high|fd-a,fd-b,fd-c|a.c|3' "$(rows 'SELECT severity, found_by, file, line FROM review_issue')"
}

test_findings_of_other_tools_are_not_taken() {
    echo '{"version":1,"findings":[{"severity":"info","agent":"x"}],"metrics":{}}' >findings.json
    echo '{"verdict":"safe","findings":[{"severity":"high","title":"CVE"}]}' >scan.json
    exits 3 debrief ingest findings.json scan.json
    same '0|0|0' "$(shape)"
}

test_the_views_of_a_run_share_a_subject_in_each_layout() {
    for folder in $GATES .clavain/reviews/login docs/research/flux-drive/login; do
        rm -rf .debrief .clavain
        whole_run "$folder" Login
        exits 0 debrief ingest --strict .
        same '5|1|2' "$(shape)"
        same 4 "$(rows 'SELECT count("group") FROM review')"
    done
}

test_three_views_of_a_run_count_its_findings_once() {
    local counted='.metrics.reviews | [.reviews, .subjects, .issues.critical, .issues.high, .issues.medium]'

    whole_run $GATES Login
    mv $GATES/findings.json .
    exits 0 debrief ingest --strict .clavain
    same '[2,1,1,1,1]' "$(debrief analyze reviews --json | jq -c "$counted")"
    mv findings.json $GATES
    exits 0 debrief ingest --strict .clavain
    same '[2,1,1,0,1]' "$(debrief analyze reviews --json | jq -c "$counted")"
}

test_a_refilled_folder_holds_another_run() {
    whole_run $GATES Login
    exits 0 debrief ingest --strict .clavain
    rm $GATES/*
    index $GATES/fd-safety.md safe '- P3: Search is wordy'
    exits 0 debrief ingest --strict .clavain
    same $'1\n5' "$(rows 'SELECT count(*) FROM review GROUP BY subject ORDER BY 1')"
    whole_run $GATES Export 2026-01-05T11:00:00Z
    exits 0 debrief ingest --strict .clavain
    same $'1\n5\n5' "$(rows 'SELECT count(*) FROM review GROUP BY subject ORDER BY 1')"
}

test_a_result_left_by_the_last_run_does_not_cover_new_indexes() {
    mkdir run
    merged run Login
    touch -d '20 minutes ago' run/findings.json
    indexes run Export
    exits 0 debrief ingest --strict run
    same '3|2|2' "$(shape)"
}

test_a_hook_may_import_each_file_as_it_is_written() {
    index $GATES/fd-safety.md risky '- P0: Login leaks the token'
    touch -d '1 minute ago' $GATES/fd-safety.md
    exits 0 debrief ingest --strict $GATES/fd-safety.md
    index $GATES/fd-quality.md safe '- P2: Login has two names'
    exits 0 debrief ingest --strict $GATES/fd-quality.md
    merged $GATES Login
    exits 0 debrief ingest --strict $GATES/findings.json
    same '3|1|2' "$(shape)"
}

test_a_verdict_meets_an_index_that_is_imported_later() {
    verdict $VERDICTS/fd-safety.json 'P0x1: Login'
    exits 0 debrief ingest --strict $VERDICTS/fd-safety.json
    indexes $GATES Login
    exits 0 debrief ingest --strict $GATES/fd-safety.md
    same '2|1|1' "$(shape)"
    same "$VERDICTS/fd-safety.json" "$(rows "SELECT source_file FROM review WHERE record = 'verdict'")"

    verdict $VERDICTS/fd-quality.json 'P1x1 P2x1: Login'
    exits 0 debrief ingest --strict $VERDICTS/fd-quality.json
    rm -r $VERDICTS
    exits 0 debrief ingest --strict $GATES
    same '4|1|2' "$(shape)"
    same 4 "$(rows 'SELECT count("group") FROM review')"
}

test_copies_and_mended_prose_change_no_count() {
    whole_run $GATES Login
    exits 0 debrief ingest --strict .clavain
    cp -r . ../moved
    mkdir alone
    cp $GATES/fd-quality.md alone
    echo 'One more thought.' >>$GATES/fd-safety.md
    exits 0 debrief ingest --strict ../moved/.clavain alone .clavain
    same '5|1|2' "$(shape)"
}

test_an_overwritten_run_is_read_from_git() {
    indexes docs/review Login
    merged docs/review Login
    commit_at 2026-01-05T10:00:00Z 'Review the login'
    indexes docs/review Export
    merged docs/review Export
    commit_at 2026-01-09T10:00:00Z 'Review the export'
    exits 0 debrief ingest --strict docs
    same $'3|commit\n3|commit' "$(rows 'SELECT count(*), max(time_basis) FROM review GROUP BY subject')"
}

test_an_entry_may_start_with_a_number_but_a_count_is_no_entry() {
    index fd-a.md risky '- P0: 2, P1: 1' '- P2: 0 findings' '- P0 | A-1 | "Disk" | 4,096 bytes are lost' \
        '- P0: 3 findings are dropped on a restart' '- P1: 404, not 403, is returned'
    debrief ingest fd-a.md
    same 'critical critical high' "$(rows 'SELECT severity FROM review_issue ORDER BY 1' | paste -sd ' ')"
}

test_a_long_report_is_read_whole() {
    { echo '# Review' && seq -f 'Line %g of the preamble' 20000; } >fd-late.md
    index tail.txt risky '- P0: Found late'
    cat tail.txt >>fd-late.md
    mapfile -t entries < <(seq -f '- P2 | Q | "Naming" | Name number %g is unclear' 8000)
    index fd-long.md risky "${entries[@]}"
    exits 0 debrief ingest --strict fd-late.md fd-long.md
    same $'1|risky\n8000|risky' "$(rows 'SELECT json_array_length(issues), verdict FROM review ORDER BY 1')"
}

test_a_run_in_a_crowded_folder_is_one_run() {
    indexes $GATES cart
    touch $GATES/note-{1..300}.txt
    debrief ingest $GATES/fd-*.md
    same 1 "$(rows 'SELECT count(DISTINCT subject) FROM review')"
}

test_equal_undated_indexes_of_two_commits_are_two_reviews() {
    index one/fd-a.md safe '- P3: A typo'
    cp -r one two
    cp -r one bare
    debrief ingest one --commit aaaa111
    debrief ingest bare
    debrief ingest two --commit bbbb222
    same $'aaaa111\nbbbb222' "$(rows 'SELECT "commit" FROM review ORDER BY 1')"
}

test_an_entry_in_a_comment_is_no_finding() {
    index fd-a.md risky '- P0 | S-1 | "Auth" | The token leaks' '- P1 | S-2 | "Auth" | Withdrawn'
    sed -i '1i **Date:** 2026-03-09' fd-a.md
    debrief ingest -q fd-a.md
    # Format 1 read past a comment's first line, and gave the next file the id of this one.
    sed -i 's/^- P1.*/<!--\n&\n-->/' fd-a.md
    debrief ingest -q fd-a.md
    same 1 "$(rows 'SELECT count(*) FROM review')"
    exits 0 debrief export
    lacks "$OUT" Withdrawn
}
