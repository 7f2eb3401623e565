# shellcheck shell=bash
# The event format, and what importing promises for every format.

every_type() {
    jq -c '. + {time: "2026-03-09T02:00:00Z"}' <<'END'
{"type":"epic","id":"7","title":"Café ☕ \"menu\"","status":"completed","end_time":"2026-03-09T04:00:00.250Z"}
{"type":"epic_run","id":"7/1","epic":"7","tasks_total":1,"round_limit":5}
{"type":"task","id":"7-1","epic":"7","status":"completed","tests_passed":false,"order":-1}
{"type":"attempt","id":"7-1/1","task":"7-1","status":"approved","rounds":2,"round_limit":5}
{"type":"chunk","id":"7-1/a","task":"7-1","size":"small","success":true,"retries":0}
{"type":"run","id":"r","attempt":"7-1/1","turns":15,"limit_hit":true,"cost_usd":0.1}
{"type":"thread","id":"t","agent":"codex","origin":"headless","context_window":200000}
{"type":"request","id":"q","thread":"t","seq":1,"input_tokens":0,"output_final":false}
{"type":"operation","id":"o","thread":"t","request":"q","kind":"read","target":"a b.c"}
{"type":"compaction","id":"c","thread":"t","trigger":"auto","tokens_before":150000}
{"type":"delegation_decision","id":"d","operation":"search","delegated":false}
{"type":"subtask","id":"s","kind":"planned","status":"queued"}
{"type":"gate_state","id":"g","step":"review","ci_passed":true}
{"type":"test_run","id":"n","scope":"full","changed_files":["a.c"],"tests":[{"id":"x","status":"flaky"}]}
{"type":"debug_attempt","id":"e","test":"x","status":"failed","error_signature":"E1"}
{"type":"review","id":"v","task":"7-1","iteration":1,"issues":[{"severity":"low","line":3}]}
{"type":"override","id":"w","kind":"review","review":"v","justification":"it's a nit"}
{"type":"commit","id":"abc123","subject":"Add a menu","files":[]}
{"type":"checkpoint","id":"a1b2c3d4e5f6"}
{"type":"setting","id":"k","key":"limits","value":{"turns":[1,2]}}
{"type":"change","id":"h","fact":"7-1","field":"status","old":false,"new":"done"}
{"type":"former_name","id":"store"}
END
}

# The events on stdin, sorted and without what importing adds.
as_given() {
    jq -cS 'del(.project, .time_basis, .source, .observed, .observed_earlier)' | sort
}

# runs FIRST LAST
runs() {
    seq "$1" "$2" | sed 's/.*/{"type":"run","id":"r&","time":"2026-03-09T02:00Z","turns":&}/'
}

count_runs() {
    rows 'SELECT count(*) FROM run'
}

test_every_type_comes_back_as_it_went_in() {
    every_type >all.jsonl
    exits 0 debrief ingest --strict all.jsonl
    diff <(as_given <all.jsonl) <(debrief export | as_given)
    exits 2 debrief export --type '?'
    holds "$ERR" "(there are $(jq -rs 'map(.type) | join(", ")' all.jsonl))"
}

test_any_encoding_gives_the_same_facts_from_a_file_or_a_pipe() {
    local file
    every_type >plain
    gzip <plain >packed
    sed $'s/$/\r/' plain >crlf
    tr '\n' '\r' <plain >bare-cr
    cat <(printf '\xEF\xBB\xBF') plain >marked
    iconv -f UTF-8 -t UTF-16 crlf >utf16
    iconv -f UTF-8 -t UTF-16BE plain | gzip >utf16be-packed
    jq -s . plain >array
    for file in *; do
        debrief ingest -q --strict "$file" --db "$PLACE/$file.db"
        debrief ingest -q --strict - --db "$PLACE/$file-piped.db" <"$file"
        diff <(as_given <plain) <(debrief export --db "$PLACE/$file.db" | as_given)
        diff <(as_given <plain) <(debrief export --db "$PLACE/$file-piped.db" | as_given)
    done
}

test_bad_lines_are_named_and_the_rest_is_kept() {
    cat >mixed.jsonl <<'END'
{"type":"run","id":"first","turns":"12","model":null}
{"type":"run","id":"a","turns":"many"}
{"type":"run","turns":3}
{"type":"lunch","id":"b"}
not JSON
{"type":"run","id":"c","time":"03/09/2026"}
{"type":"run","id":"d","turns":-1}

{"type":"run","id":"last","mood":"fine"}
{"type":"run","id":"cut","tur
END
    exits 0 debrief ingest mixed.jsonl
    holds "$ERR" "'mixed.jsonl': line 2: 'turns' is not a number"
    holds "$ERR" "line 3: 'id' is missing"
    holds "$ERR" "line 4: unknown type 'lunch'"
    holds "$ERR" "line 5: not valid JSON"
    holds "$ERR" "line 6: 'time' is ambiguous: 03/09/2026"
    holds "$ERR" "line 7: 'turns' is negative"
    holds "$ERR" "line 9: unknown field 'mood'"
    holds "$ERR" "line 10: the JSON ends early"
    same $'first|12|1\nlast||9' "$(rows 'SELECT id, turns, source_line FROM run ORDER BY id')"
}

test_bad_files_do_not_stop_good_ones() {
    mkdir logs
    runs 1 3 >logs/good.jsonl
    : >logs/empty.json
    printf '{\n  "epic_id": "3",\n  "stories": [' >logs/cut.json
    echo '{"name": "left-pad"}' >logs/foreign.json
    exits 3 debrief ingest logs/*
    holds "$ERR" "'logs/empty.json': line 1: the file is empty"
    holds "$ERR" "'logs/cut.json': line 3: the JSON ends early"
    holds "$ERR" "unrecognised file 'logs/foreign.json'"
    same 3 "$(count_runs)"
    rm -r .debrief
    exits 0 debrief run logs
    same 3 "$(count_runs)"
    holds debrief-report/report.md cut.json
    holds debrief-report/report.md 'passed over 1 unrecognised file'
}

test_a_large_truncated_archive_stores_nothing() {
    runs 1 60000 | gzip >"$PLACE/whole.gz"
    head -c "$(($(wc -c <"$PLACE/whole.gz") * 9 / 10))" "$PLACE/whole.gz" >big.gz
    runs 1 2 >small.jsonl
    exits 3 debrief ingest big.gz small.jsonl --threads 1
    holds "$ERR" truncated
    same $'r1|small.jsonl\nr2|small.jsonl' "$(rows 'SELECT id, source_file FROM run ORDER BY id')"
    cp "$PLACE/whole.gz" big.gz
    exits 0 debrief ingest big.gz
    same 60000 "$(count_runs)"
}

test_flags_fill_in_only_what_is_missing() {
    debrief ingest -q - --time 2026-03-01 --commit c0ffee --branch main --scope full \
        --turn-limit 30 --project mall <<'END'
{"type":"run","id":"bare"}
{"type":"run","id":"own","project":"kiosk","time":"2026-02-02","commit":"beef","turn_limit":9}
{"type":"test_run","id":"t"}
END
    same $'mall|2026-03-01T00:00:00Z|flag|c0ffee|30\nkiosk|2026-02-02T00:00:00Z|recorded|beef|9' \
        "$(rows 'SELECT project, time, time_basis, "commit", turn_limit FROM run ORDER BY id')"
    same 'main|full' "$(rows 'SELECT branch, scope FROM test_run')"
}

test_a_better_time_replaces_a_worse_one() {
    local query='SELECT time, time_basis FROM run'
    echo '{"type":"run","id":"a"}' >a.jsonl
    debrief ingest -q - <a.jsonl
    same '|' "$(rows "$query")"
    touch -t 202603050000 a.jsonl
    debrief ingest -q a.jsonl
    same '2026-03-05T00:00:00Z|mtime' "$(rows "$query")"
    commit_at 2026-03-07T00:00:00Z 'Add a run'
    debrief ingest -q a.jsonl
    same '2026-03-07T00:00:00Z|commit' "$(rows "$query")"
    debrief ingest -q a.jsonl --time 2026-03-08
    debrief ingest -q a.jsonl
    same '2026-03-08T00:00:00Z|flag' "$(rows "$query")"
}

test_an_appended_line_is_dated_by_its_own_commit() {
    echo '{"type":"run","id":"a"}' >runs.jsonl
    commit_at 2026-03-01T00:00:00Z 'Add a run'
    echo '{"type":"run","id":"b"}' >>runs.jsonl
    commit_at 2026-03-02T00:00:00Z 'Add another'
    debrief ingest -q runs.jsonl
    same $'2026-03-01T00:00:00Z\n2026-03-02T00:00:00Z' "$(rows 'SELECT time FROM run ORDER BY id')"
}

test_order_and_repetition_change_nothing() {
    local file
    echo '{"type":"task","id":"t","time":"2026-03-01","status":"running","title":"Menu","tokens":90}' >a
    echo '{"type":"task","id":"t","end_time":"2026-03-02","status":"completed","tokens":5}' >b
    every_type >c
    debrief ingest -q a b c
    for file in c b a b; do
        debrief ingest -q "$file" --db other.db
    done
    diff <(debrief export) <(debrief export --db other.db)
    same 'completed|Menu|90' "$(rows "SELECT status, title, tokens FROM task WHERE id = 't'")"
    mv c moved
    same 0 "$(debrief ingest --json -q a b moved | jq .facts_added)"
}

test_an_export_gives_the_same_facts_and_findings() {
    every_type >all.jsonl
    echo '{"type":"task","id":"7-1","time":"2026-03-10","title":"Later"}' >>all.jsonl
    echo '{"type":"task","id":"7-2","epic":"7","status":"failed"}' >>all.jsonl
    debrief ingest -q all.jsonl
    debrief export | debrief ingest -q --strict - --db copy.db --project elsewhere
    diff <(debrief export) <(debrief export --db copy.db)
    same 2 "$(findings length)"
    same "$(findings .)" "$(findings . --db copy.db)"
}

test_any_number_of_threads_gives_the_same_export() {
    local i
    mkdir logs
    for i in $(seq 40); do
        runs "$i" $((i + 50)) | sed "s/}/,\"model\":\"m$i\"}/" >"logs/$i.jsonl"
    done
    debrief ingest -q logs --threads 1
    same 90 "$(count_runs)"
    for i in 2 7 64; do
        debrief ingest -q logs --threads "$i" --db "$i.db"
        diff <(debrief export) <(debrief export --db "$i.db")
    done
}

test_a_grown_file_is_read_on_from_its_last_whole_line() {
    runs 1 3000 >runs.jsonl
    printf '{"type":"run",' >>runs.jsonl
    debrief ingest runs.jsonl
    sqlite3 .debrief/debrief.db "DELETE FROM run_facts WHERE id = 'r1'"
    echo '"id":"late"}' >>runs.jsonl
    exits 0 debrief ingest --strict runs.jsonl
    same 'late|3001' "$(rows "SELECT id, source_line FROM run WHERE id IN ('r1', 'late')")"
}

test_a_grown_file_that_was_also_edited_is_read_again() {
    runs 1 3000 >runs.jsonl
    debrief ingest runs.jsonl
    sed -i 's/"r1500"/"x1500"/' runs.jsonl
    runs 3001 3001 >>runs.jsonl
    debrief ingest runs.jsonl
    same 3002 "$(count_runs)"
}
