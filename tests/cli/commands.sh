# shellcheck shell=bash
# The command line: help, usage errors, settings and exit codes.

# One failed story on March 1, which is a warning, and one run on each of March 1, 5 and 9.
write_events() {
    cat >events.jsonl <<'END'
{"type":"task","id":"1-1","epic":"1","status":"failed","time":"2026-03-01T10:00Z"}
{"type":"run","id":"a","time":"2026-03-01T10:00Z","turns":5,"turn_limit":20}
{"type":"run","id":"b","time":"2026-03-05T23:30Z","turns":6,"turn_limit":20}
{"type":"run","id":"c","time":"2026-03-09T10:00Z","turns":7,"turn_limit":20}
END
}

import_events() {
    write_events
    debrief ingest -q events.jsonl
}

runs_exported() {
    debrief export --type run "$@" | jq -r .id | sort | paste -sd ' '
}

test_every_command_has_help_with_an_example() {
    local command
    exits 0 debrief --help
    cp "$OUT" "$PLACE/overview"
    for command in run ingest analyze report retro export sql init; do
        holds "$PLACE/overview" "  $command "
        exits 0 debrief "$command" --help
        sed -n '/^Example/,$p' "$OUT" >"$PLACE/example"
        holds "$PLACE/example" "debrief $command"
        same "$(cat "$OUT")" "$(debrief help "$command")"
    done
    same "" "$(ls -A)"
}

test_a_mistyped_name_gets_a_suggestion() {
    import_events
    exits 2 debrief analyse
    holds "$ERR" "did you mean 'analyze'?"
    exits 2 debrief run --strikt
    holds "$ERR" "did you mean '--strict'?"
    exits 2 debrief analyze turn-limit
    holds "$ERR" "did you mean 'turn-limits'?"
    exits 2 debrief export --type reveiw
    holds "$ERR" "did you mean 'review'?"
    exits 2 debrief report --format htlm
    holds "$ERR" "did you mean 'html'?"
}

test_options_are_whole_words_in_any_place() {
    exits 2 debrief run --stri
    holds "$ERR" "unknown option '--stri'"
    exits 2 debrief run -x
    holds "$ERR" "unknown option '-x'"
    exits 2 debrief run --db=
    holds "$ERR" '--db needs a value'
    echo '{"type":"task","id":"a"}' >./--json
    POSIXLY_CORRECT=1 exits 0 debrief -q ingest --db=--a.db --strict=false -- --json
    exits 0 debrief export --db ./--a.db
    holds "$OUT" '"id":"a"'
}

test_wrong_usage_exits_with_2_and_writes_nothing() {
    local line words
    for line in '' 'sql' 'report extra' 'run --db' 'run --db --json' 'run --since soon' \
        'run --fail-on fatal' 'run --threads 0' 'run --scope some' 'run --repo missing' \
        'run --format html,pdf' 'run --config missing.yml' \
        'run --since 2026-03-09 --until 2026-03-01'; do
        read -ra words <<<"$line"
        exits 2 debrief "${words[@]}"
        same "" "$(cat "$OUT")"
        [ -s "$ERR" ]
    done
    same "" "$(ls -A)"
}

test_what_cannot_be_finished_exits_with_3() {
    exits 3 debrief analyze
    holds "$ERR" "no database"
    write_events
    exits 3 debrief ingest missing.log events.jsonl
    holds "$ERR" "missing.log"
    same 3 "$(rows 'SELECT count(*) FROM run')"
    touch taken
    exits 3 debrief report --out taken
}

test_a_flag_beats_a_variable_which_beats_the_config() {
    write_events
    echo 'project: config' >debrief.yml
    debrief ingest -q events.jsonl --db 1.db
    DEBRIEF_PROJECT=variable debrief ingest -q events.jsonl --db 2.db
    DEBRIEF_PROJECT=variable debrief ingest -q events.jsonl --db 3.db --project flag
    rm debrief.yml
    debrief ingest -q events.jsonl --db 4.db
    same "config variable flag shop" \
        "$(for db in ?.db; do DEBRIEF_DB=$db rows 'SELECT project FROM task'; done | paste -sd ' ')"
}

test_paths_in_the_config_start_from_its_folder() {
    write_events
    mkdir sub
    printf '%s\n' 'sources: ["*.jsonl"]' 'db: kept/facts.db' 'out: public' 'format: json' >debrief.yml
    commit_at 2026-03-10T00:00:00Z 'Add settings'
    (cd sub && debrief run -q)
    [ -s kept/facts.db ]
    same findings.json "$(ls public)"
    same "" "$(ls -A sub)"
}

test_a_bad_config_is_named_with_its_line() {
    printf '%s\n' 'project: shop' 'reviews:' '  max_round: 3' >debrief.yml
    exits 2 debrief run
    holds "$ERR" "debrief.yml"
    holds "$ERR" "line 3: unknown key 'reviews.max_round'; did you mean 'reviews.max_rounds'?"
    printf '%s\n' 'project: shop' 'fail_on: fatal' >debrief.yml
    exits 2 debrief run
    holds "$ERR" "line 2: 'fail_on' must be"
    printf '%s\n' 'project: shop' 'out: a: b' >debrief.yml
    exits 2 debrief run
    holds "$ERR" "line 2: not valid YAML"
}

test_the_config_from_init_parses_with_every_setting_in_use() {
    exits 0 debrief init
    exits 0 debrief run
    sed 's/^# //' debrief.yml >"$PLACE/all"
    cp "$PLACE/all" debrief.yml
    mkdir -p .claude docs/sprint-artifacts logs
    write_events
    mv events.jsonl logs/night.log
    exits 0 debrief run --now 2026-03-10
    same 3 "$(rows 'SELECT count(*) FROM run')"
    exits 2 debrief init
    cmp debrief.yml "$PLACE/all"
}

test_sql_prints_a_header_and_rows() {
    import_events
    same $'id\tmodel\na\t' "$(debrief sql "SELECT id, model FROM run WHERE turns = 5")"
    same '[{"id":"a","model":null}]' "$(debrief sql --json "SELECT id, model FROM run WHERE turns = 5")"
}

test_sql_keeps_the_key_of_a_number_that_json_cannot_hold() {
    import_events
    same '[{"endless":null}]' "$(debrief sql --json 'SELECT 1e999 AS endless')"
}

test_sql_is_read_only() {
    local query
    import_events
    cp .debrief/debrief.db "$PLACE/before"
    for query in 'CREATE TABLE t(a)' 'DROP VIEW run' 'PRAGMA user_version = 9' \
        'SELECT 1; DROP VIEW run' "ATTACH 'other.db' AS other" "VACUUM INTO 'other.db'" \
        'PRAGMA journal_mode = DELETE' 'SELECT * FROM nothing_here'; do
        exits 2 debrief sql "$query"
    done
    cmp .debrief/debrief.db "$PLACE/before"
    [ ! -e other.db ]
}

test_fail_on_compares_the_level() {
    write_events
    exits 0 debrief run events.jsonl
    exits 0 debrief analyze --fail-on error
    exits 1 debrief analyze --fail-on info
    exits 1 debrief report --fail-on warning --out gated
    [ -s gated/index.html ]
    exits 3 debrief run missing.log --fail-on warning
}

test_strict_fails_on_a_warning_also_the_second_time() {
    write_events
    exits 0 debrief ingest events.jsonl --strict
    echo '{"type":"run"}' >>events.jsonl
    exits 0 debrief ingest events.jsonl
    exits 3 debrief ingest events.jsonl --strict --quiet
    holds "$ERR" "line 5"
}

test_windows_take_dates_times_and_ages() {
    import_events
    same "b c" "$(runs_exported --since 2026-03-05)"
    same "a b" "$(runs_exported --until 2026-03-05)"
    same "a" "$(runs_exported --until 2026-03-05T23:30Z)"
    same "b c" "$(runs_exported --since 7d --now 2026-03-10)"
    same 1 "$(findings length --until 2026-03-02)"
    same 0 "$(findings length --since 2026-03-02)"
    same 2 "$(debrief analyze --json --since 2026-03-02 | jq '.metrics["turn-limits"].groups[0].runs')"
}

test_a_day_of_23_hours_ends_at_its_own_midnight() {
    export TZ=EST5EDT,M3.2.0,M11.1.0
    debrief ingest -q - <<'END'
{"type":"run","id":"a","time":"2026-03-08T23:30-04:00"}
{"type":"run","id":"b","time":"2026-03-09T00:30-04:00"}
END
    same a "$(runs_exported --until 2026-03-08)"
}

test_the_same_now_gives_the_same_bytes() {
    write_events
    debrief run -q events.jsonl --now 2026-03-10T08:00Z --out first
    debrief run -q events.jsonl --now 2026-03-10T08:00Z --out second --db other.db
    diff -r first second
    holds first/report.md "2026-03-10 08:00"
}

test_json_is_alone_on_stdout_and_quiet_is_silent() {
    write_events
    exits 0 debrief run events.jsonl --json
    same 1 "$(jq .version "$OUT")"
    exits 0 debrief run events.jsonl --quiet
    same "" "$(cat "$OUT" "$ERR")"
}

test_with_nothing_to_import_it_says_where_it_looked() {
    exits 0 debrief run
    holds "$ERR" "nothing to import; looked in .claude/"
    holds "$ERR" "try naming your files"
    [ ! -e debrief-report ]
    exits 3 debrief run --strict
}

test_run_without_facts_still_measures_the_instructions() {
    seq 450 >CLAUDE.md
    commit_at 2026-03-01T10:00:00Z 'Add instructions'
    exits 0 debrief run
    holds "$ERR" 'nothing to import'
    holds debrief-report/report.md 'CLAUDE.md has 450 lines'
}
