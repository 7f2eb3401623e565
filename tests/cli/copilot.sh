# shellcheck shell=bash
# GitHub Copilot CLI's events, all invented. Every piece of text in them holds "SECRET".

SECOND=0
AGENT=
TOKENS='SELECT count(*), sum(input_tokens), sum(cache_creation_tokens), sum(cache_read_tokens),
    sum(output_tokens) FROM request'

# event TYPE MEMBERS
event() {
    SECOND=$((SECOND + 1))
    printf '{"type":"%s","data":{%s},%s"id":"00000000-0000-4000-8000-%012d",' \
        "$1" "${2:-}" "${AGENT:+\"agentId\":\"$AGENT\",}" "$SECOND"
    printf '"timestamp":"2026-03-09T10:%02d:%02dZ"}\n' $((SECOND / 60)) $((SECOND % 60))
}

start() {
    event session.start "\"sessionId\":\"s1\",\"copilotVersion\":\"1.0.70\",\
\"context\":{\"cwd\":\"/srv/shop\",\"repository\":\"ada/shop\",\"branch\":\"main\"}"
}

prompt() {
    event user.message "\"content\":\"SECRET\"${1:+,$1}"
}

# answer [MEMBERS]
answer() {
    event assistant.message "\"model\":\"m\",\"content\":\"SECRET\",\"toolRequests\":[]${1:+,$1}"
}

# call TOOL ARGUMENTS: every call has the same id, as with some providers.
call() {
    event assistant.message "\"model\":\"m\",\"toolRequests\":[{\"toolCallId\":\"c\",\"name\":\"$1\",\"arguments\":$2}]"
}

result() {
    event tool.execution_complete "\"toolCallId\":\"c\",\"success\":true,\"result\":{\"content\":\"$1\"}"
}

refusal() {
    event tool.execution_complete "\"toolCallId\":\"c\",\"success\":false,\"error\":{\"message\":\"$1\",\"code\":\"$2\"}"
}

# counts INPUT WRITTEN READ OUTPUT
counts() {
    echo "\"inputTokens\":$1,\"cacheWriteTokens\":$2,\"cacheReadTokens\":$3,\"outputTokens\":$4"
}

# usage INPUT WRITTEN READ OUTPUT [MEMBERS]
usage() {
    event session.usage_record "\"usage\":{\"model\":\"m\",$(counts "$@")${5:+,$5}}"
}

# shutdown CALLS INPUT WRITTEN READ OUTPUT
shutdown() {
    event session.shutdown "\"shutdownType\":\"routine\",\"modelMetrics\":{\"m\":{\
\"requests\":{\"count\":$1},\"usage\":{$(counts "${@:2}")}}}"
}

stream_end() {
    echo "{\"type\":\"result\",\"timestamp\":\"2026-03-09T11:00:00Z\",\"sessionId\":\"s1\",\"exitCode\":$1}"
}

import() {
    cat >events.jsonl
    debrief ingest --quiet --strict events.jsonl
}

old_conversation() {
    prompt
    answer '"outputTokens":10'
    prompt
    answer '"outputTokens":20'
}

new_conversation() {
    prompt
    call view '{"path":"/srv/shop/src/cart.c"}'
    usage 1000 900 0 10 '"maxPromptTokens":64000'
    result 'SECRET\nline two'
    usage 1500 400 900 20 '"apiCallId":"b"'
    answer '"apiCallId":"b","chunkIndex":0'
    answer '"apiCallId":"b","chunkIndex":1'
}

failing_tools() {
    prompt
    call bash '{"command":"rg SECRET"}'
    result 'bash: rg: command not found\n<shellId: 0 completed with exit code 127>'
    call bash '{"command":"pytest tests/test_cart.py"}'
    result '<command with shellId: 1 is still running after 30 seconds. Use read_bash.>'
    call read_bash '{"shellId":"1"}'
    result 'FAILED tests/test_cart.py::test_sum - SECRET\n=== 1 failed in 41s ===\n<exited with exit code 1>'
    call edit '{"path":"/srv/shop/cart.py","old_str":"SECRET"}'
    refusal 'No match found' failure
    call create '{"path":"/srv/shop/new.py"}'
    refusal 'Permission denied and could not request permission from user' denied
    answer
}

delegation() {
    prompt
    call task '{"prompt":"SECRET","agent_type":"explore"}'
    AGENT=a1 event subagent.started '"toolCallId":"c","agentName":"explore"'
    AGENT=a1 usage 500 0 0 5
    AGENT=a1 answer
    AGENT=a1 event subagent.completed '"toolCallId":"c"'
    result 'SECRET found'
    answer
}

test_usage_records_count_once_on_either_side_of_their_response() {
    { start && new_conversation && shutdown 2 2500 1300 900 30; } | import
    same '2|300|1300|900|30' "$(rows "$TOKENS")"
    same '1,2' "$(rows 'SELECT group_concat(seq) FROM (SELECT seq FROM request ORDER BY time)')"
    same 'read|src/cart.c|490' "$(rows 'SELECT kind, target, tokens FROM operation')"
    same 'copilot-cli|main|64000' "$(rows 'SELECT agent, branch, context_window FROM thread')"
    same 'success|2' "$(rows 'SELECT outcome, turns FROM run')"
}

test_input_is_unknown_until_shutdown_and_then_no_context() {
    { start && old_conversation; } | import
    same '2||||30' "$(rows "$TOKENS")"
    { start && old_conversation && shutdown 2 1001 100 600 30; } | import
    same '2|301|100|600|30' "$(rows "$TOKENS")"
    same 0 "$(rows 'SELECT count(seq) FROM request')"
    same '' "$(rows 'SELECT max(peak_context) FROM session')"
}

# resumed TOTALS...
resumed() {
    start && old_conversation && shutdown 2 1000 0 0 30
    event session.resume && old_conversation && prompt && answer '"outputTokens":5'
    shutdown "$@"
}

test_totals_that_count_on_after_a_resume_are_not_added_twice() {
    resumed 5 4000 0 0 65 | import
    same '5|4000|0|0|65' "$(rows "$TOKENS")"
}

test_totals_that_start_again_after_a_resume_are_added() {
    resumed 3 3000 0 0 35 | import
    same '5|4000|0|0|65' "$(rows "$TOKENS")"
}

test_calls_that_only_the_totals_know_are_counted() {
    { start && old_conversation && shutdown 5 1000 0 0 100; } | import
    same '5|1000|0|0|100' "$(rows "$TOKENS")"
}

test_failed_commands_tool_errors_and_a_slow_test() {
    { start && failing_tools; } | import
    same 'bash:not_installed read_bash: edit:edit_not_applied create:permission_denied' \
        "$(rows "SELECT tool || ':' || coalesce(error_kind, '') FROM operation WHERE failed
            ORDER BY source_line" | paste -sd ' ')"
    same 'failed' "$(rows 'SELECT status FROM debug_attempt')"
    debrief export >facts.jsonl
    lacks facts.jsonl SECRET
}

test_a_subagent_has_its_own_thread_and_run() {
    { start && delegation; } | import
    same 's1:a1|s1|explore|12' "$(rows 'SELECT id, parent, agent_type, answer_bytes FROM thread WHERE parent NOT NULL')"
    same 's1:a1' "$(rows 'SELECT child FROM operation')"
    same 's1:a1' "$(rows 'SELECT thread FROM request WHERE input_tokens = 500')"
    same 'explore|success' "$(rows "SELECT role, outcome FROM run WHERE path = 'subagent'")"
}

compaction() {
    event session.compaction_complete "\"success\":true,\"trigger\":\"threshold\",\
\"preCompactionTokens\":900,\"compactionTokensUsed\":{$(counts 900 0 0 50)}"
}

test_a_compaction_and_its_own_call() {
    { start && old_conversation && compaction && shutdown 2 1000 0 0 30; } | import
    same 'auto|900' "$(rows 'SELECT trigger, tokens_before FROM compaction')"
    same '3|1900|0|0|80' "$(rows "$TOKENS")"
}

endings() {
    prompt && event session.error '"errorType":"authentication","message":"Sign in"'
    prompt && event session.error '"errorType":"query","statusCode":429,"message":"Slow down"'
    prompt && event abort '"reason":"autopilot_credit_limit"'
    prompt && call bash '{"command":"sleep 9"}' && event abort '"reason":"user_initiated"'
    prompt && answer && prompt '"isAutopilotContinuation":true' && answer
    prompt && call bash '{"command":"sleep 9"}'
}

test_runs_end_with_their_causes() {
    { start && endings; } | import
    same 'error:auth error:rate_limit error:budget interrupted: success: unknown:' \
        "$(rows "SELECT outcome || ':' || coalesce(cause, '') FROM run ORDER BY time" | paste -sd ' ')"
}

test_a_stream_and_its_saved_session_count_once() {
    { start && old_conversation && shutdown 2 1000 0 0 30; } >saved.jsonl
    { sed '1d;$d' saved.jsonl && stream_end 0; } | import
    same 's1|headless' "$(rows 'SELECT id, origin FROM thread')"
    debrief ingest --quiet saved.jsonl
    same '2|1000|0|0|30' "$(rows "$TOKENS")"
    same '1|2' "$(rows 'SELECT count(DISTINCT thread), count(*) FROM run')"
}

test_a_stream_without_usage_records_and_a_growing_session_count_once() {
    { start && new_conversation; } >saved.jsonl
    { grep -v '"session\.' saved.jsonl && stream_end 0; } >stream.jsonl
    head -n 6 saved.jsonl | import
    import <saved.jsonl
    debrief ingest --quiet stream.jsonl
    same '2|300|1300|900|30' "$(rows "$TOKENS")"
    same 1 "$(rows 'SELECT count(*) FROM operation')"
}

test_a_stream_that_fails_without_a_word() {
    { prompt && event assistant.turn_start && stream_end 1; } | import
    same 's1|error|unknown' "$(rows 'SELECT thread, outcome, cause FROM run')"
}

test_an_unknown_event_is_shown() {
    { start && old_conversation && event session.novelty; } >events.jsonl
    debrief ingest events.jsonl >"$OUT" 2>&1
    holds "$OUT" session.novelty
}
