# shellcheck shell=bash
# The database file.

DB=.debrief/debrief.db

import_one() {
    echo '{"type":"run","id":"a","turns":3}' >a.jsonl
    debrief ingest -q a.jsonl
}

# overwrite OFFSET: writes stdin into the database. SQLite documents the offsets of its header.
overwrite() {
    dd of="$DB" bs=1 seek="$1" conv=notrunc 2>/dev/null
}

# is_refused MESSAGE: by every command, with the file left as it was.
is_refused() {
    local line words
    cp "$DB" "$PLACE/before"
    for line in 'run a.jsonl' 'ingest a.jsonl' analyze report retro export 'sql SELECT(1)'; do
        read -ra words <<<"$line"
        exits 3 debrief "${words[@]}"
        holds "$ERR" "$DB"
        holds "$ERR" "$1"
        cmp "$DB" "$PLACE/before"
    done
}

test_it_uses_a_write_ahead_log() {
    import_one
    same wal "$(rows 'SELECT * FROM pragma_journal_mode')"
    same ok "$(rows 'SELECT * FROM pragma_integrity_check')"
}

test_a_newer_database_is_refused_untouched() {
    import_one
    printf '\0\0\1\0' | overwrite 60
    is_refused "a newer debrief wrote it (format 256"
}

test_the_database_of_another_program_is_refused_untouched() {
    import_one
    printf 'else' | overwrite 68
    is_refused "not a debrief database"
}

test_a_file_that_is_no_database_is_not_overwritten() {
    import_one
    seq 1000 >"$DB"
    is_refused "not a database"
}

test_a_corrupt_database_is_not_overwritten() {
    import_one
    head -c 5000 "$DB" >"$PLACE/cut"
    cp "$PLACE/cut" "$DB"
    is_refused "malformed"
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
