# shellcheck shell=bash
# The main job on the corpus, from files to a diagnosis.

INCIDENT=$CORPUS/guardkit/data/incident
METRICS=$CORPUS/epics/data/metrics/epic-4-metrics.json

test_the_incident_is_the_first_finding() {
    local file line
    exits 0 debrief run "$INCIDENT"
    same 'turn-limit-dropped confirmed resolved' \
        "$(jq -r '.findings[0] | "\(.rule) \(.confidence) \(.status)"' debrief-report/findings.json)"
    same '["delegated",50,10,0,8,10,10,true]' "$(findings '.[0].data | [.path, .old_limit,
        .new_limit, .hits_before, .runs_before, .hits_after, .runs_after, .conflated]')"
    same 1 "$(findings 'map(select(.rule == "turn-limit-dropped" or .rule == "turn-limit-conflated")) | length')"
    file=$(findings '.[0].evidence[0].file')
    line=$(findings '.[0].evidence[0].line')
    same 4-during-delegated.log "${file##*/}"
    sed -n "${line}p" "$INCIDENT/${file##*/}" | grep -qi 'turns'
    grep -qF 'limit 50 → 10' debrief-report/charts/*.svg
    holds debrief-report/index.html 'limit 50 → 10'
}

test_the_logs_before_the_incident_give_no_warning() {
    exits 0 debrief run "$INCIDENT"/[12]-*.log
    same '[]' "$(findings 'map(select(.rule | startswith("turn-limit")))')"
}

test_a_bare_run_and_retro_find_the_planted_problems() {
    local folder name
    mkdir -p .claude docs/sprint-artifacts
    cp "$CORPUS"/gate/data/design/workflow-{state,config}.json .claude
    cp "$METRICS" docs/sprint-artifacts
    commit_at 2026-02-10T00:00:00Z 'Add the records'
    exits 0 debrief run --strict
    exits 0 debrief retro
    for folder in debrief-report debrief-report/retro-4; do
        jq -r '.findings[] | "\(.rule) \(.subject)"' "$folder/findings.json" >"$OUT"
        holds "$OUT" 'story-completed-in-name-only 4-2-price-rules'
        holds "$OUT" 'story-completed-in-name-only 4-3-checkout-form'
        holds "$OUT" 'story-tests-not-recorded epic 4'
        holds "$OUT" 'epic-summary-mismatch epic 4'
        holds "$folder/index.html" '<svg'
        holds "$folder/report.md" '](charts/'
    done
    for name in turn-limits usage context test-selection debug-loops; do
        same 1 "$(grep -c "$name.*Needs " debrief-report/report.md)"
    done
    same 1 "$(grep -c '^Not measured.*turn-limits.*test-selection' debrief-report/retro-4/report.md)"
    holds debrief-report/report.md 'The gate weighed 4 operations. To learn which threshold is cheapest'
}

# The rows of each expected.tsv are checked beside this file, by importer.
test_unrelated_files_give_no_facts_and_are_named() {
    local file
    exits 0 debrief ingest "$CORPUS/gate/data/unrelated"
    for file in "$CORPUS"/gate/data/unrelated/*/*.json; do
        grep unrecognised "$ERR" | grep -qF "'$file'"
    done
    same '' "$(debrief export)"
}

test_order_repetition_and_export_change_nothing() {
    local i sources=("$CORPUS"/guardkit/data/*/ "$CORPUS"/gate/data/*/ "$CORPUS"/epics/data/*/)
    debrief ingest -q "${sources[@]}"
    for ((i = ${#sources[@]} - 1; i >= 0; i--)); do
        debrief ingest -q "${sources[i]}" --db reversed.db
    done
    same 0 "$(debrief ingest -q --json "${sources[@]}" | jq .facts_added)"
    debrief export | debrief ingest -q --strict - --db copy.db
    for i in reversed.db copy.db; do
        diff <(debrief export | sort) <(debrief export --db "$i" | sort)
        diff <(debrief analyze --json | jq '.findings, .metrics') \
            <(debrief analyze --json --db "$i" | jq '.findings, .metrics')
    done
}

test_bad_files_are_named_and_the_others_imported() {
    head -n 40 "$METRICS" >cut.json
    : >empty.json
    cp "$CORPUS/gate/data/unrelated/moflo/workflow-state.json" foreign.json
    exits 3 debrief run cut.json empty.json foreign.json "$METRICS"
    grep -qE "'cut.json': line 4[01]: .*truncated" "$ERR"
    holds "$ERR" "'empty.json': line 1: the file is empty"
    holds "$ERR" "'foreign.json': line 1: JSON, but in no format"
    same 5 "$(rows 'SELECT count(*) FROM task')"
}

test_with_nothing_to_import_it_says_what_to_try() {
    exits 0 debrief run
    holds "$ERR" "looked in"
    holds "$ERR" "try naming your files"
}
