# shellcheck shell=bash
# Claude Code and Codex transcripts, all invented. Every piece of text in them holds "SECRET".

SESSION=s1
WORKED_IN=/srv/shop
MORE='"version":"2.1.120","entrypoint":"sdk-cli"'
SECOND=0

# record TYPE MEMBERS
record() {
    SECOND=$((SECOND + 1))
    printf '{"parentUuid":null,"type":"%s","cwd":"%s","sessionId":"%s","gitBranch":"main",%s,%s,' \
        "$1" "$WORKED_IN" "$SESSION" "$MORE" "$2"
    printf '"uuid":"u%d","timestamp":"2026-03-09T%02d:%02d:%02dZ"}\n' "$SECOND" \
        $((SECOND / 3600)) $((SECOND / 60 % 60)) $((SECOND % 60))
}

prompt() {
    record user '"message":{"content":"SECRET prompt"}'
}

# response ID CONTEXT OUTPUT STOP_REASON BLOCK
response() {
    record assistant "\"message\":{\"id\":\"$1\",\"model\":\"m\",\"content\":[$5],\"stop_reason\":$4,\
\"usage\":{\"input_tokens\":$2,\"cache_creation_input_tokens\":0,\"cache_read_input_tokens\":0,\"output_tokens\":$3}}"
}

# answer ID CONTEXT
answer() {
    response "$1" "$2" 10 '"end_turn"' '{"type":"text","text":"SECRET answer"}'
}

# call ID CONTEXT TOOL INPUT: the call's id is "call-ID".
call() {
    response "$1" "$2" 10 '"tool_use"' "{\"type\":\"tool_use\",\"id\":\"call-$1\",\"name\":\"$3\",\"input\":$4}"
}

# result ID TEXT [OUTCOME]
result() {
    record user "\"message\":{\"content\":[{\"type\":\"tool_result\",\"tool_use_id\":\"call-$1\",\
\"content\":\"$2\"}]},\"toolUseResult\":${3:-\"SECRET\"}"
}

conversation() {
    prompt
    call a 1000 Read "{\"file_path\":\"$WORKED_IN/src/cart.c\"}"
    result a 'SECRET\nline two\n'
    call b 1500 Bash '{"command":"./check SECRET | tail"}'
    result b 'SECRET output'
    record attachment '"attachment":{"type":"hook_success","content":"SECRET"}'
    answer c 1600
}

# headless_result SUBTYPE MEMBERS: as for conversation, whose contexts add up to 4,100.
headless_result() {
    echo "{\"type\":\"result\",\"subtype\":\"$1\",\"session_id\":\"$SESSION\",\"result\":\"SECRET\",\
\"total_cost_usd\":0.25,\"usage\":{\"input_tokens\":4100,\"output_tokens\":30},$2}"
}

rollout() {
    jq -c --arg cwd "$WORKED_IN" '{timestamp: "2026-03-09T02:00:00Z"} + . | .payload.cwd = $cwd' <<'END'
{"type":"session_meta","payload":{"id":"0190-codex","source":"exec","base_instructions":"SECRET"}}
{"type":"event_msg","payload":{"type":"task_started","turn_id":"1"}}
{"type":"turn_context","payload":{"model":"m"}}
{"type":"response_item","payload":{"type":"function_call","name":"exec_command","call_id":"1","arguments":"{\"cmd\":\"go test ./SECRET\"}"}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":"Process running with session ID 7\nOutput:\nSECRET"}}
{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":900},"last_token_usage":{"input_tokens":900,"cached_input_tokens":600,"output_tokens":20}}}}
{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":900},"last_token_usage":{"input_tokens":900,"cached_input_tokens":600,"output_tokens":20}}}}
{"type":"response_item","payload":{"type":"function_call","name":"write_stdin","call_id":"2","arguments":"{\"session_id\":7}"}}
{"type":"event_msg","payload":{"type":"token_count","info":{"total_token_usage":{"input_tokens":1900},"last_token_usage":{"input_tokens":1000,"cached_input_tokens":900,"output_tokens":5}}}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"2","output":"Process exited with code 1\nOutput:\nSECRET"}}
{"type":"event_msg","payload":{"type":"task_complete","last_agent_message":"SECRET"}}
END
}

test_a_conversation_becomes_facts() {
    conversation >t.jsonl
    exits 0 debrief ingest --strict t.jsonl
    same 's1|claude-code|headless|main' "$(rows 'SELECT id, agent, origin, branch FROM thread')"
    same '3|exact|0|success' "$(rows 'SELECT turns, turns_basis, limit_hit, outcome FROM run')"
    same $'1|1\n2|0\n3|0' "$(rows 'SELECT seq, prompted FROM request ORDER BY seq')"
    # The second result cannot be measured, since an attachment came with it.
    same $'read|src/cart.c|16|2|490|1\nshell||13|1||0' \
        "$(rows 'SELECT kind, target, result_bytes, result_lines, tokens, measured FROM operation ORDER BY id')"
}

test_a_split_response_is_one_request_with_its_largest_output() {
    {
        response a 1000 1 null '{"type":"text","text":"SECRET"}'
        response a 1000 80 null '{"type":"text","text":"SECRET"}'
    } >t.jsonl
    debrief ingest --quiet t.jsonl
    same '1000|80|0' "$(rows 'SELECT input_tokens, output_tokens, output_final FROM request')"
}

test_a_fork_is_charged_once() {
    conversation >one.jsonl
    { sed 's/"s1"/"s2"/' one.jsonl && SESSION=s2 prompt && SESSION=s2 answer d 2000; } >two.jsonl
    debrief ingest --quiet .
    same '4|6100|2' "$(rows 'SELECT count(*), sum(input_tokens), (SELECT count(*) FROM run) FROM request')"
}

test_a_subagent_spends_its_own_requests() {
    {
        call a 1000 Agent '{"prompt":"SECRET task","subagent_type":"Explore"}'
        result a 'SECRET report' '{"status":"completed","agentId":"x1","totalTokens":710,"totalToolUseCount":1}'
    } >main.jsonl
    MORE+=',"isSidechain":true,"agentId":"x1"'
    { prompt && call k 500 Grep '{"pattern":"SECRET"}' && result k SECRET && answer l 700; } >child.jsonl
    debrief ingest --quiet .
    same 'delegate|s1/x1|11|0|710' \
        "$(rows "SELECT kind, child, prompt_bytes, background, child_context FROM operation WHERE id = 'call-a'")"
    same 's1|Explore|subagent|1200' "$(rows "SELECT parent, agent_type, origin,
        (SELECT sum(input_tokens) FROM request WHERE thread = t.id) FROM thread AS t WHERE id = 's1/x1'")"
}

test_a_background_subagent_reports_later() {
    {
        prompt
        call a 1000 Agent '{"prompt":"SECRET"}'
        result a launched '{"status":"async_launched","agentId":"x1"}'
        answer b 1100
        record user '"origin":{"kind":"task-notification","turnLimit":{"turns":4}},"message":{"content":
"<task-notification><task-id>x1</task-id>SECRET<usage><subagent_tokens>900</subagent_tokens></usage>"}' | tr -d '\n'
        answer c 1300
    } >t.jsonl
    debrief ingest --quiet t.jsonl
    same '1|900' "$(rows 'SELECT background, child_context FROM operation')"
    same $'headless|3|0|\nsubagent|4|1|4' "$(rows 'SELECT path, turns, limit_hit, turn_limit FROM run ORDER BY path')"
}

test_only_a_marker_makes_a_limit_hit() {
    conversation | sed -n 1,5p >old.jsonl
    debrief ingest --quiet old.jsonl
    same 'unknown|' "$(rows 'SELECT outcome, limit_hit FROM run')"
    record attachment '"attachment":{"type":"max_turns_reached","maxTurns":2,"turnCount":3}' >>old.jsonl
    debrief ingest --quiet old.jsonl
    same 'max_turns|1|marker|2|2' "$(rows 'SELECT outcome, limit_hit, hit_basis, turns, turn_limit FROM run')"
}

test_a_bare_result_over_its_limit_is_no_hit() {
    headless_result success '"num_turns":73' | jq . >result.json
    debrief ingest --quiet --turn-limit 60 result.json
    same '73|upper_bound|0|0.25' "$(rows 'SELECT turns, turns_basis, limit_hit, cost_usd FROM run')"
}

test_a_bare_result_and_its_transcript_are_one_run() {
    conversation >t.jsonl
    headless_result success '"num_turns":7' >result.json
    for order in 't.jsonl result.json' 'result.json t.jsonl'; do
        rm -rf .debrief
        for file in $order; do debrief ingest --quiet "$file"; done
        same '3|exact' "$(rows 'SELECT turns, turns_basis FROM run')"
    done
}

test_the_execution_file_of_the_github_action() {
    {
        conversation | jq -c 'select(.type != "attachment") | .session_id = .sessionId | del(.sessionId, .version)'
        headless_result error_max_turns '"num_turns":4,"errors":["Reached maximum number of turns (3)"]'
    } | jq -s . >execution.json
    debrief ingest --quiet execution.json
    same 'max_turns|3|3' "$(rows 'SELECT outcome, turns, turn_limit FROM run')"
    same "$(grep -n '"type": "result"' execution.json | cut -d : -f 1)" "$(rows 'SELECT source_line + 1 FROM run')"
}

test_a_hit_stands_when_the_run_is_woken_again() {
    {
        conversation | sed -n 1,5p
        record attachment '"attachment":{"type":"max_turns_reached","maxTurns":2}'
        record user '"message":{"content":"<task-notification><task-id>x1</task-id>"}'
        answer d 2000
    } >t.jsonl
    debrief ingest --quiet t.jsonl
    same 'max_turns|1|2' "$(rows 'SELECT outcome, limit_hit, turn_limit FROM run')"
}

as_stream() {
    jq -c '.session_id = .sessionId | del(.sessionId)'
}

test_text_injected_into_a_stream_starts_no_run() {
    {
        { call a 1000 Skill '{}' && result a SECRET && prompt && answer b 1100; } | as_stream
        headless_result success '"num_turns":3'
    } >stream.jsonl
    debrief ingest --quiet stream.jsonl
    same '2|exact|success' "$(rows 'SELECT turns, turns_basis, outcome FROM run')"
}

CHILD_SPEND="SELECT sum(input_tokens) FROM operation AS o JOIN request AS r ON r.thread = o.child"

test_a_fork_repeats_no_subagent_and_no_interrupted_run() {
    {
        prompt
        record user '"message":{"content":"[Request interrupted by user]"}'
        prompt
        call a 1000 Agent '{"prompt":"SECRET"}'
        result a SECRET '{"status":"completed","agentId":"a0123456789abcdef"}'
    } >one.jsonl
    sed 's/"s1"/"s2"/' one.jsonl >two.jsonl
    MORE+=',"isSidechain":true,"agentId":"a0123456789abcdef"'
    answer k 500 >child.jsonl
    debrief ingest --quiet .
    same 500 "$(rows "$CHILD_SPEND")"
    same s1 "$(rows "SELECT parent FROM thread WHERE origin = 'subagent'")"
    same 1 "$(rows "SELECT count(*) FROM run WHERE outcome = 'interrupted'")"
}

test_an_older_stream_links_a_delegation_to_its_requests() {
    {
        call a 1000 Task '{"prompt":"SECRET"}'
        MORE='"parent_tool_use_id":"call-a"' answer k 500
        result a SECRET '{"status":"completed","agentId":"x1"}'
    } | as_stream >stream.jsonl
    debrief ingest --quiet stream.jsonl
    same 500 "$(rows "$CHILD_SPEND")"
}

test_a_transcript_may_open_with_a_long_prompt() {
    {
        printf '{"parentUuid":null,"type":"user","message":{"content":"%02000000d"},"sessionId":"s1"}\n' 0
        answer a 100
    } >t.jsonl
    exits 0 debrief ingest --strict t.jsonl
    same 100 "$(rows 'SELECT input_tokens FROM request')"
}

test_a_turn_in_the_first_millisecond_of_a_rollout_is_its_own() {
    rollout | sed -e 's/0190-codex/01900000-0000-7fff-8000-000000000000/' \
        -e 's/"turn_id":"1"/"turn_id":"01900000-0000-7000-8000-000000000000"/' >r.jsonl
    debrief ingest --quiet r.jsonl
    same 2 "$(rows 'SELECT count(*) FROM request')"
}

test_odd_lines_lose_no_usage() {
    {
        response a 1 1 null '{"type":"text","text":"cut \ud83d, nul \u0000"}'
        response b 2 1 null $'{"type":"text","text":"bad \xff byte"}'
        answer c 4 | sed 's/":/": /g'
        answer d 8 | tr -d '\n'
        answer e 16
        printf '\0\0\0\n'
        printf %.60s "$(prompt)"
        answer f 32
        echo 'Segmentation fault'
        echo '{"type":"from-the-future"}'
        answer g 64 | head -c -30
    } >t.jsonl
    exits 0 debrief ingest t.jsonl
    same '7|127' "$(rows 'SELECT count(*), sum(input_tokens) FROM request')"
    holds "$ERR" "'t.jsonl': line 6: not a whole JSON record (2 times)"
    holds "$ERR" "line 8: a record of the unknown type 'from-the-future'"
    holds "$ERR" 'line 9: the last record is half-written'
}

long_conversation() {
    local padding
    padding=$(printf '%04000d' 0)
    prompt
    for step in $(seq "$1" "$2"); do
        call "r$step" $((1000 * step)) Read '{"file_path":"a.c"}'
        result "r$step" "$padding"
    done
}

test_a_grown_file_continues_from_its_offset() {
    long_conversation 1 40 >t.jsonl
    debrief ingest --quiet t.jsonl
    # A change that only reading this part again could show.
    sed -i 's/"input_tokens":20000,/"input_tokens":99999,/' t.jsonl
    long_conversation 41 45 | tail -n +2 >>t.jsonl
    debrief ingest --quiet t.jsonl
    same '45|45|45000|45' "$(rows 'SELECT count(*), max(seq), max(input_tokens), (SELECT turns FROM run) FROM request')"
    same '44|990|90' "$(rows 'SELECT count(tokens), max(tokens), max(source_line) FROM operation')"
}

test_a_grown_summary_is_still_no_run() {
    MORE+=',"isSidechain":true,"agentId":"acompact-1"'
    long_conversation 1 40 >t.jsonl
    debrief ingest --quiet t.jsonl
    answer z 50000 >>t.jsonl
    debrief ingest --quiet t.jsonl
    same 0 "$(rows 'SELECT count(*) FROM run')"
}

test_a_rewritten_file_is_read_again() {
    long_conversation 1 40 >t.jsonl
    debrief ingest --quiet t.jsonl
    SESSION=s2 long_conversation 101 150 >t.jsonl
    debrief ingest --quiet t.jsonl
    same $'s1|40\ns2|50' "$(rows 'SELECT thread, count(*) FROM request GROUP BY thread')"
}

test_a_rollout_becomes_facts() {
    rollout >r.jsonl
    exits 0 debrief ingest --strict r.jsonl
    same $'300|600|20\n100|900|5' "$(rows 'SELECT input_tokens, cache_read_tokens, output_tokens FROM request ORDER BY seq')"
    same $'test|\ntest|1' "$(rows 'SELECT kind, failed FROM operation ORDER BY id')"
    same 'codex|headless|success' "$(rows 'SELECT agent, origin, outcome FROM thread, run')"
}

test_a_damaged_first_line_does_not_lose_a_rollout() {
    rollout | sed '1s/SECRET.*//' >r.jsonl
    exits 0 debrief ingest r.jsonl
    same 2 "$(rows 'SELECT count(*) FROM request')"
    holds "$ERR" 'line 1: not a whole JSON record'
}

test_the_config_extends_the_command_patterns() {
    conversation >t.jsonl
    debrief ingest --quiet t.jsonl
    printf '%s\n' 'operations:' '  test: ["^\\./check"]' >debrief.yml
    debrief ingest --quiet t.jsonl
    same test "$(rows "SELECT kind FROM operation WHERE id = 'call-b'")"
    printf '%s\n' 'operations:' '  test: ["("]' >debrief.yml
    exits 2 debrief ingest t.jsonl
    holds "$ERR" 'line 2'
}

# transcript_in FOLDER SESSION
transcript_in() {
    mkdir -p "$CLAUDE_CONFIG_DIR/projects/-home-ada-$2"
    WORKED_IN=$1 SESSION=$2 answer "of-$2" 100 >"$CLAUDE_CONFIG_DIR/projects/-home-ada-$2/$2.jsonl"
}

test_transcripts_are_those_of_this_repository_and_its_worktrees() {
    commit_at 2026-03-01T09:00:00Z first
    git worktree add -q ../tree
    git worktree add -q ../gone
    rm -r ../gone
    git init -q ../shop-2
    git init -q vendor
    transcript_in "$PWD/src" here
    transcript_in "$PLACE/tree" tree
    transcript_in "$PLACE/gone" gone
    transcript_in "$PLACE/shop-2" sibling
    transcript_in "$PWD/vendor" nested
    mkdir -p "$CODEX_HOME/sessions"
    WORKED_IN=$PWD rollout >"$CODEX_HOME/sessions/rollout.jsonl"

    debrief ingest --quiet
    debrief ingest --quiet "$HOME"
    same 0 "$(rows 'SELECT count(*) FROM thread')"
    exits 0 debrief run --transcripts --strict
    holds "$ERR" '2 transcripts not of this repository'
    same '0190-codex gone here tree|shop' \
        "$(rows "SELECT group_concat(id, ' '), group_concat(DISTINCT project) FROM (SELECT * FROM thread ORDER BY id)")"
    debrief export >all.jsonl
    for output in all.jsonl debrief-report/{index.html,report.md}; do
        lacks "$output" -home-ada
        lacks "$output" sibling
    done
}

test_a_reported_hit_beats_a_transcript_that_ends_on_an_answer() {
    local order file
    conversation >t.jsonl
    headless_result error_max_turns '"errors":["Reached maximum number of turns (3)"]' >bare.json
    jq -c 'select(.message) | {type, message, session_id: .sessionId}' t.jsonl |
        cat - bare.json >stream.jsonl
    for order in 't.jsonl bare.json' 'bare.json t.jsonl' 't.jsonl stream.jsonl' 'stream.jsonl t.jsonl'; do
        rm -rf .debrief
        for file in $order; do
            debrief ingest --quiet "$file"
        done
        same 'a|3|1|marker|max_turns' \
            "$(rows 'SELECT id, turn_limit, limit_hit, hit_basis, outcome FROM run')"
        debrief export --type run >"$order.events"
    done
    cmp 't.jsonl bare.json.events' 'bare.json t.jsonl.events'
}

test_a_test_call_says_whether_its_output_was_filtered() {
    printf '%s\n' 'operations:' "  test: ['^./check']" >debrief.yml
    { conversation && call d 1700 Bash '{"command":"pytest 2>&1"}'; } >t.jsonl
    rollout | sed 's/go test ..SECRET/& | tail/' >r.jsonl
    debrief ingest --quiet t.jsonl r.jsonl
    { answer e 1800 && result d SECRET; } >>t.jsonl
    debrief ingest --quiet t.jsonl
    same 'test|1 test|1 read| test|1 test|0' \
        "$(rows 'SELECT kind, filtered FROM operation WHERE result_bytes > 0 ORDER BY id' | paste -sd ' ')"
}

test_with_nothing_to_import_it_suggests_transcripts() {
    exits 0 debrief run
    holds "$ERR" 'add --transcripts'
    exits 0 debrief run --transcripts
    lacks "$ERR" 'add --transcripts'
}

test_no_target_names_a_user() {
    local path step=0
    for path in /tmp/claude/-Users-ada-shop/a /home/ada/.claude/projects/-home-ada-shop/b \
        'C:\\Users\\ada\\Temp\\C--Users-ada-shop\\c' /c/Users/ada/d ../../home/ada/e '~ada/f' src/home/g; do
        step=$((step + 1))
        call "$step" 1000 Read "{\"file_path\":\"$path\"}"
    done >t.jsonl
    debrief ingest --quiet t.jsonl
    same '/tmp/claude/*/a ~/.claude/projects/*/b ~/Temp/*/c ~/d ../../home/*/e */f src/home/g' \
        "$(rows 'SELECT target FROM operation ORDER BY id' | paste -sd ' ')"
}

test_no_prompt_code_or_output_reaches_the_database() {
    {
        conversation && long_conversation 1 30
        call x 9000 Write '{"file_path":"a.c","content":"SECRET"}' && echo '{"SECRET'
        call y 9100 Task '{"description":"SECRET","prompt":"SECRET"}'
        call z 9200 WebFetch '{"url":"https://example.com/SECRET"}'
        call v 9300 Bash '{"command":"cat <<END\nENDING\ncat SECRET\nEND"}'
    } >t.jsonl
    headless_result error_during_execution '"errors":["SECRET"]' >result.json
    rollout >r.jsonl
    debrief run --quiet t.jsonl result.json r.jsonl
    same 3 "$(rows 'SELECT count(*) FROM files WHERE facts > 0')"
    for output in .debrief/debrief.db debrief-report/{index.html,report.md,findings.json}; do
        lacks "$output" SECRET
    done
}

# tested ID COMMAND OUTPUT
tested() {
    call "$1" 1000 Bash "{\"command\":\"$2\"}"
    result "$1" "$3"
}

test_a_test_command_is_an_attempt_if_its_ending_is_known() {
    local failure='__ test_b __\nE   KeyError: SECRET\nFAILED t/test_a.py::test_b - SECRET\n1 failed in 0.1s'
    {
        prompt
        tested a 'pytest -k SECRET | tail' "$(printf 'SECRET \\\\n\\u00e9\\n%.0s' {1..4000})$failure"
        tested b 'uv run pytest t/test_a.py -q 2>&1 | tail -1' '3 passed in 0.1s'
        tested c 'cd web && npm run test:unit -- SECRET' 'Exit code 1\nSECRET'
        tested d "bash -c 'make -j4 check'" 'SECRET'
        tested e 'make check | tail' 'SECRET'
        tested f 'make lint && make check' 'Exit code 2\nSECRET'
        tested g 'pytest' 'Exit code 127\nSECRET'
        tested h 'pytest' 'Command running in background with ID: SECRET'
        tested i 'pytest --collect-only' 'SECRET'
        tested j 'go test ./... | head -1' 'ok  \tSECRET\t0.1s'
        tested k 'cat log' "$failure"
        tested l 'make check; echo done' 'SECRET'
        answer z 1000
    } >t.jsonl
    exits 0 debrief ingest --strict t.jsonl
    same 'call-a|t/test_a.py::test_b|failed|KeyError
call-b|t/test_a.py|passed|
call-c|npm test:unit|failed|
call-d|make check|passed|' "$(rows "SELECT operation, test, status, substr(error_signature, 1, 8)
        FROM debug_attempt WHERE thread = 's1' ORDER BY id")"
    exits 0 debrief export
    lacks "$OUT" SECRET
}

test_a_codex_test_that_outlasts_its_call_is_one_attempt() {
    rollout | sed 's/ID 7\\nOutput:\\n/&--- FAIL: TestCart (0.00s)\\n/' >t.jsonl
    exits 0 debrief ingest --strict t.jsonl
    same '0190-codex:2|TestCart|failed' "$(rows 'SELECT operation, test, status FROM debug_attempt')"
}

ENDINGS='SELECT outcome, cause, detail FROM run ORDER BY source_line'

# api_error ID CODE TEXT
api_error() {
    record assistant "\"isApiErrorMessage\":true,\"error\":\"$2\",\"message\":{\"id\":\"$1\",\
\"model\":\"<synthetic>\",\"content\":[{\"type\":\"text\",\"text\":\"$3\"}]}"
}

test_an_api_error_is_told_by_its_code_and_then_by_its_line() {
    {
        prompt && api_error a rate_limit 'Come back at 5pm\nSECRET'
        prompt && api_error b invalid_request 'Prompt is too long'
        prompt && api_error c unknown 'Request timed out'
    } >t.jsonl
    debrief ingest --quiet t.jsonl
    same 'error|rate_limit|Come back at 5pm
error|context_overflow|Prompt is too long
error|api_error|Request timed out' "$(rows "$ENDINGS")"
}

test_a_result_names_its_cause_and_never_quotes_the_answer() {
    {
        SESSION=a headless_result success '"terminal_reason":"hook_stopped"'
        SESSION=b headless_result success '"is_error":true'
        SESSION=c headless_result error_max_budget_usd '"errors":["Reached maximum budget"]'
        SESSION=d headless_result error_during_execution '"errors":["[ede_diagnostic] x","Oops\n at SECRET"]'
        SESSION=e headless_result error_during_execution '"permission_denials":[{"tool_name":"Bash"}]'
        SESSION=f headless_result success '"permission_denials":[{"tool_name":"Bash"}]'
    } >t.jsonl
    debrief ingest --quiet t.jsonl
    same 'error|permission|hook_stopped
error|unknown|
error|budget|Reached maximum budget
error|crash|error_during_execution
error|permission|Permission to use Bash was denied
success||' "$(rows "$ENDINGS")"
}

test_a_hook_that_stops_a_transcript_fails_its_run() {
    { conversation && record attachment '"attachment":{"type":"hook_stopped_continuation",
        "hookName":"Stop","message":"SECRET"}' | jq -c .; } >t.jsonl
    debrief ingest --quiet t.jsonl
    same 'error|permission|Stop hook stopped continuation' "$(rows "$ENDINGS")"
}

test_a_retry_that_succeeds_is_lost_time() {
    {
        prompt
        record system '"subtype":"api_error","retryInMs":500.7'
        record system '"subtype":"api_error","retryInMs":1000'
        answer a 1000
    } >t.jsonl
    debrief ingest --quiet t.jsonl
    same 'success||1500' "$(rows 'SELECT outcome, cause, lost_ms FROM run')"
}

test_only_a_headless_run_fails_by_an_interruption() {
    local entrypoint
    for entrypoint in cli sdk-cli; do
        SESSION=$entrypoint MORE="\"entrypoint\":\"$entrypoint\""
        prompt && call "$entrypoint" 1000 Grep '{}'
        record user '"message":{"content":"[Request interrupted by user]"}'
    done >t.jsonl
    debrief ingest --quiet t.jsonl
    same $'interrupted||\ninterrupted|interrupted|' "$(rows "$ENDINGS")"
}

test_a_codex_turn_that_is_refused_at_once_is_a_failed_run() {
    rollout | jq -c 'select(.payload.type != "token_count" and .type != "response_item")
        | if .payload.type == "task_complete" then .payload.error = {message: "gave up",
            codex_error_info: {response_too_many_failed_attempts: {http_status_code: 429}}}
          else . end' >t.jsonl
    debrief ingest --quiet t.jsonl
    same 'error|rate_limit|gave up' "$(rows "$ENDINGS")"
}

# with_usage JQ: changes the usage of each response.
with_usage() {
    jq -c "if .message.usage then .message.usage |= ($1) else . end"
}

test_each_pass_of_a_response_is_a_request_of_its_own_size() {
    {
        prompt && answer a 900
        answer a 2000 | with_usage '.speed = "fast" | .output_tokens = 30 | .iterations = [
            {type: "message", input_tokens: 900, output_tokens: 10},
            {type: "advisor_message", model: "wise", input_tokens: 950, output_tokens: 70},
            {type: "message", input_tokens: 1100, output_tokens: 20}]'
    } >t.jsonl
    headless_result success '"num_turns":1' | jq -c '.usage.input_tokens = 2000' >bare.json
    debrief ingest --quiet t.jsonl bare.json
    same $'1|m|fast|900|10\n|wise||950|70\n|m|fast|1100|20' \
        "$(rows 'SELECT seq, model, speed, input_tokens, output_tokens FROM request ORDER BY id')"
    same 1 "$(rows 'SELECT turns FROM run')"
}

test_a_fallback_counts_the_pass_that_answered() {
    { prompt && answer a 900; } | with_usage '.iterations = [
        {type: "message", input_tokens: 880}, {type: "fallback_message", input_tokens: 900}]' >t.jsonl
    debrief ingest --quiet t.jsonl
    same 900 "$(rows 'SELECT input_tokens FROM request')"
}

test_responses_that_share_one_id_count_apart() {
    for SESSION in s1 s2; do
        conversation >plain
        sed "s/call-/call-$SESSION/" plain | jq -c '(.message | select(.id)).id = "same"' >"$SESSION.jsonl"
    done
    sed 's/"sessionId":"s1"/"sessionId":"fork"/' s1.jsonl >fork.jsonl
    debrief ingest --quiet ./*.jsonl
    same '6|8200' "$(rows 'SELECT count(*), sum(input_tokens) FROM request')"
    same $'3\n3' "$(rows 'SELECT turns FROM run')"
}

# totals OWN_INPUT TOTAL_INPUT TOTAL_COST
totals() {
    headless_result success '"num_turns":1' | jq -c ".usage.input_tokens = $1 | .total_cost_usd = $3
        | .modelUsage.m = {inputTokens: $2, outputTokens: 0}"
}

test_running_totals_count_once_until_they_start_again() {
    { totals 100 100 1 && totals 200 300 3 && totals 400 400 4; } >t.jsonl
    totals 500 900 9 |
        jq -c '.model_usage_since_last_result.m = {inputTokens: 500, outputTokens: 0, costUSD: 5}' >resumed.json
    debrief ingest --quiet t.jsonl resumed.json
    same $'100|1\n200|2\n400|4\n500|5' \
        "$(rows 'SELECT input_tokens, CAST(cost_usd AS INTEGER) FROM run ORDER BY 1')"
}

test_a_removed_worktree_is_known_by_where_it_lay() {
    commit_at 2026-03-01T09:00:00Z first
    transcript_in "$PWD-worktrees/tax" beside
    transcript_in "$PLACE/worktrees/shop/tax" gathered
    transcript_in "$PLACE/shop-2.worktrees/tax" other
    debrief ingest --quiet --transcripts
    same $'beside|shop\ngathered|shop' "$(rows 'SELECT id, project FROM thread ORDER BY id')"
}

test_a_result_makes_up_for_the_early_counts_of_its_stream() {
    { response a 1000 1 null '{"type":"text","text":"SECRET"}' | as_stream && headless_result success '"num_turns":1'; } >t.jsonl
    debrief ingest --quiet t.jsonl
    same '[0.25,30]' "$(debrief analyze usage --json | jq -c '.metrics.usage.totals | [.cost_usd, .output_tokens]')"
}

test_bare_results_of_one_session_are_said_to_be_in_doubt() {
    totals 100 100 1 >first.json
    totals 200 300 3 >second.json
    debrief ingest --quiet first.json second.json
    same 1 "$(debrief analyze usage --json | jq .metrics.usage.resumed_sessions)"
}
