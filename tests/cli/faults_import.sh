# shellcheck shell=bash
# An import that is killed, runs out of disk or has its input changed loses nothing.

# shellcheck source=tests/faults/lib.sh
. "$ROOT/tests/faults/lib.sh"

# A long import commits every few seconds. With this clock, it commits after every file.
export FAULT_CLOCK=6

transcript() {
    borrow transcripts eval "WORKED_IN='$PWD'; SESSION=$1; long_conversation $2 $3"
}

# A state file with two committed versions and a change that is not committed.
write_history() {
    borrow git_history write_metrics a=failed b=failed
    commit_at 2026-03-01T10:00:00Z first
    borrow git_history write_metrics a=completed b=failed
    commit_at 2026-03-02T10:00:00Z second
    borrow git_history write_metrics a=completed b=skipped
}

write_test_run_in_parts() {
    local class
    for class; do
        borrow junit write_class "$class" 1
    done
}

import_cleanly() {
    remember .debrief
    trace ingest -q "$@"
    debrief export >"$PLACE/clean"
}

rerun_is_clean() {
    is_sound
    debrief ingest -q "$@"
    debrief export | diff "$PLACE/clean" -
    same '.gitignore debrief.db' "$(find .debrief -type f -printf '%P\n' | sort | paste -sd ' ')"
}

survives_kill() {
    killed ingest -q "$@"
    rerun_is_clean "$@"
}

# survives_refusal FAULT CAUSE PATH...: once all is committed, a failure only delays the tidying.
survives_refusal() {
    FAULT=$1 attempt ingest -q "${@:3}"
    if [ "$CODE" = 0 ]; then
        debrief export | diff "$PLACE/clean" -
    else
        tells_cause "$2"
    fi
    rerun_is_clean "${@:3}"
}

test_a_first_import_of_every_format_can_be_killed() {
    write_every_format
    import_cleanly logs state
    at_moments page 4 survives_kill logs state
    at_moments 'commit' 4 survives_kill logs state
    at_moments 'mkdir|write|sync|rename|unlink|remove|truncate' 4 survives_kill logs state
}

test_a_resumed_transcript_can_be_killed() {
    transcript s1 1 45 >whole
    head -n 80 whole >t.jsonl
    debrief ingest -q t.jsonl
    same 1 "$(rows 'SELECT count(progress) FROM files')"
    cp whole t.jsonl
    import_cleanly t.jsonl
    at_moments '.*' 4 survives_kill t.jsonl
}

test_the_parts_of_a_test_run_stay_one_run() {
    debrief ingest -q - <<<'{"type":"run","id":"a"}'
    write_test_run_in_parts Cart Order Stock
    import_cleanly target
    same 3 "$(rows 'SELECT json_array_length(tests) FROM test_run')"
    at_moments commit 12 survives_kill target
    at_moments page 1 survives_kill target
}

test_history_and_uncommitted_changes_survive_a_kill() {
    debrief ingest -q - <<<'{"type":"run","id":"a"}'
    write_history
    import_cleanly
    same 2 "$(rows 'SELECT count(*) FROM change')"
    at_moments commit 14 survives_kill
    at_moments page 1 survives_kill
}

test_a_full_or_read_only_disk_stops_an_import_with_its_cause() {
    write_history
    write_test_run_in_parts Cart Order
    import_cleanly docs target
    at_moments '.*' 6 survives_refusal full 'No space left on device' docs target
    at_moments '.*' 3 survives_refusal read-only 'Read-only file system' docs target
}

test_a_limit_on_file_size_is_a_full_disk() {
    write_history
    import_cleanly
    restore
    exits 3 bash -c 'ulimit -f 100 && debrief ingest -q'
    holds "$ERR" "debrief.db': File too large"
    rerun_is_clean
}

# changes_while_read COMMAND: the file is as if it had been imported before and after the change.
changes_while_read() {
    cp -p before t.jsonl
    FAULT=$1 attempt ingest -q t.jsonl
    [ "$CODE" = 0 ] || holds "$ERR" "'t.jsonl': the file was cut or rewritten while it was read"
    cp -p after t.jsonl
    is_sound
    debrief ingest -q t.jsonl
    debrief export >"$PLACE/actual"
    cmp -s "$PLACE/actual" "$PLACE/both" || diff "$PLACE/clean" "$PLACE/actual"
}

# change_at_each_read COMMAND: it changes t.jsonl, which starts as `before` and ends as `after`.
change_at_each_read() {
    rm -rf .debrief both.db
    cp -p before t.jsonl
    debrief ingest -q t.jsonl --db both.db
    remember .debrief
    FAULT_ON='read' trace ingest -q t.jsonl
    cp -p after t.jsonl
    debrief ingest -q t.jsonl --db both.db
    debrief export --db both.db >"$PLACE/both"
    restore
    debrief ingest -q t.jsonl
    debrief export >"$PLACE/clean"
    FAULT_ON='read' at_moments read 4 changes_while_read "$1"
}

test_a_transcript_may_grow_while_it_is_read() {
    transcript s1 1 90 >after
    head -c 200000 after >before
    # Both ends fall in the middle of a line.
    change_at_each_read 'tail -c +200001 after | head -c 100000 >>t.jsonl'
    cmp "$PLACE/clean" "$PLACE/both"
}

test_a_transcript_may_be_cut_or_replaced_while_it_is_read() {
    transcript s1 1 50 >before
    transcript s2 101 170 >after
    change_at_each_read 'cat after >t.jsonl'
    change_at_each_read 'cp after new && mv new t.jsonl'
    head -n 20 before >after
    change_at_each_read 'cat after >t.jsonl'
}
