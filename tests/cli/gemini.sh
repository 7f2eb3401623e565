# shellcheck shell=bash
# shellcheck disable=SC2016 # some of its keys begin with a dollar sign
# Gemini CLI's saved sessions and headless output.

AT='timestamp: "2026-03-01T10:00:05Z"'
TOKENS='model: "gemini-2.5-pro", tokens: {input: 1000, cached: 600, output: 30, thoughts: 20, tool: 0}'
STATS='stats: {tools: {totalCalls: 0}, models: {"gemini-2.5-pro":
    {input_tokens: 2000, cached: 1200, output_tokens: 60, total_tokens: 2100}}}'

# Each of these prints records. Members are in jq's notation.
record() {
    jq -nc "{$1}"
}

header() {
    record "sessionId: \"$1\", projectHash: \"f00\", startTime: \"2026-03-01T10:00:00Z\", kind: \"${2:-main}\""
}

# said ID TYPE TEXT
said() {
    record "id: \"$1\", $AT, type: \"$2\", content: \"$3\""
}

answer() {
    record "id: \"$1\", $AT, type: \"gemini\", content: \"Done.\", $TOKENS"
}

# turn ID TOOL ARGUMENTS RESPONSE [MEMBERS]: written before and after its call, then the result.
turn() {
    local message="id: \"$1\", $AT, type: \"gemini\", content: \"Let me see.\", $TOKENS"
    local result="[{functionResponse: {id: \"c$1\", response: {$4}}}]"
    record "$message"
    record "$message, toolCalls: [{id: \"c$1\", name: \"$2\", args: {$3}, status: \"success\",
        result: $result, ${5:-}}]"
    record "id: \"r$1\", $AT, type: \"user\", content: $result"
}

# shell_turn ID COMMAND OUTPUT
shell_turn() {
    turn "$1" run_shell_command "command: \"$2\"" "output: \"$3\""
}

# busy_session ID TURNS: ends after a tool's result.
busy_session() {
    local i
    header "$1"
    said u user go
    for ((i = 1; i <= $2; i++)); do
        shell_turn "$i" true 'Output: (empty)'
    done
}

# stream ID TURNS RESULT
stream() {
    local i
    record "type: \"init\", $AT, session_id: \"$1\", model: \"auto\""
    for ((i = 1; i <= $2; i++)); do
        record "type: \"tool_use\", $AT, tool_name: \"run_shell_command\", tool_id: \"c$i\",
            parameters: {command: \"true\"}"
        record "type: \"tool_result\", $AT, tool_id: \"c$i\", status: \"success\", output: \"\""
    done
    record "type: \"result\", timestamp: \"2026-03-01T10:00:09Z\", $STATS, $3"
}

# own_folder LIMIT: Gemini's folder in $CHATS, for sessions that ran in ./shop.
own_folder() {
    CHATS=user/.gemini/tmp/shop/chats
    mkdir -p "$CHATS" shop/.gemini
    echo "$PWD/shop" >"$CHATS/../.project_root"
    echo "{ /* mine */ \"model\": {\"maxSessionTurns\": $1}}" >user/.gemini/settings.json
}

test_both_forms_count_each_request_once() {
    {
        header s
        said u user go
        turn 1 read_file 'file_path: "src/a.c"' 'output: "one\ntwo\n"'
        said n user 'System: Please continue.'
        answer 2
        record '"$rewindTo": "1"'
    } >log.jsonl
    jq -s '.[0] + {messages: [.[1, 3, 5, 6]]}' log.jsonl >document.json
    for file in log.jsonl document.json; do
        rm -rf .debrief
        debrief ingest --quiet "$file"
        same '2|800|1200|100' "$(rows 'SELECT count(*), sum(input_tokens), sum(cache_read_tokens),
            sum(output_tokens) FROM request')"
        same 'read|src/a.c|8|0' "$(rows 'SELECT kind, target, result_bytes, failed FROM operation')"
        same '2|success' "$(rows 'SELECT turns, outcome FROM run')"
    done
}

test_an_unreadable_input_count_is_not_zero() {
    { header s && said u user go && answer 1 | jq -c '.tokens += {input: null, cached: 0}'; } >s.jsonl
    debrief ingest --quiet s.jsonl
    same '|50' "$(rows 'SELECT input_tokens, output_tokens FROM request')"
}

test_a_session_read_while_it_grows_is_one_run() {
    { busy_session s 2 && answer 3; } >whole.jsonl
    for lines in 3 4 6 9; do
        head -n "$lines" whole.jsonl >grown.jsonl
        debrief ingest --quiet grown.jsonl
    done
    same '3|success' "$(rows 'SELECT turns, outcome FROM run')"
}

test_failed_commands_and_tool_errors_are_told_apart() {
    {
        header s
        said u user go
        shell_turn 1 'pytest' 'Output: FAILED tests/a.py::test_b - assert 1\n1 failed in 0.1s\nExit Code: 1'
        shell_turn 2 'pytest' '<untrusted_context>\nOutput: 1 passed in 0.1s\nProcess Group PGID: 7\n</untrusted_context>'
        shell_turn 3 'tox' 'Command: tox\nOutput: bash: line 1: tox: command not found\nError: (none)\nExit Code: 127\nSignal: (none)'
        shell_turn 4 './log' 'Output: Exit Code: 3\nExit Code: 3\nok\nProcess Group PGID: 7'
        shell_turn 5 './serve' 'Command was automatically cancelled because it exceeded the timeout'
        turn 6 replace 'file_path: "a.c"' 'error: "Failed to edit, 0 occurrences found"' 'status: "error"'
        turn 7 write_file 'file_path: "a.c"' 'error: "User denied execution."' 'status: "cancelled"'
    } >s.jsonl
    debrief ingest --quiet s.jsonl
    same '1|| 0|| 1|not_installed|tox 0|| 1|timeout|serve 1|edit_not_applied| 1||' \
        "$(rows 'SELECT failed, error_kind, program FROM operation ORDER BY id' | paste -sd ' ')"
    same 'failed passed' "$(rows 'SELECT status FROM debug_attempt ORDER BY id' | paste -sd ' ')"
}

test_each_prompt_has_its_own_ending() {
    {
        header s
        said u1 user one && said e error '[API Error: 429 quota exceeded]'
        said u2 user two && shell_turn 1 true 'Output: (empty)' && said i info 'Request cancelled.'
        said u3 user three && answer 2 && said x error 'Unknown command'
    } >s.jsonl
    debrief ingest --quiet s.jsonl
    same 'error|rate_limit interrupted| success|' \
        "$(rows 'SELECT outcome, cause FROM run ORDER BY source_line' | paste -sd ' ')"
}

test_a_compaction_counts_once_and_drops_no_request() {
    local taken='Got it. Thanks for the additional context!'
    {
        busy_session s 1
        { said a user summary && said b gemini "$taken"; } | jq -sc '{"$set": {messages: .}}'
        said c user summary && said d gemini "$taken"
        answer 2
    } >s.jsonl
    debrief ingest --quiet s.jsonl
    same 2 "$(rows 'SELECT seq FROM compaction')"
    same '2|success' "$(rows 'SELECT turns, outcome FROM run')"
}

test_a_subagent_is_joined_to_its_parent() {
    own_folder 1
    mkdir "$CHATS/s"
    {
        header s && said u user go
        turn 1 invoke_agent 'agent_name: "scout", prompt: "look"' 'output:
            "Termination Reason: MAX_TURNS\nResult:\nAgent reached max turns limit (1)."' 'agentId: "kid"'
        answer 2
    } >"$CHATS/session-s.jsonl"
    { header kid subagent && said u user look && shell_turn 1 ls 'Output: a'; } >"$CHATS/s/kid.jsonl"
    debrief ingest --quiet "$CHATS"
    same 's|scout' "$(rows "SELECT parent, agent_type FROM thread WHERE id = 'kid'")"
    same 'kid|4' "$(rows "SELECT child, prompt_bytes FROM operation WHERE kind = 'delegate'")"
    same 'max_turns|marker|1' "$(rows "SELECT outcome, hit_basis, turn_limit FROM run WHERE id = 'kid'")"
}

test_a_hit_is_inferred_only_for_a_run_cut_off_at_the_setting() {
    own_folder 3
    busy_session a 2 >"$CHATS/a.jsonl"
    busy_session b 3 >"$CHATS/b.jsonl"
    busy_session c 4 >"$CHATS/c.jsonl"
    { busy_session d 2 && answer 3; } >"$CHATS/d.jsonl"
    debrief ingest --quiet "$CHATS"
    same 'unknown|3 max_turns|3 unknown| success|3' \
        "$(rows 'SELECT outcome, turn_limit FROM run ORDER BY thread' | paste -sd ' ')"
    same inferred "$(rows 'SELECT hit_basis FROM run WHERE limit_hit')"
}

test_the_projects_setting_comes_first_and_our_home_never() {
    own_folder 3
    echo '{"model": {"maxSessionTurns": -1}}' >shop/.gemini/settings.json
    busy_session a 3 >"$CHATS/a.jsonl"
    busy_session b 3 >copied.jsonl
    HOME=$PWD/user debrief ingest --quiet "$CHATS" copied.jsonl
    same '2|0' "$(rows 'SELECT count(*), count(turn_limit) FROM run')"
}

test_the_report_says_that_hits_are_inferred() {
    own_folder 2
    for session in a b c d e f g h i j k l; do
        busy_session "$session" 2 >"$CHATS/$session.jsonl"
    done
    debrief ingest --quiet "$CHATS"
    exits 0 findings '.[].caveat'
    holds "$OUT" 'Hits are inferred'
}

test_a_stream_alone_gives_totals_and_its_ending() {
    stream a 2 'status: "error", error: {type: "FatalTurnLimitedError"}' >a.jsonl
    stream b 1 'status: "error", error: {type: "Error", message: "[API Error: invalid api key]"}' >b.jsonl
    stream c 1 'status: "success"' |
        sed '$i {"type": "error", "message": "Loop detected, stopping execution"}' >c.jsonl
    debrief ingest --quiet ./*.jsonl
    same 'max_turns|turn_limit|2 error|auth| error|unknown|' \
        "$(rows 'SELECT outcome, cause, turn_limit FROM run ORDER BY thread' | paste -sd ' ')"
    same 'gemini-2.5-pro|800|1200|100' \
        "$(rows 'SELECT DISTINCT model, input_tokens, cache_read_tokens, output_tokens FROM run')"
}

test_output_and_its_saved_session_are_one_run() {
    stream a 2 'status: "error", error: {type: "FatalTurnLimitedError"}' >a-stream.jsonl
    busy_session a 2 >a-saved.jsonl
    jq -n '{session_id: "b", response: "Done.", stats: {tools: {totalCalls: 1},
        models: {"gemini-2.5-pro": {tokens: {prompt: 2000, cached: 1200, total: 2100}}}}}' >b-output.json
    { busy_session b 1 && answer 2; } >b-saved.jsonl
    debrief ingest --quiet ./*.json*
    same 'max_turns|2 success|2' "$(rows 'SELECT outcome, turns FROM run ORDER BY thread' | paste -sd ' ')"
    same '3|3' "$(rows 'SELECT count(*), count(request) FROM operation')"
}

test_an_unknown_record_is_shown() {
    { busy_session s 1 && said x hologram hi && record '"$merge": {}' && record '"$patch": {}'; } >s.jsonl
    debrief ingest s.jsonl >"$OUT" 2>&1
    holds "$OUT" hologram
    holds "$OUT" merge
    lacks "$OUT" patch
}
