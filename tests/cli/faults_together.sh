# shellcheck shell=bash
# Several commands on one database at the same time.

# shellcheck source=tests/faults/lib.sh
. "$ROOT/tests/faults/lib.sh"
# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

NOW=(--now 2026-03-12T00:00Z)

test_two_imports_two_reports_and_a_retro_at_once() {
    local job jobs=()
    write_every_format
    random_events 1 300 | split -l 50 - logs/random-
    debrief ingest -q logs state --db clean.db
    debrief ingest -q logs/events.jsonl
    # With this clock they commit after every file, and so can take turns.
    FAULT_CLOCK=6 faulty ingest -q logs state &
    jobs+=($!)
    FAULT_CLOCK=6 faulty ingest -q state logs &
    jobs+=($!)
    for job in report report 'retro 7 --project shop'; do
        # shellcheck disable=SC2086 # a command and its arguments
        debrief $job -q "${NOW[@]}" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
    is_sound
    diff <(debrief export --db clean.db) <(debrief export)
    same '</html> </html>' "$(tail -qn 1 debrief-report/{,retro-7/}index.html | paste -sd ' ')"
    same '' "$(find debrief-report -name '.*')"
}

# sees_one_snapshot ARGUMENT...: with later.jsonl imported at any moment, the answer is the one
# from before that or the one from after.
sees_one_snapshot() {
    remember .debrief
    FAULT_ON=snapshot FAULT_LOG=$PLACE/calls attempt "$@"
    cp "$OUT" "$PLACE/before"
    restore
    debrief ingest -q later.jsonl
    attempt "$@"
    cp "$OUT" "$PLACE/after"
    ! cmp -s "$PLACE/before" "$PLACE/after" || fail "the import should change the answer of $*"
    at_moments snapshot 5 is_before_or_after "$@"
    restore
    rm "$PLACE/calls"
}

is_before_or_after() {
    FAULT_ON=snapshot FAULT='debrief ingest -q later.jsonl' attempt "$@"
    cmp -s "$PLACE/before" "$OUT" || diff "$PLACE/after" "$OUT"
}

test_each_analysis_sees_one_snapshot() {
    borrow events every_type >first.jsonl
    debrief ingest -q first.jsonl
    {
        sed 's/"7-1/"7-2/g; s/"id":"r"/"id":"r2"/' first.jsonl
        work 9 40 50
        cat logs/*
    } >later.jsonl
    borrow check_limits change agent.yml 'max_turns: 50' s/50/20/
    sees_one_snapshot analyze --json "${NOW[@]}"
    sees_one_snapshot retro 7 --json --format json "${NOW[@]}"
    sees_one_snapshot check limits --json "${NOW[@]}"
}
