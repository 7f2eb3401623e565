# shellcheck shell=bash
# A database of each released format opens whole. tests/databases/make.sh makes them.

KEPT=$ROOT/tests/databases

# columns DATABASE: those of every table and view, as "table.column".
columns() {
    sqlite3 "$1" "SELECT m.name || '.' || c.name FROM sqlite_master m, pragma_table_info(m.name) c" | sort
}

# One sqlite3 at a time: while it opens or closes a write-ahead log, it locks the others out.
has_every_row() {
    sqlite3 kept.db "SELECT format('SELECT %Q, count(*) FROM \"%w\";', name, name)
                     FROM sqlite_master WHERE type IN ('table', 'view')" >counts.sql
    # An upgrade has the history read again, and gives the nightly job a baseline.
    sed -i "/history_marks/d; /sightings/s/;/ WHERE id NOT LIKE 'nightly:%';/" counts.sql
    sqlite3 kept.db <counts.sql >kept.counts
    sqlite3 old.db <counts.sql | diff kept.counts -
}

opens_whole() {
    gzip -dc "$1.db.gz" | tee kept.db >old.db
    exits 0 debrief sql 'SELECT 1' --db old.db
    same ok "$(sqlite3 old.db 'PRAGMA integrity_check')"
    has_every_row
    # Fails if the schema has changed without a new migration.
    diff <(columns new.db) <(columns old.db)
    debrief export --db old.db >exported
    diff <(gzip -dc "$1.jsonl.gz" | jq -cS . | sort) <(jq -cS . exported | sort)
    same 0 "$(debrief ingest --json exported --db old.db | jq .facts_added)"
    exits 0 debrief report --db old.db --project shop --now 2026-03-12T00:00Z
    holds debrief-report/report.md implementer
    jq -e '.findings | length > 0' debrief-report/findings.json
}

test_a_database_of_every_format_opens_whole() {
    local version newest
    debrief ingest -q - --db new.db <<<'{"type":"run","id":"a"}'
    newest=$(sqlite3 new.db 'PRAGMA user_version')
    for version in $(seq "$newest"); do
        opens_whole "$KEPT/format-$version"
    done
}
