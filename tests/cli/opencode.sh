# shellcheck shell=bash
# OpenCode's exports, headless output and database.

# In these jq definitions, $n is a message's number and its time in seconds.
# shellcheck disable=SC2016
DEFINITIONS='
def ms($n): 1772000000000 + $n * 1000;
def tokens: {total: 1050, input: 300, output: 30, reasoning: 20, cache: {read: 600, write: 100}};
def message($n; $info; $parts): {
    info: ({id: "msg_\($id)\($n)", time: {created: ms($n)}} + $info),
    parts: [$parts | to_entries[] | .value + {id: "prt_\($id)\($n)_\(.key)"}]};
def user($n; $part): message($n; {role: "user"}; [$part]);
def prompt($n): user($n; {type: "text", text: "a private wish"});
def tool($name; $input; $state):
    {type: "tool", tool: $name, callID: "call_0", state: ({status: "completed", input: $input} + $state)};
def bash($command; $exit; $output): tool("bash"; {command: $command}; {output: $output, metadata: {exit: $exit}});
def refused($name; $input; $error): tool($name; $input; {status: "error", error: $error});
def step($n; $tools; $tokens):
    (if $tools == [] then "stop" else "tool-calls" end) as $reason
    | message($n; {role: "assistant", mode: "build", modelID: "claude-sonnet-4-5", tokens: $tokens, finish: $reason};
        [{type: "step-start"}] + $tools + [{type: "step-finish", reason: $reason, tokens: $tokens, cost: 0.25}]);
def step($n; $tools): step($n; $tools; tokens);
def answer($n): step($n; []);
def failure($n; $name; $data): message($n; {role: "assistant", error: {name: $name, data: $data}}; []);
'

# session NAME MESSAGES [INFO]: prints an export. The last two are in jq's notation.
session() {
    jq -n --arg id "$1" --arg here "$PWD" "$DEFINITIONS"'
        {info: ({id: "ses_\($id)", directory: $here, version: "1.18.0", time: {created: ms(0)}} + {'"${3:-}"'}),
         messages: ['"$2"']}'
}

# Turns an export into what `opencode run --format json` prints.
as_headless() {
    jq -c '.info.id as $session | .messages[] | .info as $info | select($info.role == "assistant")
        | {timestamp: $info.time.created, sessionID: $session}
        + ((.parts[] | {type: (.type | sub("-"; "_") | sub("tool"; "tool_use")), part: (. + {messageID: $info.id})}),
           ($info.error // empty | {type: "error", error: .}))'
}

# Turns an export into the SQL that stores it.
as_sql() {
    echo 'CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, version, permission, time_created);
        CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
        CREATE TABLE IF NOT EXISTS part (id, message_id, data);'
    jq -r --arg q "'" 'def row($table): "INSERT INTO \($table) VALUES (\(map(
            if type == "string" then $q + . + $q else tojson end) | join(",")));";
        .info.id as $session
        | (.info | [.id, .parentID, .directory, .version, null, .time.created] | row("session")),
          (.messages[] | .info.id as $message
           | (.info | [.id, $session, .time.created, (del(.id) | tojson)] | row("message")),
             (.parts[] | [.id, $message, (del(.id) | tojson)] | row("part")))'
}

import_session() {
    session "$@" >"$1.json"
    debrief ingest --quiet "$1.json"
}

test_reasoning_is_counted_once_in_every_version() {
    import_session a 'prompt(1), answer(2), step(3; []; tokens + {total: 1030}),
        step(4; []; tokens | del(.total)), step(5; []; {input: 0, output: 0})'
    same '300|100|600|50 300|100|600|30 300|100|600|30 |||' "$(rows 'SELECT input_tokens,
        cache_creation_tokens, cache_read_tokens, output_tokens FROM request ORDER BY seq' | xargs)"
}

test_calls_have_their_kinds_targets_and_errors() {
    # shellcheck disable=SC2016
    import_session a 'prompt(1), step(2; [
        tool("read"; {filePath: "\($here)/cart.py"}; {output: "private code"}),
        tool("apply_patch"; {}; {metadata: {files: [{filePath: "\($here)/tax.py"}]}}),
        bash("rg total"; 127; "bash: rg: command not found"),
        bash("make"; null; "\nshell tool terminated command after exceeding timeout 5 ms"),
        refused("edit"; {filePath: "cart.py"}; "Could not find oldString in the file.")])'
    same 'read|cart.py|0|
edit|tax.py|0|
search||1|not_installed
shell||1|timeout
edit|cart.py|1|edit_not_applied' "$(rows 'SELECT kind, target, failed, error_kind FROM operation ORDER BY id')"
    debrief export >all
    lacks all private
}

test_an_export_is_read_in_any_order_and_out_of_a_paste() {
    session a 'prompt(1), answer(2), answer(3)' >export.json
    jq '{messages, info}' export.json >reordered.json
    { echo '// from the laptop' && cat export.json; } >commented.json
    { echo '```json' && cat export.json && echo '```'; } >fenced.json
    for file in reordered.json commented.json fenced.json; do
        rm -rf .debrief
        debrief ingest --quiet "$file" 2>warnings
        same '' "$(cat warnings)"
        same 2 "$(rows 'SELECT count(*) FROM request')"
    done
}

test_tests_are_attempts() {
    import_session a 'prompt(1), step(2; [bash("pytest"; 1; "1 failed in 0.1s")]),
        step(3; [bash("pytest"; 0; "1 passed in 0.1s")]), answer(4)'
    same 'failed passed' "$(rows 'SELECT status FROM debug_attempt ORDER BY id' | xargs)"
}

test_a_subagent_is_joined_to_its_call() {
    import_session a 'prompt(1), step(2; [tool("task"; {prompt: "look", subagent_type: "build"};
        {output: "found", metadata: {sessionId: "ses_b"}})]), answer(5)'
    import_session b 'prompt(3), answer(4)' 'parentID: "ses_a"'
    same 'ses_a|build|5|4' "$(rows 'SELECT parent, agent_type, answer_bytes, prompt_bytes
        FROM thread JOIN operation ON child = thread.id')"
    same 'build|success' "$(rows "SELECT role, outcome FROM run WHERE path = 'subagent'")"
}

test_a_compaction_is_paid_for_and_does_not_end_the_run() {
    import_session a 'prompt(1), step(2; [bash("ls"; 0; "")]), user(3; {type: "compaction", auto: true}),
        (answer(4) | .info.summary = true), user(5; {type: "text", synthetic: true}), answer(6)'
    same '2|auto|1000' "$(rows 'SELECT seq, trigger, tokens_before FROM compaction')"
    same '3|2' "$(rows 'SELECT count(*), count(seq) FROM request')"
    same 'success|2' "$(rows 'SELECT outcome, turns FROM run')"
}

test_runs_say_why_they_failed() {
    import_session a 'prompt(1), failure(2; "APIError"; {statusCode: 429, message: "slow down"}),
        prompt(3), failure(4; "ProviderAuthError"; {}), prompt(5), failure(6; "MessageAbortedError"; {}),
        prompt(7), step(8; [refused("bash"; {command: "ls"}; "The user rejected permission to use this specific tool call.")])' \
        'permission: [{permission: "question", action: "deny"}]'
    same 'error|rate_limit error|auth interrupted|interrupted error|permission' \
        "$(rows 'SELECT outcome, cause FROM run ORDER BY time' | xargs)"
    same 1 "$(rows 'SELECT count(*) FROM request')"
}

test_a_hit_is_inferred_from_the_setting() {
    echo '{"agent": {"build": {"steps": 2}}}' >opencode.json
    import_session a 'prompt(1), answer(2), prompt(3), step(4; [bash("ls"; 0; "")]), answer(5)'
    session b 'prompt(6), step(7; [bash("ls"; 0; "")]), answer(8)' | as_headless >b.jsonl
    debrief ingest --quiet b.jsonl
    same 'success|2|inferred max_turns|2|inferred max_turns|2|inferred' \
        "$(rows 'SELECT outcome, turn_limit, hit_basis FROM run ORDER BY time' | xargs)"
}

test_a_forks_copies_are_not_paid_for_again() {
    import_session a 'prompt(1), answer(2)'
    import_session b 'prompt(1), answer(2), prompt(4), answer(5)' 'time: {created: ms(3)}'
    same 'msg_a2 msg_b5' "$(rows 'SELECT id FROM request ORDER BY id' | xargs)"
}

test_all_three_forms_of_a_session_count_once() {
    session a 'prompt(1), step(2; [bash("ls"; 0; "")]), answer(3)' >a.json
    as_headless <a.json >a.jsonl
    as_sql <a.json | sqlite3 opencode.db
    debrief ingest --quiet a.jsonl
    same 'headless|success|0.5' "$(rows 'SELECT path, outcome, cost_usd FROM run')"
    debrief ingest --quiet a.json opencode.db
    same '2|2|1|1' "$(rows 'SELECT count(*), count(model), (SELECT count(*) FROM operation),
        (SELECT count(*) FROM run) FROM request')"
}

test_unknown_parts_are_told_and_a_cut_export_keeps_its_start() {
    session a 'prompt(1), step(2; [{type: "hologram"}]), answer(3)' | head -n -20 >a.json
    debrief ingest a.json >said 2>&1 || true
    holds said hologram
    same 1 "$(rows 'SELECT count(*) FROM request')"
}

test_each_session_of_the_database_goes_to_its_own_project() {
    { session a 'prompt(1), answer(2)' 'directory: "/srv/shop"' &&
        session b 'prompt(1), answer(2)' 'directory: "/srv/blog"'; } | as_sql | sqlite3 opencode.db
    debrief ingest --quiet opencode.db
    same 'ses_a|shop ses_b|blog' "$(rows 'SELECT thread, project FROM request ORDER BY 1' | xargs)"
}

test_a_later_session_of_the_database_goes_to_its_own_project_too() {
    session a 'prompt(1), answer(2)' 'directory: "/workspace"' | as_sql | sqlite3 opencode.db
    debrief ingest --quiet opencode.db
    rm opencode.db
    session b 'prompt(1), answer(2)' 'directory: "/srv/blog"' | as_sql | sqlite3 opencode.db
    debrief ingest --quiet opencode.db
    same blog "$(rows "SELECT project FROM request WHERE thread = 'ses_b'")"
}

test_changes_in_the_log_are_seen_and_nothing_is_written() {
    mkdir store
    { echo 'PRAGMA journal_mode = WAL;' && session a 'prompt(1), answer(2)' | as_sql; } |
        sqlite3 store/opencode.db >/dev/null
    debrief ingest --quiet store
    same opencode.db "$(ls store)"
    { echo '.dbconfig no_ckpt_on_close on' && session b 'prompt(1), answer(2)' | as_sql; } |
        sqlite3 store/opencode.db >/dev/null
    rm store/opencode.db-shm
    cksum store/* >before
    debrief ingest --quiet store
    same 2 "$(rows 'SELECT count(*) FROM request')"
    same "$(cat before)" "$(cksum store/*)"
}

test_no_view_leads_to_the_credentials() {
    session a 'prompt(1), answer(2)' | as_sql | sqlite3 opencode.db
    sqlite3 opencode.db 'ALTER TABLE session RENAME TO credential;
        CREATE VIEW session AS SELECT * FROM credential'
    debrief ingest opencode.db >said 2>&1 || true
    holds said 'cannot read the database'
    same 0 "$(rows 'SELECT count(*) FROM thread')"
}

test_times_are_the_recorded_ones() {
    import_session a 'prompt(1), answer(4)'
    same 'recorded|3000' "$(rows 'SELECT time_basis, duration_ms FROM run')"
}

test_other_repositories_sessions_are_left_out() {
    commit_at 2026-02-01T10:00:00Z start
    mkdir -p "$HOME/.local/share/opencode"
    { session a 'prompt(1), answer(2)' &&
        session b 'prompt(1), answer(2)' 'directory: "/srv/blog"'; } | as_sql |
        sqlite3 "$HOME/.local/share/opencode/opencode.db"
    debrief ingest --quiet --transcripts
    same ses_a "$(rows 'SELECT id FROM thread')"
}

test_a_step_without_counts_has_its_messages() {
    import_session a 'prompt(1), (answer(2) | .parts[-1].tokens = {})'
    same 50 "$(rows 'SELECT output_tokens FROM request')"
}
