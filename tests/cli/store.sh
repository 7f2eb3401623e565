# shellcheck shell=bash
# The database file.

DB=.debrief/debrief.db

import_one() {
    echo '{"type":"run","id":"a","turns":3}' >a.jsonl
    debrief ingest -q a.jsonl
}

test_it_uses_a_write_ahead_log() {
    import_one
    same wal "$(rows 'SELECT * FROM pragma_journal_mode')"
    same ok "$(rows 'SELECT * FROM pragma_integrity_check')"
}

test_imports_at_once_all_arrive() {
    local name job jobs=()
    for name in a b c d; do
        seq 3000 | sed "s/.*/{\"type\":\"run\",\"id\":\"$name&\",\"path\":\"$name\"}/" >"$name"
    done
    for name in a b c d; do
        debrief ingest -q "$name" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
    same 'a|3000 b|3000 c|3000 d|3000' \
        "$(rows 'SELECT path, count(*) FROM run GROUP BY path' | paste -sd ' ')"
}

test_every_type_has_a_view() {
    local type types
    import_one
    exits 2 debrief export --type '?'
    read -ra types < <(sed 's/.*there are \(.*\)).*/\1/; s/,//g' "$ERR")
    [ "${#types[@]}" -ge 17 ]
    for type in "${types[@]}"; do
        exits 0 debrief sql "SELECT id, project, time, time_basis, source_file FROM \"$type\""
    done
}

test_list_items_have_views_of_their_own() {
    debrief ingest -q - <<'END'
{"type":"review","id":"v","issues":[{"severity":"low"},{"severity":"low"}]}
{"type":"test_run","id":"t","tests":[{"id":"x","status":"failed"}]}
END
    same 'low|2' "$(rows 'SELECT severity, count(*) FROM review_issue')"
    same failed "$(rows 'SELECT status FROM test_result')"
}

test_only_its_own_folder_ignores_itself() {
    import_one
    commit_at 2026-03-01T00:00:00Z 'Add everything'
    same a.jsonl "$(git ls-files)"
    debrief ingest -q a.jsonl --db shared/team.db
    [ ! -e shared/.gitignore ]
}

test_facts_outlive_their_file() {
    import_one
    rm a.jsonl
    exits 0 debrief run
    same 3 "$(rows 'SELECT turns FROM run')"
}

test_packed_results_come_back_as_they_were_given() {
    local tests
    tests=$(jq -cS . <<'END'
[{"status":"skipped"}, {},
 {"id":"a \"b\"\\\n\u0001é","file":"ü.py","error_signature":"[1,\"x\"]\t"},
 {"id":"t2","duration_ms":1000000000000},
 {"id":"t10","file":"t.py","status":"error","duration_ms":0,"error_signature":"12"},
 {"id":"twice","status":"failed"}, {"id":"twice","status":"passed"}]
END
    )
    jq -c '{type: "test_run", id: "t", tests: reverse}' <<<"$tests" | debrief ingest -q -
    same "$tests" "$(debrief export | jq -c .tests)"
    same "$tests" "$(rows 'SELECT tests FROM test_run' | jq -c .)"
    same "$tests" "$(debrief sql --json 'SELECT * FROM test_result' |
        jq -cS 'map(del(.project, .test_run) | del(.[] | nulls))')"
}

test_no_results_differ_from_unrecorded_ones() {
    debrief ingest -q - <<'END'
{"type":"test_run","id":"a","tests":[]}
{"type":"test_run","id":"b"}
END
    same 'a|[] b|' "$(rows 'SELECT id, tests FROM test_run ORDER BY id' | paste -sd ' ')"
    same '[] null' "$(debrief export | jq -c .tests | paste -sd ' ')"
}

test_the_parts_of_a_test_run_merge_in_any_order() {
    local part
    cat >parts <<'END'
{"type":"test_run","id":"t","tests":[{"id":"b","status":"passed"}]}
{"type":"test_run","id":"other","tests":[{"id":"b","status":"failed"}]}
{"type":"test_run","id":"t","tests":[{"id":"a"},{"id":"b","file":"b.py"}]}
{"type":"test_run","id":"t","scope":"full"}
{"type":"test_run","id":"t","tests":[{"id":"b","duration_ms":7}]}
END
    local query='SELECT test_run, id, file, status, duration_ms FROM test_result ORDER BY 1, 2'
    local merged='other|b||failed| t|a||| t|b|b.py|passed|7'
    debrief ingest -q - <parts
    same "$merged" "$(rows "$query" | paste -sd ' ')"
    rm -r .debrief
    tac parts parts | while read -r part; do
        debrief ingest -q - <<<"$part"
    done
    same "$merged" "$(rows "$query" | paste -sd ' ')"
}

test_a_result_takes_a_few_bytes() {
    local empty
    import_one
    empty=$(wc -c <"$DB")
    jq -nc 'range(50) | {type: "test_run", id: "r\(.)", tests: [range(1000) |
        {id: "tests/test_orders.py::test_case_\(.)", status: "passed", duration_ms: .}]}' |
        debrief ingest -q -
    same 50000 "$(rows 'SELECT count(*) FROM test_result')"
    [ $(($(wc -c <"$DB") - empty)) -lt $((50000 * 25)) ]
}
