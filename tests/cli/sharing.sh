# shellcheck shell=bash
# A database that is read-only, or that a long import is writing.

# Root may write anywhere, so it runs the program as nobody.
as_reader() {
    local user=()
    [ "$(id -u)" != 0 ] || user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    "${user[@]}" ./debrief "$@"
}

reads_from_a_read_only_folder() {
    local before
    cp "$BUILD/debrief" .
    mkdir -m 777 out
    chmod a+x "$PLACE/.."
    chmod -R a-w,a+rX kept
    before=$(cksum kept/*)
    export TMPDIR=$PWD/out DEBRIEF_DB=kept/facts.db
    exits 0 as_reader export --type run
    holds "$OUT" implementer
    exits 0 as_reader sql 'SELECT role FROM run'
    holds "$OUT" implementer
    exits 0 as_reader report --out out/report --format json
    exits 3 as_reader ingest - <<<'{"type":"run","id":"new"}'
    holds "$ERR" read-only
    same "$before" "$(cksum kept/*)"
    same report "$(ls out)"
}

test_a_database_in_a_read_only_folder_can_be_read() {
    debrief ingest -q - --db kept/facts.db <<<'{"type":"run","id":"a","role":"implementer"}'
    reads_from_a_read_only_folder
}

test_a_read_only_copy_with_a_log_is_read_whole() {
    debrief ingest -q - --db live.db <<<'{"type":"run","id":"a","role":"planner"}'
    mkdir kept
    sqlite3 live.db "UPDATE names SET name = 'implementer' WHERE name = 'planner'" \
        '.shell cp live.db kept/facts.db; cp live.db-wal kept/facts.db-wal'
    reads_from_a_read_only_folder
}

test_a_read_only_database_of_an_earlier_format_can_be_read() {
    mkdir kept
    gzip -dc "$ROOT/tests/databases/format-1.db.gz" >kept/facts.db
    reads_from_a_read_only_folder
}

test_a_hook_gets_its_turn_while_an_import_waits_for_its_input() {
    local import
    echo '{"type":"run","id":"first"}' >first.jsonl
    mkfifo slow
    debrief ingest -q --threads 1 first.jsonl slow &
    import=$!
    exec 3>slow
    seq 20000 | sed 's/.*/{"type":"run","id":"r&"}/' >&3
    exits 0 timeout 20 debrief ingest -q - <<<'{"type":"run","id":"hook"}'
    exec 3>&-
    wait "$import"
    same 20002 "$(rows 'SELECT count(*) FROM run')"
}
