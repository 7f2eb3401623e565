# shellcheck shell=bash
# Nothing secret is stored or published, whichever importer read it.

LEAK='/home/zelda/app: postgres://admin:Hush1@db/prod as zelda@example.org with API_TOKEN=Hush2'

# is_clean FILE...
is_clean() {
    ! grep -r -a -i -o -E '.{0,30}(hush[0-9]|zelda).{0,30}' "$@" || fail "these leak"
}

write_leaky_inputs() {
    mkdir -p docs/sprint-artifacts .claude
    jq -n --arg leak "$LEAK" '{epic_id: "1", start_time: "2026-03-01T09:00:00Z",
        stories: [{story_id: "1-1-a", final_status: "failed", failure_reason: $leak}]}' \
        >docs/sprint-artifacts/epic-1-metrics.json
    jq -nc --arg leak "$LEAK" '
        {type: "run", id: $leak, role: $leak, failure_reason: $leak, ($leak): 1},
        {type: "review", id: "v", issues: [{severity: "high", summary: $leak, file: $leak}]},
        {type: "override", id: "o", justification: $leak},
        {type: "setting", id: "s", key: "ci.env", value: {password: "Hush3", note: [$leak]}},
        {type: "setting", id: "t", key: "ci.api_key", value: "Hush4"}' >.claude/events.jsonl
    cat >junit.xml <<'XML'
<testsuite name="pytest" timestamp="2026-03-01T10:00:00Z">
<testcase classname="db" name="test_login[redis://a:Hush5@db]"><failure/></testcase>
<testcase classname="db" name="test_login[redis://a:Hush6@db]"/>
</testsuite>
XML
    commit_at 2026-03-01T10:00:00Z "Story 1-1: $LEAK"
}

test_no_secret_reaches_the_database_the_export_or_a_report() {
    write_leaky_inputs
    debrief run --format html,markdown,json,github,sarif,junit,gitlab >said 2>&1
    debrief retro 1 >>said 2>&1
    debrief export >exported
    is_clean .debrief debrief-report said exported
    holds debrief-report/report.md 'postgres:'
    # shellcheck disable=SC2088 # as it is stored
    same '~/app: postgres://[redacted]@db/prod as [redacted] with API_TOKEN=[redacted]' \
        "$(rows 'SELECT failure_reason FROM task')"
}

test_tests_that_differ_only_in_a_secret_stay_two() {
    write_leaky_inputs
    debrief ingest -q
    same '2|1' "$(rows "SELECT count(DISTINCT id), sum(status = 'failed') FROM test_result")"
    debrief export >exported
    same 0 "$(debrief ingest --json exported | jq .facts_added)"
    debrief export | diff exported -
}

test_the_database_does_not_name_the_home_folder_that_it_lies_in() {
    export HOME=$PLACE/zelda
    mkdir -p "$HOME/shop/.claude"
    cd "$HOME/shop" || return
    echo '{"type":"run","id":"a"}' >.claude/runs.jsonl
    debrief ingest -q
    is_clean .debrief
    same true "$(debrief ingest --json | jq '.files[0].unchanged')"
}

test_the_upgrade_redacts_what_is_stored() {
    gzip -dc "$ROOT/tests/databases/format-1.db.gz" >old.db
    sqlite3 old.db "
        UPDATE task_facts SET failure_reason = '$LEAK';
        UPDATE names SET name = '$LEAK' WHERE name = 'implementer';
        UPDATE tests SET id = id || '[redis://a:Hush' || key || '@db]';
        UPDATE notices SET title = '$LEAK';
        UPDATE files SET notes = json_array(json_object('message', '$LEAK'))"
    local counts='SELECT (SELECT count(*) FROM task), (SELECT count(role) FROM run), count(*), count(DISTINCT id) FROM test_result'
    local before
    before=$(sqlite3 old.db "$counts")
    DEBRIEF_DB=old.db exits 0 rows "$counts"
    same "$before" "$(cat "$OUT")"
    is_clean old.db*
}

test_tests_that_differ_only_in_a_home_folder_stay_two() {
    echo '<testsuite><testcase classname="a" name="t[/home/zelda/x]"/>
          <testcase classname="a" name="t[/home/link/x]"><failure/></testcase></testsuite>' >junit.xml
    debrief ingest -q
    same 'failed passed' "$(rows 'SELECT status FROM test_result ORDER BY 1' | paste -sd ' ')"
    debrief export | is_clean -
}
