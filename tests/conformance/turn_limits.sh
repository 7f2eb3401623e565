# shellcheck shell=bash
# The turn-limit rules and the recommendation, on real logs and real turn counts.

LOGS=$CORPUS/guardkit/data
TURNS=$CORPUS/transcripts/data/turns

rule_states() {
    findings 'map("\(.rule) \(.subject) \(.confidence) \(.status)") | join(", ")' turn-limits
}

group() {
    debrief analyze turn-limits --json | jq -cr ".metrics[\"turn-limits\"].groups[0] | $1"
}

test_the_incomplete_fix_is_suspected_and_then_resolved() {
    local drop='turn-limit-dropped player (delegated) confirmed resolved'
    debrief ingest -q "$LOGS"/incident/[1-6]-*
    same "turn-limit-incomplete-fix player (direct) suspected open, $drop" "$(rule_states)"
    debrief ingest -q "$LOGS"/incident/7-*
    same "$drop, turn-limit-incomplete-fix player (direct) suspected resolved" "$(rule_states)"
}

test_no_healthy_log_raises_an_error() {
    local file count=0
    while read -r file; do
        rm -rf .debrief
        debrief ingest -q "$CORPUS/guardkit/$file"
        same "$file 0" "$file $(findings 'map(select(.severity == "error")) | length')"
        count=$((count + 1))
    done < <(awk -F '\t' '$2 == "verdict" && $3 == "healthy" { print $1 }' "$CORPUS/guardkit/expected.tsv")
    same 12 "$count"
}

test_all_other_logs_together_show_no_drop() {
    debrief ingest -q "$LOGS/logs"
    same '' "$(rule_states)"
}

test_the_need_is_estimated_from_runs_that_were_cut_off() {
    local p90
    for cut in 0 1; do
        rm -rf .debrief
        jq -c --argjson cut "$cut" 'if input_line_number % 2 == $cut
            then .turn_limit = 30 | .limit_hit = (.turns > 30) | .turns = ([.turns, 30] | min) else . end' \
            "$TURNS/mini-swe-agent.jsonl" | debrief ingest -q -
        p90=$(group .p90)
        echo "# mini-swe-agent with every second run cut at 30: 90th percentile $p90, truly 66"
        ((p90 >= 60 && p90 <= 72)) || fail "$p90 is not within 10% of 66"
    done
}

test_a_percentile_beyond_the_limit_is_not_reached() {
    debrief ingest -q "$TURNS/bashkit.jsonl"
    same '[1219,149,null,null]' "$(group '[.runs, .hits, .p90, .recommended_limit]')"
    group .advice >advice
    holds advice 'The 90th percentile is not reached'
}
