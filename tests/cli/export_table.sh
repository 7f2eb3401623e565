# shellcheck shell=bash
# `export --type T` as a table for other programs.

# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"

# Writes TYPE.jsonl for each type, and lists the types in `types`.
export_tables() {
    local type
    write_every_format
    random_events 1 600 >logs/random.jsonl
    echo '{"type":"test_run","id":"timed","tests":[{"id":"a","duration_ms":5}]}' >logs/timed.jsonl
    debrief ingest -q --strict logs state
    jq -r '.oneOf[].properties.type.const' "$ROOT/schema/event.schema.json" >types
    while read -r type; do
        debrief export --type "$type" >"$type.jsonl"
    done <types
}

has_duckdb() {
    command -v duckdb >/dev/null && return
    echo "# SKIPPED ${FUNCNAME[1]}: duckdb is not installed"
    return 1
}

ask() {
    duckdb -list -noheader -c "$1"
}

test_every_row_has_the_same_keys_and_types() {
    local type
    export_tables
    while read -r type; do
        same "$type []" "$type $(jq -cs 'map(del(.value, .old, .new) | . as $row | ([], paths) as $path
            | $row | getpath($path) | select(. != null)
            | {place: ($path | map(strings)), depth: ($path | length),
               shape: (if type == "object" then keys_unsorted else type end)})
            | unique | group_by([.place, .depth]) | map(select(length > 1))' "$type.jsonl")"
    done <types
}

test_duckdb_reads_every_type() {
    local type
    has_duckdb || return 0
    export_tables
    while read -r type; do
        same "$type $(rows "SELECT count(*), count(time), max(time_ms) FROM \"$type\"")" \
            "$type $(ask "CREATE TABLE t AS FROM '$type.jsonl';
                          SELECT count(*), count(time), epoch_ms(max(time::TIMESTAMP)) FROM t")"
    done <types
    same 'VARCHAR|BIGINT|BOOLEAN|DOUBLE' "$(ask "SELECT DISTINCT typeof(id),
        typeof(turns), typeof(limit_hit), typeof(cost_usd) FROM 'run.jsonl'")"
    same "$(rows 'SELECT count(*), count(status), sum(duration_ms) FROM test_result')" \
        "$(ask "SELECT count(*), count(t.status), sum(t.duration_ms)
                FROM (SELECT unnest(tests) AS t FROM 'test_run.jsonl')")"
}

test_duckdb_reads_what_only_a_late_row_has() {
    has_duckdb || return 0
    {
        jq -nc 'range(25000) | {type: "run", id: "r\(.)", time: "2026-03-01T00:00:00Z", turns: 3}'
        echo '{"type":"run","id":"late","time":"2026-03-02T00:00:00.250Z","cost_usd":0.5}'
        echo '{"type":"run","id":"late","time":"2026-03-03T00:00:00.250Z","role":"coach"}'
    } | debrief ingest -q -
    debrief export --type run >run.jsonl
    same '25001|1|1|2026-03-03 00:00:00.25' "$(ask "CREATE TABLE t AS FROM 'run.jsonl';
        SELECT count(*), count(role), count(cost_usd), max(time::TIMESTAMP) FROM t")"
}

test_the_documented_query_runs_as_written() {
    has_duckdb || return 0
    debrief ingest -q - --time 2026-03-09T02:00Z <<'END'
{"type":"run","id":"a","role":"coach","limit_hit":true}
{"type":"run","id":"b","role":"coach","limit_hit":false}
{"type":"run","id":"c","role":"coach"}
END
    documented many-machines.md 'duckdb -csv' >query.sh
    same $'project,role,day,runs,known,hits\nshop,coach,2026-03-09,3,2,1' "$(sh -e query.sh | tr -d '\r')"
}
