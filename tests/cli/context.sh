# shellcheck shell=bash
# The context analyzer, on invented events and repositories.

# context FILTER [OPTION...]: applies a jq filter to metrics.context.
context() {
    debrief analyze context --json "${@:2}" | jq -cr ".metrics.context | $1"
}

# conversation [OPTION...]: imports the jq objects on standard input, separated by commas.
# Request N of the thread comes at minute N. At these prices a token costs 6.25 millionths of a
# dollar when it is new, and 0.5 from the cache.
conversation() {
    jq -nc '
        def at($n): "2026-05-04T10:\(100 + $n | tostring | .[1:]):00Z";
        def request($n): {type: "request", id: "r\($n)", thread: "chat", seq: $n, time: at($n),
            model: "claude-opus-4-5", input_tokens: 0, cache_creation_tokens: 1000,
            cache_read_tokens: 39000};
        def requests($count): range(1; $count + 1) | request(.);
        def call($id; $n; $kind): {type: "operation", id: $id, thread: "chat", request: "r\($n)",
            kind: $kind};
        def answer($id; $n; $tokens): call($id; $n; "delegate") + {tokens: $tokens, measured: true};
        def reads($n; $bytes): call("read\($n)"; $n; "read") + {target: "a.c", result_bytes: $bytes};
        '"$(cat)" | debrief ingest --quiet --strict "$@" -
}

# lines COUNT FILE: writes lines of 40 bytes, which count as 10 tokens each.
lines() {
    mkdir -p "$(dirname "$2")"
    seq -f '%039g' "$1" >"$2"
}

empty_database() {
    debrief run --quiet >/dev/null 2>&1
}

test_a_fan_out_is_charged_until_the_compaction() {
    conversation <<'EOF'
requests(9), answer("a"; 1; 5200), answer("b"; 1; 4200), answer("c"; 1; 1200),
answer("failed"; 1; 9000) + {failed: true}, answer("alone"; 7; 100),
{type: "compaction", id: "k", thread: "chat", seq: 6}
EOF
    same '[[3,10600,false,4,42400,82150,10000,40000,"2026-05-04T10:01:00Z"]]' \
        "$(context '.fan_outs | map([.subagents, .tokens, .estimated, .requests, .carried_tokens,
            (.cost_usd * 1e6 | round), .avoidable.tokens, .avoidable.carried_tokens, .time])')"
    same '[4,42600]' "$(context '.answers | [.subagents, .carried_tokens]')"
    conversation <<<'range(3) | request(1) + {id: "o\(.)", thread: "other\(.)"}'
    same '[["context-flood","info"]]' "$(findings 'map([.rule, .severity])')"
    conversation <<<'request(1) + {id: "o", thread: "fifth"}'
    same '[["context-flood","warning"]]' "$(findings 'map([.rule, .severity])')"
    echo 'context: {flood_tokens: 11000, verdict_tokens: 1200}' >debrief.yml
    same 0 "$(findings length)"
    same 7000 "$(context .answers.avoidable.tokens)"
}

test_an_expired_cache_charges_an_answer_again() {
    conversation <<'EOF'
requests(3), request(4) + {cache_creation_tokens: 40000, cache_read_tokens: 0}, answer("a"; 1; 1000)
EOF
    same 13000 "$(context '.answers.cost_usd * 1e6 | round')"
}

test_a_background_answer_counts_from_when_it_came() {
    conversation <<'EOF'
requests(8),
answer("a"; 1; 300) + {background: true, child: "one"},
answer("b"; 2; 300) + {background: true, child: "two"},
{type: "thread", id: "one", parent: "chat", time: at(6), answer_bytes: 5000},
{type: "thread", id: "two", parent: "chat", time: at(2)}
EOF
    same '[[2,1,2000,true,6000]]' \
        "$(context '.fan_outs | map([.subagents, .unsized, .tokens, .estimated, .carried_tokens])')"
}

test_what_is_not_recorded_costs_null() {
    conversation <<'EOF'
(requests(3) | .model = "homegrown"), answer("a"; 1; 1000)
EOF
    same '[2000,null]' "$(context '.answers | [.carried_tokens, .cost_usd]')"
}

test_only_a_read_of_what_is_still_there_is_a_repeat() {
    conversation <<'EOF'
requests(12), reads(1; 9000), reads(2; 9000), reads(3; 7000),
call("e"; 4; "edit") + {target: "a.c"}, reads(5; 9000),
{type: "compaction", id: "k", thread: "chat", seq: 7}, reads(7; 9000),
reads(8; 9000) + {failed: true}
EOF
    same '[["a.c",1,3600,4]]' "$(context '.rereads | map([.file, .repeats, .tokens, .requests])')"
    same 0 "$(findings length)"
    conversation <<<'reads(9; 9000), reads(10; 9000)'
    same '[["context-rereads","suspected",3]]' "$(findings 'map([.rule, .confidence, .data.repeats])')"
}

test_context_keeps_to_the_period_and_the_project() {
    conversation --project shop <<<'requests(9), answer("a"; 1; 3000), answer("b"; 5; 2500)'
    conversation --project lab <<<'request(1) + {id: "x", thread: "other", cache_read_tokens: 9000}'
    same '[["lab",10000],["shop",40000]]' "$(context '.startup | map([.project, .p50])')"
    same '[3000,2500]' "$(context '.largest_results | map(.tokens)')"
    same '[null,1]' "$(context '[.answers, (.startup | length)]' --project lab)"
    same '[2500,null]' "$(context '[.answers.tokens, .startup]' --since 2026-05-04T10:03:00Z)"
    same 6000 "$(context .answers.carried_tokens --until 2026-05-04T10:04:00Z)"
}

test_instruction_files_count_once_through_links_and_imports() {
    lines 10 docs/style.md
    lines 5 docs/deep.md
    lines 99 docs/quoted.md
    echo '@deep.md and @../AGENTS.md' >>docs/style.md
    # shellcheck disable=SC2016 # backticks of Markdown
    printf '%s\n' 'See @docs/style.md.' '` @docs/quoted.md`' '```' '@docs/quoted.md' '```' \
        '````md' '```' '@docs/quoted.md' '```' '````' \
        'me@docs/quoted.md @gone.md @../outside.md @/etc/hostname' >AGENTS.md
    ln -s AGENTS.md CLAUDE.md
    lines 20 flows/review.md
    lines 3 .claude/rules/always.md
    printf -- '---\npaths: [src]\n---\n' >.claude/rules/sometimes.md
    ln -s ../flows .claude/workflows
    ln -s ../flows .claude/commands
    ln -s loop.md flows/loop.md
    ln -s . flows/again
    commit_at 2026-05-01T10:00:00Z 'Add instructions'
    empty_database
    same 'AGENTS.md main, .claude/rules/always.md rule, docs/deep.md import, docs/style.md import, flows/review.md workflow' \
        "$(context '.instructions.files | sort_by(.file | ltrimstr(".") | ascii_downcase) |
            map("\(.file) \(.role)") | join(", ")')"
    local bytes
    bytes=$(cat AGENTS.md docs/style.md docs/deep.md .claude/rules/always.md | wc -c)
    same "[11,$(((bytes + 2) / 4)),20]" \
        "$(context '.instructions | [.main_lines.size, .startup_tokens.size, .workflow_lines.size]')"
    same 0 "$(findings length)"
}

test_two_agents_files_are_not_added_up() {
    lines 30 CLAUDE.md
    lines 20 AGENTS.md
    commit_at 2026-05-01T10:00:00Z 'Add instructions'
    empty_database
    same 300 "$(context .instructions.startup_tokens.size)"
}

growing_instructions() {
    lines 100 CLAUDE.md
    lines 50 .claude/workflows/review.md
    commit_at 2026-05-01T10:00:00Z 'Begin'
    lines 450 CLAUDE.md
    commit_at 2026-05-10T10:00:00Z 'Paste the style guide'
    git mv CLAUDE.md AGENTS.md
    ln -s AGENTS.md CLAUDE.md
    git mv .claude/workflows .claude/commands
    commit_at 2026-05-15T10:00:00Z 'Move everything'
    lines 460 AGENTS.md
    commit_at 2026-05-20T10:00:00Z 'Add a rule'
    empty_database
}

test_growth_is_traced_to_commits_across_moves() {
    local growth='.instructions.history | map(.growth.main_lines)'
    growing_instructions
    same '[100,350,10]' "$(context "$growth")"
    same "[[\"context-instructions-large\",\"AGENTS.md has 460 lines\",\"$(git rev-parse HEAD~2)\"]]" \
        "$(findings 'map([.rule, .title, .data.passed_in])')"
    same '[null,10]' "$(context "$growth" --since 2026-05-12)"
    same 0 "$(findings length --until 2026-05-05)"
    git clone -q --depth 2 "file://$PWD" ../shallow
    same '[null,10]' "$(context "$growth" --repo ../shallow --db .debrief/debrief.db)"
}

test_targets_and_folders_come_from_the_config() {
    growing_instructions
    echo 'context: {max_main_lines: 460, max_workflow_lines: 49}' >debrief.yml
    same '["context-workflows-large"]' "$(findings 'map(.rule)')"
    echo 'context: {max_startup_tokens: 4000, max_workflow_lines: 49, folders: [none]}' >debrief.yml
    same '["startup_tokens"]' "$(findings 'map(.data.measure)')"
}

test_nothing_to_measure_is_a_gap() {
    commit_at 2026-05-01T10:00:00Z 'Begin'
    empty_database
    same '[null,["context"]]' \
        "$(debrief analyze context --json | jq -c '[.metrics.context, (.gaps | map(.analyzer))]')"
}

test_a_slight_flood_or_gap_in_prices_ranks_last() {
    local stray='{type: "request", id: "x", model: "acme"}'
    conversation <<<"requests(9), answer(\"a\"; 8; 11000), $stray + {input_tokens: 90000}"
    same '["usage-unpriced-model","context-flood"]' "$(findings 'map(.rule)')"
    same '[false,true]' "$(findings 'map(.minor)')"
    conversation <<<'request(1) + {id: "big", thread: "other", cache_read_tokens: 9000000}'
    same '["context-flood","usage-unpriced-model"]' "$(findings 'map(select(.minor).rule)')"
}
