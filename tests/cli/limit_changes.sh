# shellcheck shell=bash
# Changes of a turn limit as they look in other people's code, through `check` and `analyze`.

# put FILE TEXT
put() {
    mkdir -p "$(dirname "$1")"
    printf '%b\n' "$2" >"$1"
}

start() {
    commit_at 2026-03-01T12:00:00Z Start
}

propose() {
    commit_at 2026-03-15T12:00:00Z Change
}

# change FILE TEXT SED_SCRIPT
change() {
    put "$1" "$2"
    start
    sed -i "$3" "$1"
    propose
}

# runs DAY LIMIT [JQ_FILTER]: twenty runs that need 6 to 44 turns. The limit may be null.
runs() {
    jq -nc --arg day "$1" --argjson limit "$2" 'range(20) | (6 + . * 7 % 20 * 2) as $needs
        | {type: "run", id: "\($day)-\(.)", time: "2026-03-\($day)T10:00Z", order: .,
           turns: ([$needs, $limit // 999] | min), turn_limit: $limit,
           outcome: (if $needs > ($limit // 999) then "max_turns" else "success" end)}
        | '"${3:-.}" >"$PLACE/runs-$1.jsonl"
    debrief ingest -q --strict "$PLACE/runs-$1.jsonl"
}

# checked STATUS EXPECTED: what the check says of the last commit.
checked() {
    exits "$1" debrief check limits --range HEAD~1..HEAD --json
    same "$2" "$(jq -r '.findings | map("\(.rule[11:]) \(.subject) \(.data.old_limit)>\(.data.new_limit)")
        | join("; ") | if . == "" then "nothing" else . end' "$OUT")"
}

blamed() {
    same "$1" "$(findings 'map(select(.rule == "turn-limit-dropped"))[0].data.suspects[0]
        | "\(.subject) \(.file)"')"
}

# caught FILE:LINE OLD: the last commit lowers the limit to 10, is stopped, and later is named.
caught() {
    runs 10 "$2"
    checked 1 "lowered $1 $2>10"
    runs 20 10
    blamed "Change ${1%:*}"
}

test_likely_names_need_no_configuration() {
    local name
    runs 10 60
    for name in max_steps max_iterations recursion_limit MAX_TOOL_TURNS maxNumTurns \
        MaxToolIterations fixer_turns max_rounds; do
        change loop.py "import anthropic\n$name = 60" s/60/10/
        checked 1 'lowered loop.py:2 60>10'
    done
}

test_a_generic_name_counts_only_where_an_agent_runs() {
    runs 10 60
    change pages.py 'max_steps = 60\nheaders = {"User-Agent": "x"}' s/60/10/
    checked 0 nothing
    change agent/roots.py 'def solve(f, max_iterations=60): pass' s/60/10/
    checked 0 nothing
}

test_a_loop_around_an_agent_is_not_its_turn_limit() {
    runs 10 null
    change loop.sh 'MAX_ITERATIONS=60\nclaude -p go' s/60/10/
    checked 0 nothing
}

test_both_values_of_a_drop_convict_any_likely_name() {
    change settings.toml 'max_steps = 60' s/60/10/
    put other.toml 'max_steps = 10'
    commit_at 2026-03-16T12:00:00Z Innocent
    runs 10 60
    runs 20 10
    blamed 'Change settings.toml'
}

test_a_first_cap_is_a_drop() {
    change go.sh 'claude -p fix' 's/$/ --max-turns 10/'
    caught go.sh:1 null
}

test_a_first_cap_is_stopped_beside_another_limit() {
    put label.sh 'claude -p label --max-turns 70'
    change go.sh 'claude -p fix' 's/$/ --max-turns 10/'
    runs 10 null
    checked 1 'lowered go.sh:1 null>10'
    git reset -q --soft HEAD~1
    exits 1 debrief check limits
}

test_a_limit_in_new_code_is_not_stopped() {
    put label.sh 'claude -p label --max-turns 70'
    change go.py 'def fix():\n    run()' '2a def title():\n    run(max_turns=10)'
    runs 10 null
    checked 0 'lowered go.py:4 null>10'
}

test_a_cap_on_one_path_is_a_drop() {
    change go.py 'if quick:\n    n = o.max_turns' 's/o.max_turns/min(&, 10)/'
    runs 10 60
    checked 1 'lowered go.py:2 null>10'
    runs 20 10
    blamed 'Change go.py'
}

test_a_recorded_fall_to_a_low_limit_is_a_drop_though_hits_rose_little() {
    change go.yml 'max_turns: 38' s/38/26/
    runs 10 38
    runs 20 26
    same '[["turn-limit-dropped",38,true]]' "$(findings 'map([.rule, .data.old_limit, .data.p > 0.01])')"
    blamed 'Change go.yml'
}

test_a_constant_of_another_file_gives_the_old_value() {
    put budgets.py 'USUAL_BUDGET = 60'
    change go.py 'run(max_turns=USUAL_BUDGET)' s/USUAL_BUDGET/10/
    caught go.py:1 60
}

test_a_default_of_another_package_gives_the_old_value() {
    put core/schema.ts 'const s = z.object({ maxTurns: z.number().default(60) });'
    change app/go.ts 'run({ prompt });' 's/prompt/&, maxTurns: 10/'
    caught app/go.ts:1 60
}

test_a_fallback_at_the_end_of_a_chain_is_a_limit() {
    change go.rs 'fn n(a: A) -> u32 {\n    a.max_turns.or(b.max_turns).unwrap_or(60)\n}' s/60/10/
    caught go.rs:2 60
}

test_a_higher_limit_elsewhere_does_not_clear_a_commit() {
    put fast.yml 'max_turns: 60'
    start
    put fast.yml 'max_turns: 10'
    put slow.yml 'max_turns: 50'
    propose
    runs 10 60 'del(.turn_limit)'
    runs 20 10 'del(.turn_limit)'
    blamed 'Change fast.yml'
}

test_a_renamed_file_is_paired_by_its_content() {
    put ask.yml 'name: ask\nmodel: large\ntools: all\nmax_turns: 60'
    put style.yml 'name: style\nmax_turns: 4'
    start
    rm ask.yml style.yml
    put reply.yml 'name: ask\nmodel: large\ntools: all\nmax_turns: 10'
    put check.yml 'name: check\non: push\nif: never\nmax_turns: 10'
    put deep.yml 'name: deep\non: call\nif: always\nmax_turns: 50'
    propose
    runs 10 60
    exits 1 debrief check limits --range HEAD~1..HEAD
    holds "$OUT" 'from 60 to 10 at reply.yml:4'
    runs 20 10
    blamed 'Change reply.yml'
}

test_a_rebuilt_bundle_is_not_blamed() {
    put dist-node/cli.js 'const MAX_TURNS = 60;'
    put lib/cli.js 'const MAX_TURNS = 60;\n//# sourceMappingURL=cli.js.map'
    change src/cli.ts 'const MAX_TURNS = 60;' s/60/10/
    sed -i s/60/10/ dist-node/cli.js lib/cli.js
    commit_at 2026-03-16T12:00:00Z Rebuild
    runs 10 60
    checked 0 nothing
    runs 20 10
    blamed 'Change src/cli.ts'
}

test_digit_separators_are_read() {
    change go.py 'MAX_TURNS = 1_500' s/1_500/10/
    caught go.py:1 1500
}

test_negative_and_null_mean_no_limit() {
    local none
    runs 10 60
    change go.ts 'go({ prompt });' 's/prompt/maxTurns: o.maxTurns ?? -1/'
    checked 0 nothing
    for none in -1 null Infinity; do
        change go.ts 'const jobMaxTurns = 60;' "s/60/$none/"
        checked 0 'removed go.ts:1 60>null'
    done
}

test_tests_inside_a_rust_file_set_nothing() {
    runs 10 60
    change go.rs '#[cfg(test)]\nmod t {\n    fn o() -> O { O { max_turns: 60 } }\n}\nconst MAX_TURNS: u32 = 60;' s/60/10/
    checked 1 'lowered go.rs:5 60>10'
}

test_display_code_sets_nothing() {
    runs 10 null
    change bar.ts '// bars' '1a const MAX_TURNS = 10;\nconst cell = (s) => s.padStart(MAX_TURNS);'
    checked 0 nothing
    # shellcheck disable=SC2016 # the script's own variables
    change bar.sh '# bars' '1a draw_bar "$n of ${JOB_MAX_TURNS:-10}"'
    checked 0 nothing
}

# shellcheck disable=SC2016 # the script's own variables
test_a_default_that_moves_and_keeps_its_value_is_no_change() {
    runs 10 null
    change go.sh 'MAX_TURNS=${MAX_TURNS:-20}' 's/20/$USUAL_MAX_TURNS/; 1i USUAL_MAX_TURNS=20'
    checked 0 nothing
    change go.sh 'JOB_MAX_TURNS=10\nclaude --max-turns ${JOB_MAX_TURNS:-20}' '1d; s/20/10/'
    checked 0 nothing
}

test_a_template_in_a_string_sets_nothing() {
    runs 10 60
    change go.rs 'const HELP: &str = r#"\nmax_turns = 60\n"#;' 's/^max.*/# & # or none/'
    checked 0 nothing
}

test_a_field_that_overrides_an_inherited_one_lowers_it() {
    put base.py 'class Agent:\n    max_steps: int = 60'
    change web.py 'class Web(Agent):\n    name = "web"' '2a\    max_steps: int = 10'
    runs 10 60
    checked 1 'lowered web.py:3 null>10'
}

test_a_stop_condition_is_a_limit() {
    change go.ts 'streamText({ stopWhen: stepCountIs(60) });' s/60/10/
    caught go.ts:1 60
}

test_a_limit_that_gets_a_name_or_a_setting_is_no_first_cap() {
    runs 10 null
    change agent.py 'for _ in range(20): step()' 's/20/MAX_STEPS/; 1i MAX_STEPS = 20'
    checked 0 'lowered agent.py:1 null>20'
    put config.py '# settings'
    put go.py 'run(max_turns=10)'
    start
    put config.py 'JOB_MAX_TURNS = 15'
    put go.py 'run(max_turns=15)'
    propose
    checked 0 'lowered config.py:1 null>15'
}
