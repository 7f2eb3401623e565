# shellcheck shell=bash
# The usage analyzer, on invented events.

# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"

# usage FILTER [OPTION...]: applies a jq filter to metrics.usage.
usage() {
    debrief analyze usage --json "${@:2}" | jq -cr ".metrics.usage | $1"
}

# events [OPTION...]: imports the jq objects on standard input, separated by commas.
events() {
    jq -nc "$(cat)" | debrief ingest --quiet --strict "$@" -
}

# The requests cost $1.15, $2, $1 and $0.50.
a_day_of_work() {
    events <<'EOF'
{type: "thread", id: "chat", origin: "interactive", branch: "main"},
{type: "thread", id: "scout", origin: "subagent", agent_type: "Explore", branch: "main"},
{type: "thread", id: "old"},
{type: "request", id: "a", thread: "chat", time: "2026-05-04T10:10:00Z",
 model: "claude-opus-4-5-20251101", input_tokens: 10000, cache_creation_tokens: 60000,
 cache_creation_1h_tokens: 20000, cache_read_tokens: 800000, output_tokens: 10000},
{type: "request", id: "b", thread: "chat", time: "2026-05-04T18:40:00Z", branch: "cart",
 model: "claude-opus-4-5", input_tokens: 100000, cache_read_tokens: 0, output_tokens: 60000},
{type: "request", id: "c", thread: "scout", time: "2026-05-04T10:40:00Z",
 model: "claude-haiku-4-5", output_tokens: 200000},
{type: "request", id: "d", thread: "old", time: "2026-05-06T09:00:00Z",
 model: "claude-haiku-4-5", output_tokens: 100000}
EOF
}

test_usage_adds_up_by_each_key() {
    a_day_of_work
    same '[4,110000,60000,800000,370000,4.65,false]' "$(usage '.totals | [.requests, .input_tokens,
        .cache_creation_tokens, .cache_read_tokens, .output_tokens, .cost_usd,
        .output_is_lower_bound]')"
    same '[["claude-opus-4-5",3.15,110000],["claude-haiku-4-5",1.5,null]]' \
        "$(usage '.by_model | map([.model, .cost_usd, .input_tokens])')"
    same '[["main",2.15],["cart",2],[null,0.5]]' "$(usage '.by_branch | map([.branch, .cost_usd])')"
    same '[["interactive",3.15],["subagent",1],[null,0.5]]' \
        "$(usage '.by_origin | map([.origin, .cost_usd])')"
    same '{"interactive":1.15,"subagent":1}' "$(usage '.by_branch[0].cost_usd_by_origin')"
    same '[["Explore",1]]' "$(usage '.by_subagent_type | map([.subagent_type, .cost_usd])')"
    same 825 "$(usage '.cache_share * 1000 | round')"
    same '[]' "$(findings .)"
    debrief report --quiet
    holds debrief-report/index.html "4 requests used 1.3M tokens and cost \$4.65."
    holds debrief-report/index.html "\$4.65. The largest share of the cost, 68%, went to claude-opus-4-5"
    holds debrief-report/index.html 'Cost by day'
    lacks debrief-report/index.html 'at least'
}

test_usage_days_are_local() {
    a_day_of_work
    local days='.by_day | map([.day, .cost_usd])'
    same '[["2026-05-04",4.15],["2026-05-06",0.5]]' "$(usage "$days")"
    same '[["2026-05-04",2.15],["2026-05-05",2],["2026-05-06",0.5]]' \
        "$(TZ=IST-5:30 usage "$days")"
}

test_usage_takes_no_day_from_an_mtime() {
    a_day_of_work
    jq -nc '{type: "request", id: "e", model: "claude-haiku-4-5", output_tokens: 50000}' >undated.jsonl
    debrief run --quiet undated.jsonl
    same '[null,0.25]' "$(usage '.by_day[0] | [.day, .cost_usd]')"
    holds debrief-report/index.html "The chart leaves out \$0.25 with no recorded date."
}

test_usage_keeps_to_the_period_and_the_project() {
    a_day_of_work
    events --project depot <<<'{type: "request", id: "e", time: "2026-09-01T00:00:00Z",
        branch: "main", model: "claude-haiku-4-5", output_tokens: 50000}'
    same '[["shop",4.65],["depot",0.25]]' "$(usage '.by_project | map([.project, .cost_usd])')"
    same 2 "$(usage '.by_branch | map(select(.branch == "main")) | length')"
    same 0.25 "$(usage .totals.cost_usd --project depot)"
    same 3 "$(usage .totals.cost_usd --since 2026-05-04T10:30:00Z --until 2026-05-05T00:00:00Z)"
    same null "$(usage . --since 2027-01-01)"
    debrief report --quiet
    holds debrief-report/index.html 'Cost by week'
    debrief report --quiet --since 2026-05-04T10:30:00Z --until 2026-05-04T19:00:00Z
    holds debrief-report/report.md "Down from 92% in the 8 h 30 min before"
}

test_usage_tables_give_every_cost_in_cents() {
    events <<<'{type: "run", id: "dear", model: "m", output_tokens: 5, cost_usd: 147.2}'
    debrief report --quiet
    holds debrief-report/index.html "<td class=\"number\">\$147.20<"
}

test_usage_counts_a_run_only_without_requests() {
    a_day_of_work
    events <<'EOF'
{type: "thread", id: "ci", origin: "headless"},
{type: "run", id: "counted", thread: "chat", outcome: "success", output_tokens: 9, cost_usd: 99},
{type: "run", id: "billed", thread: "ci", outcome: "max_turns", model: "mystery",
 output_tokens: 5, cost_usd: 0.3},
{type: "run", id: "summed", outcome: "success", model: "claude-sonnet-4-5",
 input_tokens: 1000000, output_tokens: 0},
{type: "run", id: "bare", outcome: "error"}
EOF
    same '[4,2,7.95,0]' \
        "$(usage '.totals | [.requests, .reported_runs, .cost_usd, .unpriced_tokens]')"
    same 0.3 "$(usage .totals.cost_usd_by_origin.headless)"
    same '[{"outcome":"success","runs":2},{"outcome":"max_turns","runs":1}]' "$(usage .outcomes)"
}

test_usage_says_at_least_where_output_is_not_final() {
    events <<<'{type: "request", id: "a", model: "claude-haiku-4-5", input_tokens: 1000000,
        output_tokens: 2, output_final: false}'
    same '[true,true]' "$(usage '.totals | [.output_is_lower_bound, .cost_is_lower_bound]')"
    debrief report --quiet
    holds debrief-report/index.html "used at least 1M tokens and cost at least \$1.00"
    holds debrief-report/index.html 'Cost, at least'
}

test_usage_never_takes_an_unknown_model_as_free() {
    events <<<'{type: "request", id: "a", time: "2026-05-04T10:00:00Z", model: "acme: #1",
        input_tokens: 300000, output_tokens: 200000}'
    same '[null,[{"model":"acme: #1","tokens":500000}]]' \
        "$(usage '[.totals.cost_usd, .unpriced_models]')"
    same '[["usage-unpriced-model","info"]]' "$(findings 'map([.rule, .severity])')"
    debrief report --quiet
    holds debrief-report/index.html 'Tokens by day'
    events <<<'{type: "request", id: "b", model: "gpt-5", cache_creation_tokens: 100000,
        output_tokens: 100000}'
    debrief report --quiet
    holds debrief-report/index.html 'The cost leaves out 600k unpriced tokens'

    findings '.[0].snippet' --now 2026-06-01T12:00:00Z >snippet.yml
    sed 's/PRICE/2/g' snippet.yml >debrief.yml
    same '[2.2,[],"2026-06-01"]' "$(usage '[.totals.cost_usd, .unpriced_models, .prices_date]')"
    same '[]' "$(findings .)"
}

test_usage_estimates_results_with_the_ratio_of_their_model() {
    a_day_of_work
    events <<'EOF'
(range(5) | {type: "operation", id: "opus-\(.)", request: "a", kind: "read", result_bytes: 4000,
             tokens: 2000, measured: true},
            {type: "operation", id: "haiku-\(.)", request: "c", kind: "read", result_bytes: 4000,
             tokens: 1000, measured: true}),
{type: "operation", id: "1", request: "b", kind: "test", result_bytes: 800},
{type: "operation", id: "2", request: "d", kind: "test", result_bytes: 800},
{type: "operation", id: "3", request: "a", kind: "test", result_bytes: 800, tokens: 7},
{type: "operation", id: "4", request: "a", kind: "web"}
EOF
    local kinds='.operations | map([.kind, .calls, .tokens, .measured, .estimated])'
    same '[["read",10,15000,10,0],["test",3,607,0,2],["web",1,null,0,0]]' "$(usage "$kinds")"
    same '[["test",1,200,0,1]]' "$(usage "$kinds" --since 2026-05-05)"
    same '[["claude-haiku-4-5",4],["claude-opus-4-5",2]]' \
        "$(usage '.bytes_per_token | map([.model, .ratio])')"
    debrief report --quiet
    holds debrief-report/index.html 'about 607'
}

test_usage_is_absent_without_data() {
    events <<<'{type: "run", id: "a", turns: 3, outcome: "success"}'
    same null "$(usage .)"
    debrief report --quiet
    lacks debrief-report/index.html 'Tokens and cost'
}

test_usage_gives_an_undated_operation_the_period_of_its_request() {
    events <<<'{type: "request", id: "old", time: "2026-03-01T00:00:00Z", output_tokens: 5},
        {type: "request", id: "new", time: "2026-05-01T00:00:00Z", output_tokens: 5}'
    jq -nc '{type: "operation", id: "a", request: "old", kind: "read", tokens: 7},
        {type: "operation", id: "b", request: "new", kind: "test", tokens: 9}' >undated.jsonl
    touch -d 2026-06-01 undated.jsonl
    debrief ingest -q --strict undated.jsonl
    same '["test"]' "$(usage '.operations | map(.kind)' --since 2026-04-01)"
    same '["read"]' "$(usage '.operations | map(.kind)' --until 2026-04-01)"
}

# rows QUERY: prints the rows as JSON arrays.
rows() {
    debrief sql --json "$1" | jq -c 'map([.[]])'
}

test_sessions_fold_in_their_subagents_and_add_up_to_the_total() {
    events <<'EOF'
{type: "thread", id: "chat", agent: "codex", branch: "main", time: "2026-05-04T10:00:00Z"},
{type: "thread", id: "scout", parent: "chat"}, {type: "thread", id: "runner", parent: "scout"},
{type: "thread", id: "orphan", parent: "gone"}, {type: "thread", id: "loop", parent: "loop"},
(["chat", "scout", "runner", "orphan", "loop", null] | to_entries[] |
 {type: "request", id: "r\(.key)", thread: .value, model: "claude-haiku-4-5",
  input_tokens: (1000000 * (.key + 1))}),
{type: "operation", id: "o1", thread: "runner", failed: true},
{type: "operation", id: "o2", thread: "chat", failed: false},
{type: "run", id: "first", thread: "chat", time: "2026-05-04T10:00:00Z", outcome: "error"},
{type: "run", id: "last", thread: "chat", time: "2026-05-04T11:00:00Z", outcome: "success",
 cost_usd: 99},
{type: "run", id: "alone", outcome: "timeout", cost_usd: 0.5}
EOF
    same '[["chat","codex","2026-05-04T10:00:00Z","main",3,6,3000000,1,"success"]]' \
        "$(rows "SELECT id, agent, time, branch, requests, cost_usd, peak_context, tool_errors,
                 outcome FROM session WHERE id = 'chat'")"
    same '[[null,6,0,null],["alone",0.5,null,"timeout"],["gone",4,0,null],["loop",5,0,null]]' \
        "$(rows "SELECT id, cost_usd, tool_errors, outcome FROM session
                 WHERE id IS NOT 'chat' ORDER BY id")"
    same 21.5 "$(usage .totals.cost_usd)"
    same '[[21.5]]' "$(rows 'SELECT sum(cost_usd) FROM session')"
    documented analyzers/usage.md 'FROM session' >example.sh
    bash example.sh >dearest.txt
    holds dearest.txt chat

    echo 'prices: {models: {claude-haiku-4-5-20251001: {input: 2}}}' >debrief.yml
    same '[[42.5]]' "$(rows 'SELECT sum(cost_usd) FROM session')"
}

test_priced_requests_tell_unpriced_from_free() {
    echo 'prices: {models: {half: {input: 1}, free: {input: 0, output: 0}}}' >debrief.yml
    events <<'EOF'
("half", "free", "claude-opus-5-9", "claude-opus", null |
 {type: "request", id: "\(.)", model: ., input_tokens: 2000000, output_tokens: 7})
EOF
    same '[["half",2,7,1],["free",0,0,0]]' \
        "$(rows 'SELECT id, cost_usd, unpriced_tokens, cost_is_lower_bound FROM priced_request
                 WHERE cost_usd NOT NULL ORDER BY id DESC')"
    same '[[3,6000021]]' \
        "$(rows 'SELECT count(*), sum(unpriced_tokens) FROM priced_request WHERE cost_usd IS NULL')"
}

test_model_ids_lose_what_clouds_and_releases_add() {
    local names='[["claude-opus-4-5-20251101","claude-opus-4-5"],
        ["claude-opus-4-8[1m]","claude-opus-4-8"],
        ["eu.anthropic.claude-haiku-4-5-20251001-v1:0","claude-haiku-4-5"],
        ["global.anthropic.claude-opus-4-6-v1[1m]","claude-opus-4-6"],
        ["claude-opus-4-5@20251101","claude-opus-4-5"], ["claude-sonnet-4-0","claude-sonnet-4"],
        ["gpt-5.1-codex","gpt-5.1-codex"], ["local-1234567","local-1234567"], ["@home","@home"]]'
    events <<<"${names}[] | {type: \"request\", id: .[0], model: .[0]}"
    same "$(jq -c sort <<<"$names")" \
        "$(rows 'SELECT model, model_name FROM priced_request ORDER BY model')"
}

test_a_price_is_chosen_by_date_and_then_by_context() {
    events <<'EOF'
([["2026-03-12T23:59:59Z", 200000], ["2026-03-12T23:59:59Z", 200001],
  ["2026-03-13T00:00:00Z", 200001], [null, 200001]] | to_entries[] |
 {type: "request", id: "\(.key)", model: "claude-opus-4-6", time: .value[0],
  input_tokens: .value[1]})
EOF
    same '[[5],[10],[5],[5]]' \
        "$(rows 'SELECT round(cost_usd * 1e6 / input_tokens) FROM priced_request ORDER BY id')"
    # Otherwise some requests would have no price, or two.
    same '[]' "$(rows 'SELECT model FROM listed_price GROUP BY model, from_day
                       HAVING min(context_over) > 0 OR count(DISTINCT context_over) < count(*)
                       UNION SELECT model FROM listed_price GROUP BY model
                       HAVING count(from_day) = count(*)')"
}

test_subagents_without_requests_get_no_share() {
    jq -nc '{type: "thread", id: "t"}, {type: "thread", id: "s", parent: "t", origin: "subagent"},
        (("t", "s") | {type: "request", id: "\(.).1", thread: ., model: "claude-opus-4-5",
            input_tokens: 1000, output_tokens: 10}),
        (("s", "lost") | {type: "operation", id: ., thread: "t", kind: "delegate", child: .})' >events.jsonl
    debrief run -q events.jsonl
    holds debrief-report/report.md 'no requests are recorded for 1 of 2 delegations'
}
