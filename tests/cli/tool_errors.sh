# shellcheck shell=bash
# Where transcripts belong, what preceded a request, and tool errors. All are invented.

WORKED_IN=/srv/shop
SESSION=s1
STEP=0

# record MEMBERS [JQ_OPTION...]: the members are in jq's notation.
record() {
    jq -nc --arg cwd "$WORKED_IN" --arg session "$SESSION" "${@:2}" \
        '{cwd: $cwd, sessionId: $session, version: "2.1.120", timestamp: "2026-03-09T10:00:00Z"}'" + {$1}"
}

# request [BLOCK [MEMBERS]]: costs $0.30.
request() {
    STEP=$((STEP + 1))
    record "type: \"assistant\", message: {id: \"m$STEP\", model: \"claude-sonnet-4-5\",
        content: [${1:-}], usage: {input_tokens: 100000, output_tokens: 0}}, ${2:-}"
}

# failure TOOL COMMAND OUTPUT
failure() {
    request "{type: \"tool_use\", id: \"c$STEP\", name: \"$1\", input: {command: \"$2\"}}"
    record "type: \"user\", message: {content: [{type: \"tool_result\", is_error: true,
        tool_use_id: \"c$((STEP - 1))\", content: \"$3\"}]}"
}

# in_three_sessions TOOL COMMAND OUTPUT
in_three_sessions() {
    for SESSION in s1 s2 s3; do
        { failure "$@" && request; } >>"$SESSION.jsonl"
    done
    debrief ingest --quiet s?.jsonl
}

advice() {
    findings_in_line "map(select(.rule == \"tool-error-recurs\") | $1)"
}

projects() {
    rows 'SELECT project FROM thread ORDER BY id' | paste -sd ' '
}

test_a_project_is_named_after_the_working_folder() {
    local number=0
    for WORKED_IN in /home/ada/till /home/ada/till/.claude/worktrees/x /srv/till-worktrees/y \
        /home/ada/.codex/worktrees/1f2e/cart 'C:\Users\ada\cart' /home/ada /workspace; do
        SESSION=s$((++number))
        request >"$SESSION.jsonl"
    done
    debrief ingest --quiet s?.jsonl
    same "till till till cart cart ${PWD##*/} ${PWD##*/}" "$(projects)"
    rm -r .debrief
    debrief ingest --quiet --project all s1.jsonl s4.jsonl
    same 'all all' "$(projects)"
}

test_a_subagent_stays_with_its_session() {
    mkdir -p s1/subagents
    request >s1.jsonl
    WORKED_IN=/srv/shop/web request '' 'agentId: "a1"' >s1/subagents/agent-a1.jsonl
    debrief ingest --quiet .
    same 'shop shop' "$(projects)"
}

test_a_committed_transcript_stays_in_its_repository() {
    request >s1.jsonl
    commit_at 2026-03-10T10:00:00Z 'Keep a transcript'
    debrief ingest --quiet s1.jsonl
    same "${PWD##*/}" "$(projects)"
}

test_a_request_says_what_changed_before_it() {
    {
        record 'type: "user", permissionMode: "default", message: {content: "go"}' && request
        record 'type: "attachment", attachment: {type: "deferred_tools_delta"}' && request
        record 'type: "user", permissionMode: "default", message: {content: "on"}' && request
        record 'type: "user", permissionMode: "plan", message: {content: "on"}' && request
        request '' 'version: "2.1.121"'
    } >s1.jsonl
    debrief ingest --quiet s1.jsonl
    same ',tools,,mode,version' "$(rows 'SELECT preceded_by FROM request ORDER BY seq' | paste -sd ,)"
}

test_errors_are_told_apart_without_their_output() {
    {
        failure Bash 'cd a && rg SECRET' 'Exit code 127\n(eval):1: command not found: rg'
        failure Bash 'make e2e | tail' 'Exit code 143\nCommand timed out after 2m 0s\nSECRET'
        failure Bash 'ls' 'PreToolUse:Bash hook error: [python3 /home/ada/guard.py]: SECRET'
        failure Bash 'git push SECRET' 'This command requires approval'
        failure Edit '' '<tool_use_error>String to replace not found in file.\nSECRET'
        failure Bash 'pytest' 'Exit code 1\nsh: 1: frob: not found\n1 failed'
        failure Edit '' "The user doesn't want to proceed with this tool use."
    } >s1.jsonl
    debrief ingest --quiet s1.jsonl
    same 'not_installed|rg,timeout|make e2e,hook_blocked|guard.py,permission_denied|git push,edit_not_applied|,|,|' \
        "$(rows 'SELECT error_kind, program FROM operation ORDER BY id' | paste -sd ,)"
    lacks .debrief/debrief.db SECRET
    same none "$(advice .title)"
}

test_a_patch_that_does_not_apply_is_a_failure() {
    cat >r.jsonl <<'END'
{"type":"session_meta","payload":{"id":"r1"}}
{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","call_id":"1"}}
{"type":"response_item","payload":{"type":"custom_tool_call_output","call_id":"1","output":"apply_patch verification failed: Failed to find expected lines in a.c"}}
END
    debrief ingest --quiet r.jsonl
    same 'apply_patch|edit_not_applied' "$(rows 'SELECT tool, error_kind FROM operation WHERE failed')"
}

test_a_recurring_error_gets_its_cost_and_a_line() {
    in_three_sessions Bash 'python a.py' 'Exit code 127\nbash: line 1: python: command not found'
    same 'python is not installed, in 3 sessions' "$(advice .title)"
    same 'info 90' "$(advice '"\(.severity) \(.data.cost_usd * 100 | round)"')"
    for SESSION in s4 s5; do
        failure Bash python 'Exit code 127\nsh: 1: python: not found' && request
    done >more.jsonl
    debrief ingest --quiet more.jsonl
    same warning "$(advice .severity)"
    debrief analyze --json >"$OUT"
    holds "$OUT" 'this line to CLAUDE.md'
}

test_only_a_safe_command_is_advised_for_the_permission_list() {
    in_three_sessions Bash 'npm test' 'This command requires approval'
    in_three_sessions Bash 'rm -rf build' 'This command requires approval'
    debrief analyze --json >"$OUT"
    holds "$OUT" 'Bash(npm test:*)'
    holds "$OUT" 'rm is not permitted'
    lacks "$OUT" 'Bash(rm'
}

test_an_error_that_costs_next_to_nothing_is_minor() {
    in_three_sessions Bash 'python x.py' 'bash: python: command not found'
    same '[false]' "$(findings 'map(.minor)')"
    request | jq -c '.message.usage.input_tokens = 50000000' >>s3.jsonl
    debrief ingest --quiet s3.jsonl
    same '[["tool-error-recurs",true]]' "$(findings 'map([.rule, .minor])')"
    debrief report >"$OUT"
    holds "$OUT" 'and 1 minor finding'
    lacks "$OUT" 'Fix'
    grep -q '<summary>Minor: .*is not installed' debrief-report/report.md
}

test_an_error_that_later_sessions_no_longer_meet_is_no_finding() {
    in_three_sessions Bash 'rg cart' 'Exit code 127\nbash: rg: command not found'
    for SESSION in s4 s5 s6 s7; do
        same rg "$(advice .subject)"
        request '' 'timestamp: "2026-03-10T10:00:00Z"' >"$SESSION.jsonl"
        debrief ingest --quiet "$SESSION.jsonl"
    done
    same none "$(advice .subject)"
}
