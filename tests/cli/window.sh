# shellcheck shell=bash
# The compaction window, on invented conversations.

# conversations FROM TO REQUESTS [AGENT] [LIMIT]: each request adds 5,000 tokens to 20,000. A
# context that would pass the limit is compacted to 35,000.
conversations() {
    jq -nc --argjson from "$1" --argjson to "$2" --argjson requests "$3" \
        --arg agent "${4:-claude-code}" --argjson limit "${5:-9000000}" '
        range($from; $to) as $n | "t\($n)" as $thread | (1772323200 + $n * 3600 | todate) as $time |
        {type: "thread", id: $thread, $time, $agent},
        foreach range(1; $requests + 1 + $n % 3) as $seq ({context: 15000};
            .full = (.context + 5000 > $limit) |
            .cached = (if .full or $seq == 1 then 0 else .context end) |
            .context = (if .full then 35000 else .context + 5000 end);
            (select(.full) | {type: "compaction", id: "\($thread).c\($seq)", $thread, $time, $seq,
                trigger: "auto", tokens_before: $limit}),
            {type: "request", id: "\($thread).\($seq)", $thread, $time, $seq,
                model: "claude-opus-4-5", input_tokens: 0, output_tokens: 50,
                cache_read_tokens: .cached, cache_creation_tokens: (.context - .cached)})
    ' >"events-$1.jsonl"
    debrief ingest -q "events-$1.jsonl"
}

metric() {
    debrief analyze waste --json | jq -cr ".metrics.waste.projects[0].compaction | $1"
}

advice() {
    findings "map(select(.rule == \"compaction-window\")) | $1"
}

test_long_conversations_get_the_smallest_window_that_claude_code_obeys() {
    conversations 0 12 120
    same '["change",200000,true]' "$(metric '[.verdict, .window, .cost_change_high < -0.1]')"
    same 'warning { "autoCompactWindow": 200000 }' "$(advice '.[] | "\(.severity) \(.snippet)"')"
    debrief report -q
    holds debrief-report/report.md 'cannot see what a summary forgets'
}

test_codex_gets_its_own_setting() {
    conversations 0 12 120 codex
    same "model_auto_compact_token_limit = $(metric .window)" "$(advice '.[].snippet')"
}

test_an_unknown_agent_gets_nothing_to_paste() {
    conversations 0 12 120 other
    same '[null]' "$(advice 'map(.snippet)')"
}

test_short_conversations_keep_their_window() {
    conversations 0 12 10
    same '["keep",null,0]' "$(metric '[.verdict, .window, .cost_change + 0]')"
    same '[]' "$(advice .)"
}

test_a_few_conversations_give_no_advice() {
    conversations 0 9 120
    same too-little-data "$(metric .verdict)"
    same '[]' "$(advice .)"
}

test_long_conversations_only_of_late_are_no_all_clear() {
    conversations 0 9 10
    conversations 9 12 120
    same too-little-data "$(metric .verdict)"
}

test_recorded_compactions_give_the_sizes() {
    conversations 0 12 120 claude-code 465000
    same '[15000,35000,null]' "$(metric '[.summary_tokens, .restart_tokens, .lowered] | map(if . then round else . end)')"
}

test_advice_that_was_taken_is_checked_and_not_repeated() {
    conversations 0 12 120
    conversations 12 24 120 claude-code 165000
    same '["keep",12,165000]' "$(metric '[.verdict, .lowered.conversations, .lowered.compacts_at]')"
    same '[]' "$(advice .)"
    debrief report -q
    holds debrief-report/report.md 'about as predicted'
}
