# shellcheck shell=bash
# Cache rebuilds, the context at the start and the list of savings, on invented events.

# waste FILTER [OPTION...]: applies a jq filter to metrics.waste.
waste() {
    debrief analyze --json "${@:2}" | jq -cr ".metrics.waste | $1"
}

# of_rule RULE FILTER: applies a jq filter to the list of that rule's findings.
of_rule() {
    findings "map(select(.rule == \"$1\")) | $2" waste
}

# sessions [OPTION...]: imports the jq objects on standard input, separated by commas. Session N
# begins at noon on day N of May. A million tokens cost $6.25 to write, $10 to write for an hour,
# and $0.50 to read.
sessions() {
    jq -nc '
        def at($day; $minute): 1777550400 + $day * 86400 + $minute * 60 | floor | todate;
        def thread($day): {type: "thread", id: "s\($day)", time: at($day; 0), agent_version: "1.0"};
        def request($day; $seq; $minute; $writes; $reads): {type: "request",
            id: "s\($day).\($seq)", thread: "s\($day)", seq: $seq, time: at($day; $minute),
            model: "claude-opus-4-5", input_tokens: 0, output_tokens: 0,
            cache_creation_tokens: $writes, cache_read_tokens: $reads};
        def pauses($day; $minutes):
            range(4) as $n | request($day; $n + 1; $n * $minutes; 100000; 0);
        def start($day; $tokens):
            request($day; 1; 0; $tokens; 0), request($day; 2; 1; 100; $tokens);
        def starts($from; $to; $tokens): range($from; $to + 1) as $day
            | thread($day), start($day; $tokens + $day * 37 % 11 * 20);
        '"$(cat)" | debrief ingest --quiet --strict "$@" -
}

# commit_on DAY SUBJECT: commits all that is here but the database, on that morning of May.
commit_on() {
    git add -A -- . ':!.debrief'
    GIT_AUTHOR_DATE="2026-05-$1T08:00:00Z" GIT_COMMITTER_DATE="2026-05-$1T08:00:00Z" \
        git -c user.name=test -c user.email=test@example.com commit -q -m "$2"
}

new_repository() {
    git init -q .
    echo 'Be brief.' >CLAUDE.md
    commit_on 01 'Begin'
}

test_a_rebuild_gets_the_first_cause_that_fits() {
    sessions <<'EOF'
request(1; 1; 0; 50000; 0), request(1; 2; 5; 40000; 10000), request(1; 3; 11; 50000; 0),
request(1; 4; 41; 50000; 0) + {cache_creation_1h_tokens: 50000},
request(1; 5; 200; 50000; 0) + {model: "claude-opus-4-6"},
(request(2; 1; 0; 50000; 0), request(2; 2; 0; 50000; 0) | del(.time))
EOF
    same 's1.2|prefix_changed|40000|230
s1.3|idle|50000|287
s1.4|prefix_changed|50000|475
s1.5|model_switch|50000|287' "$(rows "SELECT id, cause, lost_tokens,
        CAST(cost_usd * 1000 + 0.1 AS INT) FROM cache_rebuild WHERE thread = 's1' ORDER BY id")"
    same unknown "$(rows "SELECT cause FROM cache_rebuild WHERE thread = 's2'")"
}

test_new_text_a_compaction_and_a_cut_are_no_rebuilds() {
    sessions <<'EOF'
request(1; 1; 0; 50000; 0), request(1; 2; 1; 60000; 50000), request(1; 3; 20; 110000; 0),
{type: "compaction", id: "k", thread: "s1", seq: 3}, request(1; 4; 40; 90000; 0),
request(1; 5; 60; 19999; 70001)
EOF
    same '[0,0]' "$(waste '.projects[0].cache_rebuilds | [.count, .tokens]')"
}

test_the_hour_cache_is_advised_net_of_its_price() {
    sessions <<<'range(1; 7) | pauses(.; 20)'
    # A session costs $2.50. With the hour it writes once for $1 and reads three times for $0.05.
    same '[["warning",810]]' \
        "$(of_rule cache-rebuilds 'map([.severity, (.data.saving_usd * 100 | round)])')"
    debrief analyze waste >"$OUT"
    holds "$OUT" '"promptCacheTtl": "1h"'
}

test_long_pauses_promise_no_saving() {
    sessions <<<'range(1; 7) | pauses(.; 90)'
    same '[["info",18,null]]' \
        "$(of_rule cache-rebuilds 'map([.severity, .data.count, .data.saving_usd])')"
}

test_one_session_makes_no_warning() {
    sessions <<<'pauses(1; 20), starts(2; 9; 10000)'
    same '["info"]' "$(of_rule cache-rebuilds 'map(.severity)')"
}

test_a_changed_prefix_is_named_and_only_that_is_claimed() {
    sessions <<<'range(1; 7) | pauses(.; 1) | if .seq == 2 then .preceded_by = "tools" else . end'
    same '[345]' "$(of_rule cache-rebuilds 'map(.data.saving_usd * 100 | round)')"
    debrief analyze waste >"$OUT"
    holds "$OUT" 'Before 6 of 18, the record shows what changed: tools.'
}

test_savings_of_all_projects_are_ranked_in_one_list() {
    sessions --project small <<<'range(1; 7) | pauses(.; 20)'
    sessions --project large <<<'range(11; 21) | pauses(.; 20)'
    same '[["large",1350],["small",810]]' "$(waste '.savings
        | map(select(.rule == "cache-rebuilds") | [.project, (.saving_usd * 100 | round)])')"
    same 15 "$(waste '.projects[0].cache_rebuilds.count' --since 2026-05-16)"
}

test_short_cached_sessions_with_long_prompts_get_no_finding() {
    sessions <<<'starts(1; 12; 20000), start(13; 60000), start(14; 45000), starts(15; 22; 20000),
        start(23; 50000), start(24; 70000)'
    same 0 "$(findings length waste)"
}

test_a_step_that_was_undone_is_no_finding() {
    sessions <<<'starts(1; 10; 20000), starts(11; 20; 30000), starts(21; 30; 20000)'
    same 0 "$(of_rule start-context-grew length)"
}

test_a_step_names_the_commit_to_instructions() {
    new_repository
    seq -f '%039g' 1000 >>CLAUDE.md
    commit_on 11 'Add the style guide'
    sessions <<<'starts(1; 10; 20000), starts(11; 20; 30000)'
    same "[[\"$(git rev-parse HEAD)\",\"2026-05-11T12:00:00Z\",10,\"warning\"]]" \
        "$(of_rule start-context-grew \
            'map([.data.commit, .data.time, (.data.tokens_added / 1000 | round), .severity])')"
}

test_a_step_names_the_commit_to_servers_and_not_a_small_edit() {
    new_repository
    echo '{"mcpServers": {"tracker": {}}}' >.mcp.json
    commit_on 11 'Add the tracker'
    echo 'Be kind.' >>CLAUDE.md
    commit_on 11 'Be kind'
    sessions <<<'starts(1; 10; 20000), starts(11; 20; 30000)'
    same "$(git rev-parse HEAD~)" "$(of_rule start-context-grew '.[].data.commit')"
}

test_a_step_without_a_commit_names_the_version_and_claims_no_saving() {
    sessions <<<'starts(1; 10; 20000),
        (starts(11; 20; 30000) | if .agent_version then .agent_version = "1.1" else . end)'
    same '[["1.1",null,"info"]]' \
        "$(of_rule start-context-grew 'map([.data.agent_version, .data.saving_usd, .severity])')"
}
