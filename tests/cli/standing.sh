# shellcheck shell=bash
# Findings over time: first and last seen, --new-only, and acceptances.

# story ID STATUS TESTS_PASSED DAY
story() {
    echo "{\"type\":\"task\",\"id\":\"$1\",\"epic\":\"1\",\"status\":\"$2\",\"tests_passed\":$3," \
        "\"time\":\"2026-03-0$4\"}" >>stories.jsonl
}

run_on() {
    debrief run -q stories.jsonl --format json --now "2026-03-0$1" "${@:2}"
}

test_a_finding_keeps_its_first_and_last_day() {
    story 1-1 completed false 1
    debrief ingest -q stories.jsonl
    same '[null,null]' "$(findings '[.[0].first_seen, .[0].last_seen]')"
    run_on 2
    run_on 5 --format json,md
    same '2026-03-02 2026-03-05' "$(jq -r '.findings[0] | "\(.first_seen) \(.last_seen)"' debrief-report/findings.json)"
    holds debrief-report/report.md 'First reported on 2026-03-02'
}

test_new_only_fails_once_for_each_finding() {
    story 1-1 completed false 1
    exits 1 run_on 1 --fail-on error --new-only
    exits 0 run_on 2 --fail-on error --new-only
    exits 1 run_on 2 --fail-on error
    story 1-2 completed false 3
    exits 1 run_on 3 --fail-on error --new-only
    exits 0 run_on 4 --fail-on error --new-only
}

test_a_finding_that_comes_back_is_new_again() {
    story 1-1 completed false 1
    exits 1 run_on 1 --fail-on error
    story 1-1 completed true 2
    exits 0 run_on 2 --fail-on info
    story 1-1 completed false 3
    exits 1 run_on 3 --fail-on error --new-only
}

test_looking_at_findings_does_not_use_up_their_newness() {
    story 1-1 completed false 1
    debrief ingest -q stories.jsonl
    debrief analyze >"$OUT"
    debrief report -q --format json
    debrief run -q stories.jsonl --format json --until 2026-03-05
    exits 1 run_on 6 --fail-on error --new-only
}

test_a_report_that_cannot_be_written_leaves_its_findings_new() {
    story 1-1 completed false 1
    touch blocked
    exits 3 run_on 1 --out blocked/report
    exits 1 run_on 1 --fail-on error --new-only
}

test_an_accepted_finding_fails_no_build_until_its_day_has_passed() {
    story 1-1 completed false 1
    run_on 1
    echo "accepted: [{id: $(findings '.[0].id'), reason: the test is wrong, until: 2026-03-04}]" >debrief.yml
    exits 0 run_on 4T23:00 --fail-on info --format json,html
    same 'open the test is wrong 2026-03-04' "$(jq -r '.findings[0] | "\(.status) \(.accepted.reason) \(.accepted.until)"' debrief-report/findings.json)"
    holds debrief-report/index.html 'Nothing needs attention beyond what is accepted'
    exits 1 run_on 5 --fail-on error --new-only
    holds debrief-report/findings.json 'accepted until 2026-03-04, which has passed'
}

test_an_acceptance_by_rule_can_keep_to_a_subject() {
    story 1-1 completed false 1
    story 1-2 completed false 1
    echo 'accepted: [{rule: story-completed-in-name-only, subject: 1-2, reason: known, until: 2026-04-01}]' >debrief.yml
    exits 1 run_on 2 --fail-on error
    same '1-1 false,1-2 true' "$(findings 'map("\(.subject) \(.accepted != null)") | join(",")' --now 2026-03-02)"
}

test_an_acceptance_needs_a_reason_and_an_end() {
    printf 'accepted:\n  - {rule: story-failed, until: 2026-04-01}\n' >debrief.yml
    exits 2 debrief run
    holds "$ERR" "line 2"
    printf 'accepted:\n  - {rule: story-failed, reason: known}\n' >debrief.yml
    exits 2 debrief run
    holds "$ERR" "'until' must be given as a date"
}

test_only_a_gate_moves_the_baseline_and_nightly_has_its_own() {
    local nightly=(debrief nightly stories.jsonl --out nights --format json --fail-on error --new-only)
    story 1-1 completed false 1
    run_on 1
    run_on 1 --new-only
    exits 1 "${nightly[@]}"
    exits 1 run_on 2 --fail-on error --new-only
    exits 0 "${nightly[@]}"
    story 1-2 completed false 3
    exits 1 run_on 3 --fail-on error --new-only
    exits 1 "${nightly[@]}"
}
