# shellcheck shell=bash
# A database that cannot be used is refused with advice, and never overwritten.

DB=.debrief/debrief.db
PAGE_BYTES=16384
DAMAGE_ADVICE='was left as it is; restore a backup, or move it away and import again'
READERS=('run a.jsonl' 'nightly a.jsonl' analyze report retro export)
COMMANDS=("${READERS[@]}" 'ingest a.jsonl' 'check limits' 'check loop' 'sql SELECT(1)')

import_runs() {
    seq "$1" | sed 's/.*/{"type":"run","id":"run-&","turns":3}/' >a.jsonl
    debrief ingest -q a.jsonl
}

# overwrite OFFSET: writes stdin into the database. SQLite documents the offsets of its header.
overwrite() {
    dd of="$DB" bs=4096 seek="$1" oflag=seek_bytes conv=notrunc 2>/dev/null
}

damage_table() {
    local page
    page=$(sqlite3 "$DB" "SELECT rootpage FROM sqlite_master WHERE name = '$1'")
    seq 1000 | overwrite $(((page - 1) * PAGE_BYTES))
}

# is_refused MESSAGE: by every command, though there is news, with the file left as it was.
is_refused() {
    local line words
    cp "$DB" "$PLACE/before"
    echo '{"type":"run","id":"news"}' >>a.jsonl
    for line in "${COMMANDS[@]}"; do
        read -ra words <<<"$line"
        exits 3 debrief "${words[@]}"
        holds "$ERR" "$DB"
        holds "$ERR" "$1"
        cmp "$DB" "$PLACE/before"
    done
}

test_a_newer_database_is_refused_untouched() {
    import_runs 1
    printf '\0\0\1\0' | overwrite 60
    is_refused "a newer debrief wrote it (format 256"
}

test_the_database_of_another_program_is_refused_with_its_log_unapplied() {
    mkdir .debrief
    sqlite3 "$DB" '.dbconfig no_ckpt_on_close on' \
        'PRAGMA journal_mode = WAL; CREATE TABLE orders (id); INSERT INTO orders VALUES (7)'
    [ -s "$DB-wal" ]
    is_refused "not a debrief database; name another file with --db"
    same 7 "$(sqlite3 "$DB" 'SELECT id FROM orders')"
}

test_a_file_that_is_no_database_is_not_overwritten() {
    import_runs 1
    seq 1000 >"$DB"
    is_refused "(file is not a database) and $DAMAGE_ADVICE"
}

test_a_truncated_database_is_not_overwritten() {
    import_runs 1
    truncate -s "-$((PAGE_BYTES - 100))" "$DB"
    is_refused "$DAMAGE_ADVICE"
    truncate -s 5000 "$DB"
    is_refused "$DAMAGE_ADVICE"
}

test_damage_is_found_in_a_page_that_the_command_would_not_read() {
    import_runs 1
    damage_table nights
    is_refused "$DAMAGE_ADVICE"
}

test_in_a_large_database_quick_commands_find_damage_when_they_meet_it() {
    import_runs 40000
    [ "$(wc -c <"$DB")" -gt $((2 * 1024 * 1024)) ]
    cp "$DB" "$PLACE/sound"
    damage_table run_facts
    COMMANDS=('ingest a.jsonl' 'sql SELECT(max(turns))FROM"run"')
    is_refused "$DAMAGE_ADVICE"
    cp "$PLACE/sound" "$DB"
    damage_table nights
    COMMANDS=("${READERS[@]}")
    is_refused "$DAMAGE_ADVICE"
}

# Permissions do not bind root, unless it gives up the right to override them.
unprivileged() {
    if [ "$(id -u)" = 0 ]; then
        setpriv --bounding-set -dac_override "$@"
    else
        "$@"
    fi
}

test_a_read_only_database_or_output_folder_is_named() {
    import_runs 1
    debrief report -q --format json
    cp -a debrief-report "$PLACE/previous"
    chmod a-w debrief-report
    exits 3 unprivileged debrief report --format json,html
    holds "$ERR" "'debrief-report': Permission denied"
    diff -r "$PLACE/previous" debrief-report
    chmod a-w "$DB"
    echo '{"type":"run","id":"news"}' >>a.jsonl
    exits 3 unprivileged debrief ingest a.jsonl
    holds "$ERR" "$DB' or its folder is read-only"
    chmod a-w .debrief
    exits 3 unprivileged debrief ingest a.jsonl --db .debrief/new.db
    holds "$ERR" "'.debrief/new.db': its folder is read-only"
}
