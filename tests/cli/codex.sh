# shellcheck shell=bash
# The newer forms of Codex's rollouts, and the stream of `codex exec --json`. All invented.

MINUTE=0

# entry TYPE PAYLOAD [JQ_OPTION...]
entry() {
    MINUTE=$((MINUTE + 1))
    jq -nc --argjson minute "$MINUTE" \
        "{timestamp: (1780000000 + \$minute * 60 | todate), type: \"$1\", payload: $2}" "${@:3}"
}

# opening [MEMBERS]
opening() {
    entry session_meta "{id: \"t\", source: \"exec\", ${1:-}}"
    entry event_msg '{type: "task_started"}'
    entry turn_context '{model: "m"}'
}

# count TOTAL INPUT [MEMBERS]
count() {
    entry event_msg "{type: \"token_count\", info: {total_token_usage: {input_tokens: $1},
        last_token_usage: {input_tokens: $2, output_tokens: 7, ${3:-}}}}"
}

# receipt RESPONSE INPUT
receipt() {
    entry token_usage_record "{thread_id: \"t\", response_id: \"$1\", usage: {input_tokens: $2}}"
}

# printed CALL STATUS PIECE...
printed() {
    # shellcheck disable=SC2016 # jq's variables
    entry response_item '{type: "custom_tool_call_output", call_id: $ARGS.positional[0], output:
        ["Script \($ARGS.positional[1])\nWall time 1.0 seconds\nOutput:\n", $ARGS.positional[2:][]]
        | map({type: "input_text", text: .})}' --args "$@"
}

# cell CALL SOURCE STATUS PIECE...
cell() {
    entry response_item "{type: \"custom_tool_call\", name: \"exec\", call_id: \"$1\", input: \$js}" \
        --arg js "$2"
    printed "$1" "${@:3}"
}

# stream LAST_EVENT...
stream() {
    printf '%s\n' '{"type":"thread.started","thread_id":"t"}' '{"type":"turn.started"}' "$@"
}

# completed INPUT
completed() {
    echo "{\"type\":\"turn.completed\",\"usage\":{\"input_tokens\":$1,\"output_tokens\":7}}"
}

scripts() {
    opening
    cell a "// don't call tools.apply_patch()
        text((await tools.exec_command({'cmd': 'cat \"a b.c\"'})).output)" completed 'sh: x: command not found'
    cell b 'const p = "*** Begin Patch\n*** Update File: a.c\n+tools.view_image()\n*** End Patch";
        await tools.apply_patch(p); text(await tools.exec_command({ cmd: "make test" }))' \
        completed '{"session_id":4,"output":""}'
    cell c 'text(await tools.write_stdin({session_id: 4}))' 'running with cell ID 9'
    entry response_item '{type: "function_call", name: "wait", call_id: "d", arguments: ({cell_id: "9"} | tojson)}'
    printed d completed '{"exit_code":2,"output":"no"}'
    cell e 'for (const cmd of all) text(await tools.exec_command({cmd}))' completed \
        '{"exit_code":1,"output":""}' '{"exit_code":0,"output":""}'
    cell f 'throw "cmd: `' failed 'Script error:'
    count 100 100
}

test_commands_and_patches_are_found_in_scripts() {
    scripts >r.jsonl
    exits 0 debrief ingest --strict r.jsonl
    same 't:a|read|a b.c|
t:b|test||
t:b:patch|edit|a.c|
t:c|test||
t:d|test||1
t:e|shell||1
t:f|other||1' "$(rows 'SELECT id, kind, target, failed FROM operation ORDER BY id')"
    same 't:d|make test|failed' "$(rows 'SELECT operation, test, status FROM debug_attempt')"
}

test_cache_writes_are_taken_out_of_the_input() {
    { opening && count 900 900 'cached_input_tokens: 500, cache_write_input_tokens: 300'; } >r.jsonl
    debrief ingest r.jsonl
    same '100|300|500' "$(rows 'SELECT input_tokens, cache_creation_tokens, cache_read_tokens FROM request')"
}

test_an_old_count_is_skipped_and_a_total_may_begin_anew() {
    { opening && count 100 100 && count 300 200 && count 100 100 && count 300 200 && count 50 50; } >r.jsonl
    debrief ingest r.jsonl
    same '3|350' "$(rows 'SELECT count(*), sum(input_tokens) FROM request')"
}

compactions() {
    opening
    receipt a 100 && count 100 100
    receipt remote 110 && entry compacted '{}'
    receipt local 30 && count 130 30 && entry compacted '{}'
    entry world_state '{}'
}

test_the_request_of_a_compaction_counts_once() {
    compactions >r.jsonl
    exits 0 debrief ingest --strict r.jsonl
    same $'|110\n1|100\n2|30' "$(rows 'SELECT seq, input_tokens FROM request ORDER BY seq')"
}

test_later_files_of_a_thread_add_to_it() {
    local id=019e7044-d620-7000-8000-000000000000
    { opening "id: \"$id\"" && count 100 100 && count 300 200; } >first.jsonl
    { opening "id: \"$id\", history_base: {thread_id: \"$id\"}" && count 400 300; } >second.jsonl
    { opening "id: \"$id\"" && count 400 400; } >"rollout-3-${id}_u.jsonl"
    debrief ingest ./*.jsonl
    same $'100\n200\n300\n400' "$(rows 'SELECT input_tokens FROM request ORDER BY seq')"
    same '3|1' "$(rows 'SELECT count(*), count(DISTINCT thread) FROM run')"
    same 2026-05-28T20:27 "$(rows 'SELECT substr(time, 1, 16) FROM thread')"
}

spawns() {
    opening
    for call in a b c; do
        entry response_item "{type: \"function_call\", name: \"spawn_agent\", call_id: \"$call\"}"
    done
    entry event_msg '{type: "sub_agent_activity", event_id: "a", agent_thread_id: "x"}'
    entry event_msg '{type: "item_completed", item: {id: "b", agent_thread_id: "y"}}'
    entry response_item '{type: "function_call_output", call_id: ("a", "b"), output: ({task_name: "/root/n"} | tojson)}'
    entry response_item '{type: "function_call_output", call_id: "c", output: "too many agents"}'
    count 100 100
}

test_a_spawn_by_task_name_finds_its_child() {
    spawns >r.jsonl
    debrief ingest r.jsonl
    same $'x|0\ny|0\n|1' "$(rows 'SELECT child, failed FROM operation ORDER BY id')"
}

test_a_packed_rollout_is_found_and_a_damaged_one_refused() {
    export CODEX_HOME=$PWD/../codex-home
    git init -q .
    mkdir -p "$CODEX_HOME/sessions"
    { opening "cwd: \"$PWD\"" | zstd -q && count 100 100 | zstd -q; } >"$CODEX_HOME/sessions/r.jsonl.zst"
    debrief ingest --transcripts
    same 100 "$(rows 'SELECT input_tokens FROM request')"
    head -c -3 "$CODEX_HOME/sessions/r.jsonl.zst" >cut.zst
    { opening && head -c 100000000 /dev/zero | tr '\0' '\n'; } | zstd -q >vast.zst
    debrief ingest cut.zst vast.zst 2>said && fail 'they were accepted'
    grep -q 'the zstd data ends early' said || fail "$(cat said)"
    grep -q 'the zstd data unpacks to more than 250 times' said || fail "$(cat said)"
}

test_the_highest_total_of_a_resumed_stream_holds() {
    stream "$(completed 900)" >later.jsonl
    stream "$(completed 100)" >earlier.jsonl
    exits 0 debrief ingest --strict later.jsonl
    debrief ingest earlier.jsonl
    same 'headless|success|900' "$(rows 'SELECT path, outcome, input_tokens FROM run')"
}

test_a_stream_beside_its_rollout_counts_once() {
    stream '{"type":"item.completed","item":{"type":"agent_message"}}' "$(completed 300)" >s.jsonl
    stream '{"type":"turn.failed","error":{"message":"429 Too Many Requests"}}' >>s.jsonl
    {
        opening && count 100 100 && count 300 200
        entry event_msg '{type: ("task_complete", "task_started")}'
        entry event_msg '{type: "task_complete", error: {message: "429 Too Many Requests"}}'
    } >r.jsonl
    for file in s r; do
        debrief ingest "$file.jsonl"
        same $'error|rate_limit\nsuccess|' "$(rows 'SELECT outcome, cause FROM run ORDER BY 1')"
        same 300 "$(debrief analyze usage --json | jq .metrics.usage.totals.input_tokens)"
    done
}
