# shellcheck shell=bash
# The compaction window against the reference figures for 302 real conversations.

THREADS=$CORPUS/delegation/data/threads.jsonl.gz

# project NAME FILTER
project() {
    debrief analyze waste --json | jq -cr ".metrics.waste.projects[] | select(.project == \"$1\").compaction | $2"
}

# near WINDOW PERCENT POINTS: what the window changes in all of B.
near() {
    same true "$(project B "100 * (.candidates[] | select(.window == $1).cost_change) |
        if . - ($2) | fabs <= $3 then true else . end")"
}

test_a_keeps_its_window_and_b_lowers_it() {
    debrief ingest -q "$THREADS"
    same '["keep",null,null]' "$(project A '[.verdict, .window, .lowered]')"
    same '["change",200000]' "$(project B '[.verdict, .window]')"
}

# The reference compacts at the window itself, as an agent without a reserve does.
test_the_replay_of_b_is_near_the_reference() {
    gzip -dc "$THREADS" | jq -c 'select(.project == "B") | del(.agent)' >events.jsonl
    debrief ingest -q events.jsonl
    near 150000 -29.2 3
    near 200000 -25.8 3
    near 300000 -13.5 3
}
