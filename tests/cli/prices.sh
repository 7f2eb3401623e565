# shellcheck shell=bash
# Which listed price a request gets, and the script that writes the list.

test_prefixes_dates_and_dots_do_not_hide_a_price() {
    jq -nc '("anthropic/claude-sonnet-4.5", "claude-opus-4.6-1m", "claude-3-5-haiku-latest",
        "models/gemini-2.5-pro", "openrouter/openai/gpt-5.4-2026-03-05", "openai.gpt-5.5", "openai/o3",
        "ollama/qwen3.5") | {type: "request", id: ., model: ., input_tokens: 1}' | debrief ingest -
    same 'claude-3-5-haiku claude-opus-4-6 claude-sonnet-4-5 gemini-2.5-pro gpt-5.4 gpt-5.5 o3' \
        "$(rows 'SELECT model_name FROM priced_request WHERE cost_usd ORDER BY 1' | paste -sd ' ')"
    same 'ollama/qwen3.5' "$(rows 'SELECT model_name FROM priced_request WHERE cost_usd IS NULL')"
}

test_fast_mode_has_its_own_price_or_none() {
    jq -nc '[["claude-opus-4-8", null], ["claude-opus-4-8[1m]", "fast"], ["claude-opus-4.8-fast", "fast"],
        ["claude-haiku-4-5", "fast"]] | to_entries[]
        | {type: "request", id: "\(.key)", model: .value[0], speed: .value[1], output_tokens: 1000000}' |
        debrief ingest -
    same $'claude-opus-4-8|25\nclaude-opus-4-8-fast|50\nclaude-opus-4-8-fast|50\nclaude-haiku-4-5-fast|' \
        "$(rows 'SELECT model_name, CAST(cost_usd AS INTEGER) FROM priced_request ORDER BY id')"
}

test_the_list_keeps_dates_tiers_and_fast_mode() {
    jq -n '[{id: "anthropic", models: [{id: "claude-2"}, {id: "claude-opus-9-0", prices: [
            {prices: {input_mtok: {base: 1, tiers: [{start: 500, price: 2}]}, output_mtok: 7}},
            {constraint: {start_date: "2030-01-02"}, prices: {input_mtok: 3}}]}]},
        {id: "openrouter", models: [{id: "anthropic/claude-opus-9-fast", prices: {input_mtok: 6}}]}]' >table.json
    touch -d 2030-02-03T12:00Z table.json
    "$ROOT/scripts/prices.sh" table.json >list.sql
    holds list.sql "VALUES ('2030-02-03')"
    holds list.sql "('claude-opus-9', NULL, 500, 2, NULL, NULL, NULL, 7),"
    holds list.sql "('claude-opus-9-fast', '2030-01-02', 0, 6, NULL, NULL, NULL, NULL);"
    same 6 "$(grep -c claude list.sql)"
}
