# shellcheck shell=bash
# The formats for CI services: github, sarif, junit and gitlab.

SUMMARY=debrief-report/summary.md
ANNOTATIONS=debrief-report/annotations.txt
SARIF=debrief-report/debrief.sarif
JUNIT=debrief-report/junit.xml
QUALITY=debrief-report/gl-code-quality-report.json

# story ID TESTS_PASSED
story() {
    jq -cn --arg id "$1" --argjson passed "$2" \
        '{type: "task", id: $id, epic: "1", status: "completed", tests_passed: $passed, time: "2026-03-01"}'
}

publish() {
    debrief run -q --format github,sarif,junit,gitlab,json --now 2026-03-22T08:00:00Z "$@" >"$OUT"
}

in_junit() {
    xmllint --xpath "$1" "$JUNIT"
}

identities() {
    jq -r '.runs[0].results[].partialFingerprints.primaryLocationLineHash' "$SARIF"
    jq -r '.[].fingerprint' "$QUALITY"
    in_junit '//testcase/@name'
}

nothing_fails() {
    same '' "$(cat "$ANNOTATIONS")"
    same '[]' "$(jq -c '.runs[0].results' "$SARIF")"
    same '[]' "$(jq -c . "$QUALITY")"
    same '0 0' "$(in_junit 'concat(count(//failure), " ", /testsuites/@failures)')"
}

enter_demo() {
    exits 0 "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo"
    cd "$PLACE/demo/shop" || exit
}

test_every_format_points_at_the_line_to_change() {
    enter_demo
    publish
    holds "$ANNOTATIONS" '::error file=agent/limits.yml,line=3,title=debrief%3A turn-limit-dropped::'
    same 'error agent/limits.yml 3' "$(jq -r '.runs[0].results[0] | .level + " " +
        (.locations[0].physicalLocation | "\(.artifactLocation.uri) \(.region.startLine)")' "$SARIF")"
    same 'critical agent/limits.yml 3' \
        "$(jq -r '.[0] | "\(.severity) \(.location.path) \(.location.lines.begin)"' "$QUALITY")"
    same agent/limits.yml "$(in_junit 'string(//testcase[failure]/@file)')"
    same "$(jq '[.findings[] | select(.severity != "info")] | length' debrief-report/findings.json)" \
        "$(in_junit 'count(//failure)')"
    same true "$(jq '.runs[0] | ([.results[].ruleId] | unique) == ([.tool.driver.rules[] |
        select(.shortDescription.text and .fullDescription.text and .help.text).id] | sort)' "$SARIF")"
}

test_the_summary_has_charts_that_github_draws_and_repeats_to_the_byte() {
    enter_demo
    publish
    holds "$SUMMARY" "$(jq -r .verdict debrief-report/findings.json)"
    holds "$SUMMARY" 'xychart-beta'
    holds "$SUMMARY" '│█'
    lacks "$SUMMARY" svg
    publish --out "$PLACE/again"
    for file in "$SUMMARY" "$ANNOTATIONS" "$SARIF" "$JUNIT" "$QUALITY"; do
        cmp "$file" "$PLACE/again/${file##*/}"
    done
}

test_a_healthy_run_gives_valid_files() {
    story 1-1 true >stories.jsonl
    publish stories.jsonl
    nothing_fails
    same 1 "$(in_junit 'count(//testcase)')"
    holds "$SUMMARY" 'Nothing in what was recorded needs attention'
}

test_an_accepted_finding_is_no_failure() {
    story 1-1 false >stories.jsonl
    echo 'accepted: [{rule: story-completed-in-name-only, reason: known, until: 2026-04-01}]' >debrief.yml
    publish stories.jsonl
    nothing_fails
    same 'Accepted until 2026-04-01: “known”.' "$(in_junit 'string(//skipped/@message)')"
    holds "$SUMMARY" 'Error, accepted: Story 1-1'
}

test_names_and_fingerprints_outlast_a_moved_line() {
    story 1-1 false >stories.jsonl
    publish stories.jsonl
    before=$(identities)
    { story 1-0 true && story 1-1 false; } >moved.jsonl
    publish moved.jsonl --db other.db
    same 'moved.jsonl 2' "$(jq -r '.[0].location | "\(.path) \(.lines.begin)"' "$QUALITY")"
    same "$before" "$(identities)"
}

test_evidence_from_elsewhere_gives_no_path() {
    story 1-1 false >"$HOME/stories.jsonl"
    story 1-2 false | publish - "$HOME/stories.jsonl"
    same 2 "$(grep -c '^::error title=' "$ANNOTATIONS")"
    same 'debrief.yml debrief.yml' "$(jq -r 'map(.location.path) | join(" ")' "$QUALITY")"
    same 2 "$(grep -c '"uri": "debrief.yml"' "$SARIF")"
    same 0 "$(in_junit 'count(//@file)')"
}

test_text_stays_text() {
    story $'@team #12 <img> ]]> \x01\n::error::x ##[group]' false >stories.jsonl
    publish stories.jsonl
    same 1 "$(wc -l <"$ANNOTATIONS")"
    lacks "$ANNOTATIONS" '##['
    for live in @team '#12' '<img'; do
        lacks "$SUMMARY" "$live"
    done
    in_junit 'string(//failure)' >"$OUT"
    holds "$OUT" '@team #12 <img> ]]>'
    jq -r '.[0].description' "$QUALITY" >"$OUT"
    holds "$OUT" '@team #12 <img> ]]>'
}

test_the_summary_is_appended_only_with_its_format() {
    story 1-1 false >stories.jsonl
    export GITHUB_STEP_SUMMARY=$PLACE/step.md
    printf 'Earlier' >"$GITHUB_STEP_SUMMARY"
    publish stories.jsonl --format sarif
    publish stories.jsonl
    same "Earlier"$'\n\n'"$(cat "$SUMMARY")" "$(cat "$GITHUB_STEP_SUMMARY")"
}

test_a_step_summary_never_passes_its_limit() {
    story 1-1 false >stories.jsonl
    export GITHUB_STEP_SUMMARY=$PLACE/step.md
    head -c $((1048576 - 4096 - 600)) /dev/zero | tr '\0' x >"$GITHUB_STEP_SUMMARY"
    publish stories.jsonl
    holds "$GITHUB_STEP_SUMMARY" "$(jq -r .verdict debrief-report/findings.json)"
    holds "$GITHUB_STEP_SUMMARY" 'Some parts are left out'
    lacks "$SUMMARY" 'Some parts are left out'
    [ "$(wc -c <"$GITHUB_STEP_SUMMARY")" -le $((1048576 - 4096)) ]
    truncate -s 1048576 "$GITHUB_STEP_SUMMARY"
    publish stories.jsonl
    same 1048576 "$(wc -c <"$GITHUB_STEP_SUMMARY")"
}

test_a_step_summary_that_cannot_be_written_is_named() {
    story 1-1 false >stories.jsonl
    exits 3 env GITHUB_STEP_SUMMARY=missing/step.md debrief run stories.jsonl --format github
    holds "$ERR" "cannot add the job summary to 'missing/step.md'"
    holds "$SUMMARY" 'Story 1-1'
}

test_its_own_files_are_not_imported() {
    story 1-1 false >stories.jsonl
    publish stories.jsonl --out artifacts
    debrief export >"$PLACE/before"
    exits 0 debrief ingest artifacts
    holds "$ERR" 'read 6 files: 0 new facts'
    debrief export | cmp - "$PLACE/before"
    sed 's/debrief findings/debrief/' artifacts/junit.xml >tests.xml
    debrief ingest -q tests.xml
    same 1 "$(rows 'SELECT count(*) FROM test_run')"
}

test_annotations_are_printed_but_never_into_json() {
    echo '{"type":"task","id":"1-1","epic":"1","status":"completed","tests_passed":false}' >stories.jsonl
    exits 0 debrief run -q stories.jsonl --format github
    same 1 "$(grep -c '^::error file=stories.jsonl,line=1' "$OUT")"
    exits 0 debrief report --json --format github
    same 1 "$(jq '.findings | length' "$OUT")"
    holds "$ERR" '::error file=stories.jsonl'
}
