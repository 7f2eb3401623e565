# shellcheck shell=bash
# `debrief sessions`, `debrief show` and the report's section, on invented events.

# chat-a costs $1 on 4 May, its subagent $2 on 6 May, and chat-b $0.50 on 6 May.
two_sessions() {
    jq -nc '{type: "thread", id: "chat-a", agent: "claude-code", branch: "main"},
        {type: "thread", id: "chat-a.scout", parent: "chat-a", agent_type: "Explore"},
        {type: "thread", id: "chat-b"},
        (["a", "chat-a", 4, 200000], ["s", "chat-a.scout", 6, 400000], ["b", "chat-b", 6, 100000]
         | {type: "request", id: .[0], thread: .[1], time: "2026-05-0\(.[2])T12:00:00Z",
            model: "claude-haiku-4-5", output_tokens: .[3]}),
        {type: "operation", id: "o1", thread: "chat-a", kind: "delegate", child: "chat-a.scout"},
        {type: "operation", id: "o2", thread: "chat-a.scout", kind: "shell", failed: true},
        {type: "compaction", id: "c", thread: "chat-a", tokens_before: 150000},
        {type: "run", id: "chat-a#1", thread: "chat-a", task: "T-1", outcome: "max_turns"}' \
        >events.jsonl
    debrief ingest --quiet --strict events.jsonl
}

test_sessions_come_most_expensive_first_and_add_up_within_a_period() {
    two_sessions
    same '[["chat-a",3,2,1,"max_turns"],["chat-b",0.5,1,0,null]]' "$(debrief sessions --json |
        jq -c '.sessions | map([.id, .cost_usd, .requests, .tool_errors, .outcome])')"
    for period in --since=2026-05-05 --until=2026-05-05; do
        same "$(debrief analyze usage --json $period | jq '.metrics.usage.totals.cost_usd + 0')" \
            "$(debrief sessions --json $period | jq '[.sessions[].cost_usd] | add')"
    done
    same '[]' "$(debrief sessions --json --since 2026-06-01 | jq -c .sessions)"
    debrief report --quiet
    holds debrief-report/report.md 'The most expensive sessions'
}

test_show_tells_a_session_with_file_and_line() {
    two_sessions
    same '[[1,3],["Explore",2,7],[8],[9]]' "$(debrief show chat-a --json | jq -c '[
        [.timeline[].cost_so_far_usd], (.delegations[0] | [.agent_type, .cost_usd, .line]),
        [.tool_errors[].line], [.compactions[].line]]')"
    exits 0 debrief show chat-a.sc
    holds "$OUT" 'Session chat-a'
    holds "$OUT" 'outcome: max_turns'
    holds "$OUT" 'events.jsonl:9'
}

test_show_takes_tasks_runs_and_findings_and_refuses_unclear_ids() {
    two_sessions
    same 'task chat-a#1' "$(debrief show T- --json | jq -r '"\(.kind) \(.runs[0].id)"')"
    same run "$(debrief show 'chat-a#1' --json | jq -r .kind)"
    exits 2 debrief show chat
    holds "$ERR" "session 'chat-a' and session 'chat-b'"
    exits 2 debrief show nothing
    holds "$ERR" "no session, task, run or finding 'nothing'"
    echo '{"type":"attempt","id":"x","task":"T-2","status":"failed","cause":"auth"}' |
        debrief ingest --quiet -
    id=$(debrief show T-2 --json | jq -r '.findings[0].id')
    same "[\"$id\"]" "$(debrief show "${id%?}" --json | jq -c '[.findings[].id]')"
}

# The command adds up in C what the view derives in SQL.
test_the_command_and_the_view_agree() {
    local row='[.id, (.cost_usd // 0) * 1e6, .requests, .peak_context, .tool_errors, .outcome, .agent]'
    two_sessions
    jq -nc '{type: "run", id: "alone", cost_usd: 4},
        {type: "request", id: "loose", model: "own-model", input_tokens: 70},
        ({type: "request", thread: "chat-b", model: "claude-sonnet-4-5", output_tokens: 90}
         | . + {id: "long", input_tokens: 300000, time: "2026-01-05T12:00:00Z"},
           . + {id: "hour", cache_creation_tokens: 900, cache_creation_1h_tokens: 400},
           . + {id: "aside", aside: true, cache_read_tokens: 800000},
           . + {id: "fast", model: "claude-opus-4-6", speed: "fast"})' | debrief ingest --quiet --strict -
    debrief sql --json 'SELECT * FROM session' | jq -c "map($row | .[1] |= round) | sort" >view
    same 4 "$(jq length view)"
    same "$(<view)" "$(debrief sessions --json | jq -c ".sessions | map($row | .[1] |= round) | sort")"
}
