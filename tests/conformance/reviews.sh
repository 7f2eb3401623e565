# shellcheck shell=bash
# The reviews analyzer and its check on the corpus: the true findings, and no others.

GATE=$CORPUS/gate/data

diagnosis() {
    findings_in_line 'map(select(.analyzer == "reviews") | "\(.rule) \(.severity) \(.status)")'
}

metrics() {
    debrief analyze reviews --json | jq -c ".metrics.reviews | $1"
}

# generation LETTER: all its snapshots, and its commits.
generation() {
    git init -q
    git fast-import --quiet <"$GATE/gen-$1/history.fast-import"
    git checkout -q "$(git for-each-ref --sort=-committerdate --count=1 --format='%(refname:short)')"
    debrief ingest -q --project shop "$GATE/gen-$1"/0*
    debrief ingest -q --project shop
}

test_generation_a_is_healthy() {
    generation a
    same none "$(diagnosis)"
    same '[2,0,0]' "$(metrics '.commits | [.judged, .unmarked, .bypassed]')"
}

test_generation_b_overrides_within_the_policy() {
    generation b
    same none "$(diagnosis)"
    same '[1,1]' "$(metrics '[.reached_cap, .overrides.within_policy]')"
}

test_generation_b_is_at_the_cap_while_its_override_leaves_no_trace() {
    debrief ingest -q "$GATE"/gen-b/0[1-5]*
    same 'review-cap-reached warning open' "$(diagnosis)"
}

test_generation_c_bypasses_one_review_and_says_why() {
    generation c
    same 'review-skipped info open' "$(diagnosis)"
    same "$(grep -c 'override variable' "$GATE/gen-c/actions.tsv")" "$(metrics .commits.bypassed)"
}

# It shares a continuation id between the reviews of one commit, which is no fault.
test_generation_d_bypasses_one_more() {
    generation d
    same 'review-skipped info open' "$(diagnosis)"
    same '[6,0,2]' "$(metrics '.commits | [.judged, .unmarked, .bypassed]')"
}

test_the_design_finds_a_critical_issue_late() {
    debrief ingest -q "$GATE/design"
    same 'review-late-severe-issue warning resolved' "$(diagnosis)"
}

test_the_check_decides_as_the_gate_did() {
    local snapshot decision
    while read -r snapshot decision; do
        debrief check review --json "$GATE/$snapshot/workflow-state.json" >"$OUT" || true
        same "$snapshot $decision" "$snapshot $(jq -r .metrics.reviews.decision "$OUT")"
    done <<'END'
gen-a/02-needs-revision/claude fix
gen-a/03-ready/claude approve
gen-a/04-committed/claude none
gen-b/04-pr-pending/claude wait
gen-b/05-override-left-no-trace/claude escalate
gen-b/06-override/claude override
gen-c/02-blocked/claude fix
gen-c/03-ready/claude approve
gen-c/05-pr-reviewed/claude fix
gen-d/02-needs-revision/ai_workflow fix
gen-d/03-ready/ai_workflow approve
gen-d/05-pr-phase/ai_workflow approve
design override
END
}

test_exports_of_pull_requests_raise_nothing() {
    debrief ingest -q "$CORPUS"/epics/data/reviews/{pr9,rest,graphql,codex}*
    same none "$(diagnosis)"
    same 3 "$(metrics '.reviewers | map(select(.name | test("coderabbit|devin|gemini"))) | length')"
}

test_one_multi_agent_verdict_contradicts_its_findings_and_two_are_too_mild() {
    debrief ingest -q "$CORPUS/epics/data/verdicts"
    same '["warning","info","info"]' \
        "$(findings 'map(select(.rule == "review-verdict-contradicts-findings").severity)')"
    same index-p0-but-safe.md "$(findings '.[0].evidence[0].file | split("/")[-1]')"
}

test_the_views_of_a_multi_agent_run_count_once() {
    debrief ingest -q "$CORPUS/epics/data/verdicts/run"
    same '[3,1,5,6,3]' "$(metrics '[.reviews, (.issues | .critical, .high, .medium, .low)]')"
}
