# shellcheck shell=bash
# The job log of claude-code-action.

# Puts each line behind a timestamp of the minute $1.
stamped() {
    sed "s/^/2026-03-02T10:$1:07.1234567Z /"
}

as_gh_prints() {
    sed 's/^/review\tUNKNOWN STEP\t/'
}

stream() {
    jq -n '{type: "system", subtype: "init", model: "claude-opus-4-5", claude_code_version: "2.1.9"},
        {type: "assistant", message: {id: "msg_1", model: "claude-opus-4-5", stop_reason: "tool_use",
            content: [{type: "tool_use", id: "toolu_1", name: "Bash", input: {command: "ls"}}],
            usage: {input_tokens: 1000, output_tokens: 200}}},
        {type: "user", message: {content: [{type: "tool_result", tool_use_id: "toolu_1", content: "a"}]}},
        {type: "result", subtype: "error_max_turns", is_error: false, duration_ms: 61234,
            num_turns: 2, total_cost_usd: 0.01, usage: {input_tokens: 1000, output_tokens: 200}}
        | .session_id = "s1"'
}

cut_down() {
    stream | jq 'select(.type == "system" or .type == "result") | del(.session_id, .usage)'
}

# The log of a job whose action printed standard input.
job_log() {
    printf '%s\n' "Current runner version: '2.331.0'" '##[group]Run bun run index.ts' \
        '{' '  "type": "result",' '  "total_cost_usd": 99' '}' | stamped 00
    printf '%s\n' 'Running Claude with prompt from file: /tmp/prompt.txt' \
        'SDK options: {' '  "maxTurns": 1' '}' | stamped 01
    stamped 02
    echo '##[group]Run curl' | stamped 03
}

test_a_default_log_gives_a_dated_run_with_its_limit() {
    { cut_down && echo 'Set session_id: s1'; } | job_log >raw.txt
    as_gh_prints <raw.txt >gh.log
    for log in raw.txt gh.log; do
        exits 0 debrief ingest --strict "$log"
        same 's1|claude-opus-4-5|max_turns|1|0.01|1772445667123' \
            "$(rows 'SELECT thread, model, outcome, turn_limit, cost_usd, time_ms FROM run')"
    done
}

test_full_output_counts_once_beside_the_execution_file() {
    stream | job_log | as_gh_prints >gh.log
    stream | jq -s . >execution.json
    for file in gh.log execution.json; do
        exits 0 debrief ingest --strict "$file"
        same '1|1|1|1|recorded' "$(rows 'SELECT count(*), (SELECT count(*) FROM request),
            (SELECT count(*) FROM operation), turn_limit, time_basis FROM run')"
    done
}

test_a_default_log_counts_once_beside_the_execution_file() {
    { cut_down && echo 'Set session_id: s1'; } | job_log >named.log
    cut_down | job_log >unnamed.log
    stream | jq -s . >execution.json
    for files in 'named.log execution.json' 'execution.json named.log' \
        'unnamed.log execution.json' 'execution.json unnamed.log'; do
        rm -rf .debrief
        for file in $files; do
            exits 0 debrief ingest --strict "$file"
        done
        same '1|1|0.01' "$(rows 'SELECT (SELECT count(*) FROM run), count(*), sum(cost_usd) FROM session')"
    done
}

test_logs_in_a_row_are_runs_of_their_own() {
    {
        cut_down | job_log
        cut_down | sed s/61234/500/ | job_log | sed 's/SDK options: {/Full command: claude -p --max-turns 7/'
    } | as_gh_prints | debrief ingest --strict -
    same $'500|7\n61234|1' "$(rows 'SELECT duration_ms, turn_limit FROM run ORDER BY 1')"
}

test_a_damaged_result_is_told() {
    cut_down | sed 's/^[{}]$/***/' | job_log >masked.log
    exits 3 debrief ingest masked.log
    holds "$ERR" 'a result whose braces are masked'
    cut_down | head -n -2 | job_log >cut.log
    exits 3 debrief ingest cut.log
    holds "$ERR" 'not a whole JSON record'
}
