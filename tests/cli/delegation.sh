# shellcheck shell=bash
# The delegation analyzer, on invented conversations and decisions.

# conversations COUNT READS TOKENS [KIND]: each reads so many times, and then edits for long.
conversations() {
    jq -nc --argjson count "$1" --argjson reads "$2" --argjson size "$3" --arg kind "${4:-read}" '
        range($count) as $n | "t\($n)" as $thread | (1772323200 + $n * 3600 | todate) as $time |
        def context: 20000 + ([., $reads] | min) * $size + ([. - $reads, 0] | max) * 100;
        {type: "thread", id: $thread, $time},
        (range($reads + 40) as $i | "\($thread).\($i)" as $id |
            (if $i == 0 then 0 else $i - 1 | context end) as $cached |
            {type: "request", $id, $thread, $time, seq: ($i + 1), model: "claude-opus-4-5",
                input_tokens: 0, cache_read_tokens: $cached, output_tokens: 50,
                cache_creation_tokens: (($i | context) - $cached)},
            {type: "operation", id: "\($id).1", $thread, request: $id} + if $i < $reads
                then {$kind, tokens: $size, result_lines: 100} else {kind: "edit", tokens: 100} end)
    ' >events.jsonl
}

# decisions THRESHOLD: 40 of rising cost. People delegate from the threshold on.
decisions() {
    jq -nc --argjson from "$1" 'range(1; 41) | (. * 2000 + 137) as $tokens |
        {type: "delegation_decision", id: "d\(.)", operation: "full_ci", $tokens,
            delegated: ($tokens >= $from), user_override: (($tokens >= $from) != ($tokens >= 50000))}
    ' >events.jsonl
}

gate() {
    mkdir -p .claude
    echo '{"git": {"default_base_branch": "trunk"}, "delegation": {"warn": 50000, "critical": 100000}}' \
        >.claude/workflow-config.json
}

metric() {
    debrief analyze delegation --json | jq -cr ".metrics.delegation.projects[0] | $1"
}

advice() {
    findings "map(select(.rule | startswith(\"delegation\"))) | $1"
}

test_short_reads_are_best_left_in_the_parent() {
    conversations 50 2 300
    debrief ingest -q events.jsonl
    same '["keep",null,"keep",null]' "$(metric '[.same_model, .cheap_model | .verdict, .tokens]')"
    same '[]' "$(advice .)"
}

test_long_stretches_of_reading_go_to_a_subagent() {
    conversations 50 12 6000
    debrief run -q events.jsonl
    same '["change",0.2]' "$(metric '.cheap_model | [.verdict, .relative_price]')"
    same 'delegation-rule-change info' "$(advice '.[] | "\(.rule) \(.severity)"')"
    same "$(metric .cheap_model.tokens)" "$(jq .delegation.warn debrief-report/workflow-config.json)"
    same true "$(advice '.[0].fix | startswith("Add to CLAUDE.md")')"
    holds debrief-report/report.md 'Added delegations'
    grep -qF 'new critical' debrief-report/charts/*compactions.svg debrief-report/charts/*cheapest*.svg
}

test_one_conversation_too_few_gives_no_advice() {
    conversations 47 12 6000
    debrief run -q events.jsonl
    same too-little-data "$(metric .cheap_model.verdict)"
    holds debrief-report/report.md 'that takes 48 conversations, and there are 47'
    [ ! -e debrief-report/workflow-config.json ]
}

test_the_price_table_sets_the_cheap_models_price() {
    conversations 50 12 6000
    echo 'delegation: {cheap_model: claude-sonnet-4-5}' >debrief.yml
    debrief ingest -q events.jsonl
    same 0.6 "$(metric .cheap_model.relative_price)"
}

test_an_eager_gate_is_told_what_would_change() {
    conversations 50 2 300 pr_comments
    gate
    debrief run -q events.jsonl .claude
    same 'delegation-rule-change warning' "$(advice '.[] | "\(.rule) \(.severity)"')"
    advice '.[0].fix' >fix
    exits 1 debrief analyze delegation --fail-on warning
    holds fix 'delegated 0 times, against 20'
    holds fix 'no longer delegate pr_comments'
    same '["trunk",{"pr_comments":300}]' \
        "$(jq -c '[.git.default_base_branch, .delegation.costs]' debrief-report/workflow-config.json)"
}

test_advice_that_was_taken_is_not_given_again() {
    conversations 50 12 6000
    gate
    debrief run -q events.jsonl .claude
    same change "$(metric .cheap_model.verdict)"
    cp debrief-report/workflow-config.json .claude/
    debrief ingest -q .claude
    same '["keep","keep"]' "$(metric '[.same_model.verdict, .cheap_model.verdict]')"
}

test_the_teams_own_settings_are_never_overwritten() {
    conversations 50 12 6000
    gate
    debrief run -q events.jsonl .claude --out .claude
    same 50000 "$(jq .delegation.warn .claude/workflow-config.json)"
    same true "$(jq .delegation.thresholds_only .claude/proposed-workflow-config.json)"
}

test_a_key_is_tuned_only_from_the_calls_it_stands_for() {
    jq -nc 'range(60) | {type: "operation", id: "o\(.)"} + [
        {kind: "test", filtered: true, tokens: 100}, {kind: "test", filtered: false, tokens: 3000},
        {kind: "read", result_lines: 499, tokens: 900}][. % 3]' >events.jsonl
    gate
    debrief run -q events.jsonl .claude
    same delegation-costs-off "$(advice '.[].rule')"
    same '{"full_ci":3000}' "$(jq -c .delegation.costs debrief-report/workflow-config.json)"
    exits 0 debrief analyze delegation --fail-on info
    jq -nc 'range(80) | {type: "operation", id: "more\(.)", kind: "test", filtered: false,
        tokens: 3000}' | debrief ingest -q -
    exits 1 debrief analyze delegation --fail-on info
}

test_a_table_that_no_longer_fires_is_said_to() {
    jq -nc 'range(40) | {type: "operation", id: "o\(.)", tokens: 500, filtered: false,
        kind: ["test", "pr_comments"][. % 2]}' >events.jsonl
    gate
    debrief ingest -q events.jsonl .claude
    advice '.[0].fix' >fix
    holds fix 'would never delegate by cost'
}

test_overrides_show_the_threshold_that_people_keep_to() {
    decisions 20000
    debrief run -q events.jsonl
    same '[20000,[15,0,0]]' "$(metric '.decisions | [.best_warn, (.bands | map(.overridden))]')"
    same 'delegation-overridden 20000' "$(advice '.[] | "\(.rule) \(.data.warn)"')"
}

test_a_gate_that_people_follow_is_left_alone() {
    decisions 50000
    debrief ingest -q events.jsonl
    same 50000 "$(metric .decisions.best_warn)"
    same '[]' "$(advice .)"
}

# compactions TOKENS [WINDOW]
compactions() {
    jq -nc --argjson before "$1" --argjson window "${2:-null}" 'range(4) | "t\(.)" as $thread |
        {type: "thread", id: $thread, context_window: $window},
        {type: "compaction", id: $thread, $thread, seq: 2, trigger: "auto", tokens_before: $before},
        ({seq: 1, input_tokens: ($before - 900)}, {seq: 2, input_tokens: 30000} |
            . + {type: "request", id: "\($thread).\(.seq)", $thread, model: "claude-opus-4-6"})
    ' >events.jsonl
    gate
    debrief ingest -q events.jsonl .claude
}

test_compaction_below_the_critical_level_is_reported() {
    compactions 156000
    same 'delegation-warning-too-late 78' "$(advice '.[] | "\(.rule) \(.data.lowest_percent)"')"
}

test_a_recorded_window_beats_the_usual_one() {
    compactions 156000 170000
    same '[170000,0]' "$(metric '.compactions[0] | [.window, .before_critical]')"
    same '[]' "$(advice .)"
}

test_a_large_context_shows_a_large_window() {
    compactions 950000
    same '[1000000,0]' "$(metric '.compactions[0] | [.window, .before_critical]')"
}

# delegations TYPE MODEL TOKENS: ten, each of a subagent that reads so much in one call.
delegations() {
    jq -nc --arg type "$1" --arg model "$2" --argjson size "$3" 'range(10) | "\($type)\(.)" as $parent |
        "\($parent)c" as $child | {type: "thread", id: $parent},
        {type: "thread", id: $child, $parent, origin: "subagent", agent_type: $type},
        {type: "operation", id: $parent, thread: $parent, request: "\($parent).1", kind: "delegate",
            $child, tokens: 500, prompt_tokens: 100},
        ((range(1; 21) | {thread: $parent, seq: ., model: "claude-opus-4-5", cache_read_tokens: 30000}),
            {thread: $child, seq: 1, $model, cache_creation_tokens: 25000},
            {thread: $child, seq: 2, $model, cache_read_tokens: 25000, cache_creation_tokens: $size}
            | . + {type: "request", id: "\(.thread).\(.seq)"})' >>events.jsonl
}

test_delegations_that_cost_more_than_they_save_are_named() {
    delegations runner claude-opus-4-5 800
    delegations explorer claude-haiku-4-5 60000
    debrief ingest -q events.jsonl
    same '[["explorer",594000,0],["runner",2000,10]]' \
        "$(metric '.subagent_types | map([.agent_type, .kept_out_tokens, .losing])')"
    same 'delegation-does-not-pay runner' "$(advice '.[] | "\(.rule) \(.subject)"')"
    exits 0 debrief analyze delegation --fail-on info
}

# edit_events FILTER
edit_events() {
    jq -c "$1" events.jsonl >edited.jsonl
    mv edited.jsonl events.jsonl
}

test_a_cache_that_is_not_recorded_does_not_count_as_missed() {
    conversations 50 4 1500
    debrief ingest -q events.jsonl
    local with_cache
    with_cache=$(metric .replay.never_cost)
    rm -r .debrief
    edit_events 'if .type == "request" then .input_tokens = .cache_read_tokens + .cache_creation_tokens |
        del(.cache_read_tokens, .cache_creation_tokens) else . end'
    debrief ingest -q events.jsonl
    same "$with_cache" "$(metric .replay.never_cost)"
}

# one_subagent CALLS MODEL: so many calls of the parent name the same child.
one_subagent() {
    jq -nc --argjson calls "$1" --arg model "$2" '
        {type: "thread", id: "child", parent: "main", origin: "subagent", agent_type: "scout"},
        {type: "request", id: "c1", thread: "child", seq: 1, $model, input_tokens: 1000,
            cache_read_tokens: 9000, output_tokens: 0},
        (range($calls) | "m\(.)" as $id |
            {type: "request", $id, thread: "main", seq: (. + 1), model: "claude-opus-4-5", input_tokens: 20000},
            {type: "operation", id: "\($id).1", thread: "main", request: $id, kind: "delegate",
                child: "child", tokens: 100})
    ' >events.jsonl
}

test_a_resumed_subagent_is_paid_for_once() {
    one_subagent 3 claude-opus-4-5
    debrief ingest -q events.jsonl
    same '[1,10000]' "$(metric '.subagent_types[0] | [.delegations, .child_tokens]')"
}

test_a_subagent_with_unpriced_tokens_has_no_cost() {
    one_subagent 1 local-model
    echo 'prices: {models: {local-model: {input: 1, output: 5}}}' >debrief.yml
    debrief ingest -q events.jsonl
    same '[10000,null]' "$(metric '.delegations[0] | [.child_tokens, .paid_usd]')"
}

test_choices_that_are_not_recorded_count_as_neither() {
    decisions 20000
    edit_events 'if .tokens > 70000 then del(.delegated) elif .tokens > 68000 then .delegated = false else . end'
    debrief ingest -q events.jsonl
    same '[20000,null]' "$(metric '.decisions | [.best_warn, .best_critical]')"
}

test_decisions_without_any_choice_show_no_agreement() {
    decisions 20000
    edit_events 'del(.delegated)'
    debrief run -q events.jsonl >"$OUT"
    holds debrief-report/index.html 'were delegated is not recorded'
}

test_a_call_without_a_time_belongs_to_the_period_of_its_request() {
    jq -nc '{type: "request", id: "r", time: "2020-03-01T00:00:00Z", input_tokens: 100},
        {type: "operation", id: "o", request: "r", kind: "read", tokens: 700}' >events.jsonl
    debrief ingest -q events.jsonl
    debrief analyze delegation --json --until 2020-04-01 >"$OUT"
    same 700 "$(jq '.metrics.delegation.projects[0].kinds[0].tokens' "$OUT")"
    debrief analyze delegation --json --since 2020-04-01 >"$OUT"
    same null "$(jq .metrics.delegation "$OUT")"
}

test_a_proposal_replaces_only_an_earlier_one_that_nobody_edited() {
    conversations 50 12 6000
    debrief run -q events.jsonl --format json
    debrief report -q --format json
    [ ! -e debrief-report/proposed-workflow-config.json ]
    echo '{"mine": 1}' >debrief-report/workflow-config.json
    debrief report -q --format json
    holds debrief-report/workflow-config.json mine
    holds debrief-report/proposed-workflow-config.json delegation
}

test_a_proposal_holds_no_secret_of_the_teams_settings() {
    conversations 50 12 6000
    mkdir .claude
    jq -n '{delegation: {warn: 50000, critical: 100000}, max_tokens: 9000, api_key: "plum-4711",
        hook: "https://ci:quince@example.com/x"}' >.claude/workflow-config.json
    debrief run -q events.jsonl .claude --format json
    same '[9000,"[redacted]"]' "$(jq -c '[.max_tokens, .api_key]' debrief-report/workflow-config.json)"
    lacks debrief-report/workflow-config.json quince
}
