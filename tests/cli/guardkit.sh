# shellcheck shell=bash
# GuardKit logs and artifact trees, all invented.

TREE=.guardkit/autobuild

# say LOGGER MESSAGE...: one record for each message.
say() {
    local logger=orchestrator.$1 message
    [ "$1" != cli ] || logger=cli.autobuild
    for message in "${@:2}"; do
        echo "INFO:guardkit.$logger:$message"
    done
}

open_run() {
    say cli 'Starting feature orchestration: FEAT-CART (max_turns=4, resume=False)'
    say feature_orchestrator 'Starting feature orchestration for FEAT-CART'
    echo '✓ Loaded feature: Shopping cart'
}

close_run() {
    printf '%s\n' 'FEATURE RESULT: FAILED' 'Tasks: 1/3 completed' 'Duration: 61m 5s'
    say feature_orchestrator 'Feature orchestration complete: FEAT-CART, status=failed, completed=1/3'
}

# delegate TASK ROUND
delegate() {
    say autobuild "Executing turn $2/4"
    say agent_invoker "Invoking Player via task-work delegation for $1 (turn $2)" \
        "[$1] SDK invocation starting" "[$1] Max turns: 20" "[$1] SDK timeout: 900s"
}

# finish TASK TURNS
finish() {
    say agent_invoker "SDK completed: turns=$2" "[$1] Message summary: total=70, tools=9" \
        "task-work completed successfully for $1"
}

# checkpoint TASK ROUND HASH
checkpoint() {
    say worktree_checkpoints "Creating checkpoint for $1 turn $2 (tests: pass, count: 3)" \
        "Created checkpoint: $3 for turn $2 (1 total)"
}

# Three tasks side by side. The third outlives its run.
cart_log() {
    open_run
    echo '  ▶ TASK-A: Executing: Add the basket'
    say autobuild 'Starting orchestration for TASK-'{A,B,C}' (resume=False)'
    delegate TASK-A 1
    delegate TASK-C 1
    say autobuild 'Executing turn 1/4'
    say agent_invoker 'Invoking Player via direct SDK for TASK-B (turn 1)' \
        '[TASK-B] Player invocation in progress... ('{30,60}'s elapsed)'
    finish TASK-A 20
    checkpoint TASK-A 1 "${1:-aaaa1111}"
    say autobuild \
        'Attempting state recovery for TASK-B turn 1 after Player failure: Player report not found' \
        'Orchestration complete: TASK-B, decision=gave_up, turns=1'
    delegate TASK-A 2
    finish TASK-A 33
    say autobuild 'Orchestration complete: TASK-A, decision=approved, turns=2'
    say feature_orchestrator 'Task TASK-C timed out after 3600s (60 min)'
    close_run
    say agent_invoker '[TASK-C] SDK TIMEOUT: task-work execution exceeded 900s timeout'
    checkpoint TASK-C 1 "${2:-cccc3333}"
}

# facts FILE...: what importing the files one after another leaves, but for when and where.
facts() {
    local file
    rm -rf .debrief
    for file; do
        debrief ingest --quiet "$file" 2>/dev/null || true
    done
    debrief export | jq -cS 'with_entries(select(.key | test("^(time|observed|source)") | not))' |
        sort
}

test_log_gives_runs_attempts_and_features() {
    cart_log >cart.md
    exits 0 debrief ingest --strict cart.md
    same 'TASK-A|1|delegated|20|20|1|max_turns||
TASK-A|2|delegated|33|20|1|success||
TASK-B|1|direct||||error|no_report|60000
TASK-C|1|delegated||20||timeout||900000' "$(rows 'SELECT task, round, path, turns, turn_limit,
        limit_hit, outcome, failure_reason, duration_ms FROM run ORDER BY 1, 2')"
    same $'approved|2|4|0\ngave_up|1|4|0\n|1|4|1' \
        "$(rows 'SELECT status, rounds, round_limit, timed_out FROM attempt ORDER BY task')"
    same 'failed|1|3|4|3665000|1' "$(rows 'SELECT status, tasks_completed, tasks_total,
        round_limit, duration_ms, source_line FROM epic_run')"
    same 'Add the basket|Shopping cart' "$(rows "SELECT task.title, epic.title AS epic_title
        FROM task JOIN epic ON epic.id = task.epic WHERE task.id = 'TASK-A'")"
    same TASK-A@aaaa1111/2 "$(rows 'SELECT id FROM run WHERE round = 2')"
}

test_captures_and_pastes_read_alike() {
    local file
    cart_log >plain.log
    sed 's/$/\r/' plain.log >windows.log
    sed 's/^INFO.*/\x1b[2K⠋ working\r⠙ 0%\x1b[32m&\x1b[0m/' plain.log >spinner.log
    sed '/^INFO/{N;s/\nINFO/\rINFO/}' plain.log >returns.log
    sed -E 's/^/    /; 1s/^ */  ⎿ [stderr] /; s/ (turns=|completed=|\(turn|\(max)/\n    \1/' \
        plain.log >chat.log
    for file in windows spinner returns chat; do
        same "$(facts plain.log)" "$(facts $file.log)"
    done
}

test_a_growing_log_counts_once() {
    local whole count
    { cart_log && cart_log aaaa2222 cccc4444; } | sed 's/ completed=/\n  completed=/' >whole.log
    whole=$(facts whole.log)
    for count in $(seq 1 3 "$(wc -l <whole.log)"); do
        head -n "$count" whole.log >part.log
        same "$whole" "$(facts part.log whole.log)"
        same "$whole" "$(facts whole.log part.log)"
    done
}

test_a_run_pasted_twice_counts_once() {
    cart_log >1.log
    { cart_log aaaa2222 cccc4444 && cart_log; } >2.log
    debrief ingest 2.log 1.log
    same $'1.log|4\n2.log|4' "$(rows 'SELECT source_file, count(*) FROM run GROUP BY 1')"
    same 2 "$(rows 'SELECT count(*) FROM epic_run')"
}

test_identical_runs_in_one_log_stay_apart() {
    for _ in 1 2; do
        open_run
        say cli 'Feature validation failed: no tasks'
    done >aborts.log
    open_run >>aborts.log
    debrief ingest aborts.log
    same $'aborted\naborted' "$(rows 'SELECT status FROM epic_run WHERE status NOT NULL')"
    same 3 "$(rows 'SELECT count(*) FROM epic_run')"
}

test_single_task_with_a_lowered_limit_and_no_end() {
    {
        say cli 'Loading task TASK-A' 'Starting orchestration for TASK-A (resume=False)'
        say autobuild 'Starting orchestration for TASK-A (resume=False)'
        say quality_gates.task_work_interface 'SDK completed: turns=7'
        say autobuild 'Executing turn 1/2'
        say agent_invoker 'Invoking Player via task-work delegation for TASK-A'
    } >single.log
    debrief ingest single.log
    same '||2' "$(rows 'SELECT epic, status, round_limit FROM attempt')"
    same '1|unknown||' "$(rows 'SELECT round, outcome, turns, duration_ms FROM run')"
}

test_times_of_events_and_of_the_verbose_form() {
    {
        open_run
        echo '│ Last updated: 2031-01-01T00:00:00 │'
        say progress '[2031-05-06T07:00:00.000Z] Started turn 1: Player Implementation'
        say agent_invoker 'Invoking Player via direct SDK for TASK-A (turn 1)'
        say progress '[2031-05-06T07:01:30.500Z] Completed turn 1: success - 2 files created'
    } >dated.log
    echo '2031-05-06 09:00:07,250 - guardkit.orchestrator.agent_invoker - INFO -' \
        'Invoking Player via direct SDK for TASK-B (turn 1)' >verbose.log
    TZ=EET-2 debrief ingest dated.log verbose.log
    same $'00:00|success|90500\n00:07|unknown|' "$(rows "SELECT strftime('%M:%S', time),
        outcome, duration_ms FROM run WHERE time LIKE '2031-05-06T07%' ORDER BY task")"
}

test_a_log_quoted_in_json_is_no_log() {
    jq -cn --arg text "$(cart_log)" '{text: $text}' >chat.jsonl
    exits 3 debrief ingest chat.jsonl
}

# complain TASK ROUND TEXT
complain() {
    say quality_gates.coach_validator "Saved Coach decision to /w/$1/coach_turn_$2.json"
    say progress "Completed turn $2: feedback - Feedback: - $3"
}

test_a_cause_is_what_started_the_failure() {
    local round
    {
        open_run
        say feature_orchestrator \
            'Starting parallel gather for wave 1: task_timeout=60s (per-task=[TASK-B=90s])'
        say autobuild 'Starting orchestration for TASK-'{A,B,C}' (resume=False)'
        for round in 1 2; do
            delegate TASK-A $round
            delegate TASK-B $round
            delegate TASK-C $round
            say autobuild "Attempting state recovery for TASK-"{A,C}" turn $round after Player failure: API Error: 429"
            finish TASK-B 5
            complain TASK-B $round 'The rate limit is not enforced'
            echo '  private test output'
            complain TASK-A $round 'No tests were written'
        done
        say autobuild 'Orchestration complete: TASK-'{A,B}', decision=unrecoverable_stall, turns=2' \
            'Orchestration complete: TASK-C, decision=approved, turns=2'
        close_run
    } >cart.log
    debrief ingest cart.log
    same 'rate_limit|API Error: 429|60000
repeated_feedback|The rate limit is not enforced|90000
||60000' "$(rows 'SELECT cause, detail, time_limit_ms FROM attempt ORDER BY task')"
    same 'rate_limit|900000' "$(rows "SELECT DISTINCT cause, time_limit_ms FROM run
        WHERE task = 'TASK-C'")"
}

test_a_run_that_stops_before_any_task() {
    {
        open_run
        say feature_orchestrator 'Feature orchestration failed: uv sync exited with 2'
        open_run
        say feature_orchestrator 'Feature orchestration failed: list index out of range'
        open_run
        echo 'Aborted!'
    } >cart.log
    debrief ingest cart.log
    same $'aborted|environment\naborted|crash\naborted|interrupted' \
        "$(rows 'SELECT status, cause FROM epic_run ORDER BY source_line')"
}

test_a_teams_pattern_picks_the_line() {
    {
        delegate TASK-A 1
        say agent_invoker '[TASK-A] Error message: the VPN is down'
        say autobuild \
            'Attempting state recovery for TASK-A turn 1 after Player failure: Player report not found' \
            'Orchestration complete: TASK-A, decision=error, turns=1'
    } >task.log
    debrief ingest task.log
    same missing_output "$(rows 'SELECT cause FROM attempt')"
    echo 'failures: {patterns: {environment: ["VPN is (down|off)"]}}' >debrief.yml
    debrief ingest task.log
    same 'environment|the VPN is down' "$(rows 'SELECT cause, detail FROM attempt')"
    echo 'failures: {patterns: {enviroment: [VPN]}}' >debrief.yml
    exits 2 debrief ingest task.log
    holds "$ERR" "did you mean 'environment'"
}

test_a_failed_event_takes_its_cause_from_the_files() {
    local head='"run_id": "r", "task_id": "TASK-A", "agent_role": "player", "schema_version": "1"'
    write_round 1 07:10 feedback
    write_round 2 07:20 feedback
    mkdir $TREE/FEAT-CART
    printf '{%s, "timestamp": "2031-05-06T%s:00"%s}\n' \
        "$head" 06:00 '' "$head" 06:01 ', "failure_category": "env_failure"' \
        "$head" 07:00 '' "$head" 07:30 ', "failure_category": "other"' >$TREE/FEAT-CART/events.jsonl
    debrief ingest $TREE
    same $'environment\nturn_limit' "$(rows 'SELECT cause FROM attempt ORDER BY time')"
}

# write_round ROUND TIME DECISION: the files of one round of TASK-A.
write_round() {
    local folder=$TREE/TASK-A head="\"task_id\": \"TASK-A\", \"turn\": $1"
    local description='"Totals are wrong\nprivate"'
    mkdir -p $folder
    echo "{$head, \"max_turns\": 4, \"turns_remaining\": 1}" >$folder/turn_context.json
    echo "{$head, \"files_modified\": [], \"implementation_notes\": \"private $2\",
        \"sdk_turns_used\": 20, \"sdk_max_turns\": 20}" >"$folder/player_turn_$1.json"
    echo "{$head, \"decision\": \"$3\", \"issues\": [{\"severity\": \"must_fix\",
        \"description\": $description}]}" >"$folder/coach_turn_$1.json"
    echo "{\"task_id\": \"TASK-A\", \"turn_number\": $1, \"feature_id\": \"FEAT-CART\",
        \"coach_decision\": \"$3\", \"started_at\": \"2031-05-06T$2:00\"}" \
        >"$folder/turn_state_turn_$1.json"
}

# write_checkpoints ROUND,TIME,HASH...
write_checkpoints() {
    jq -n '{task_id: "TASK-A", last_updated: null, checkpoints: [$ARGS.positional[] | split(",") |
        {turn: (.[0] | tonumber), timestamp: "2031-05-06T\(.[1]):01", commit_hash: (.[2] * 5)}]}' \
        --args "$@" >$TREE/TASK-A/checkpoints.json
}

# add_event TIME [MEMBERS]
add_event() {
    mkdir -p $TREE/FEAT-CART
    echo "{\"run_id\": \"r\", \"task_id\": \"TASK-A\", \"agent_role\": \"player\"," \
        "\"schema_version\": \"1.0.0\", \"timestamp\": \"2031-05-06T$1:00\"${2:+, $2}}" \
        >>$TREE/FEAT-CART/events.jsonl
}

write_tree() {
    add_event 08:00
    add_event 08:30 '"failure_category": "timeout"'
    add_event 09:00
    write_round 1 09:10 feedback
    write_round 2 09:20 approve
    write_checkpoints 1,09:10,aaaa1111 2,09:20,bbbb2222
    add_event 09:21 '"turn_count": 2, "verification_status": "approve"'
    echo '[2031-05-06T09:00:00] START TASK-A: Player invocation' >$TREE/TASK-A/progress.log
}

test_tree_gives_runs_reviews_and_overwritten_attempts() {
    write_tree
    exits 0 debrief ingest --strict $TREE/*/*
    same $'08:00|FEAT-CART|failed|1||\n09:00|FEAT-CART|approved||2|4' "$(rows "SELECT
        strftime('%H:%M', time), epic, status, timed_out, rounds, round_limit FROM attempt ORDER BY 1")"
    same 'TASK-A@aaaa1111/1|delegated|max_turns|recorded' \
        "$(rows 'SELECT id, path, outcome, time_basis FROM run WHERE round = 1')"
    same $'TASK-A@aaaa1111|1|feedback\nTASK-A@aaaa1111|2|approve' \
        "$(rows 'SELECT attempt, iteration, verdict FROM review ORDER BY 2')"
    same 'high|must_fix|Totals are wrong' \
        "$(rows 'SELECT DISTINCT severity, label, summary FROM review_issue')"
    exits 0 debrief export
    lacks "$OUT" private
}

test_log_and_tree_of_one_run_count_once_in_any_zone() {
    write_tree
    cart_log >cart.log
    debrief ingest cart.log $TREE
    TZ=JST-9 debrief ingest $TREE
    same '2|2|2' "$(rows "SELECT (SELECT count(*) FROM attempt WHERE task = 'TASK-A') AS attempts,
        (SELECT count(*) FROM review) AS reviews, count(*) FROM run WHERE task = 'TASK-A'")"
}

test_folder_read_before_its_first_checkpoint_counts_once() {
    add_event 09:00
    debrief ingest $TREE
    write_round 1 09:10 feedback
    debrief ingest $TREE
    write_checkpoints 1,09:10,aaaa1111
    debrief ingest $TREE
    same TASK-A@aaaa1111 "$(rows 'SELECT id FROM attempt')"
    same TASK-A@aaaa1111 "$(rows 'SELECT attempt FROM run')"
    same TASK-A@aaaa1111 "$(rows 'SELECT attempt FROM review')"
}

test_rounds_left_over_from_before_a_rerun_stay_with_their_attempt() {
    write_round 1 09:10 feedback
    write_round 2 09:20 feedback
    write_round 1 11:00 approve
    write_checkpoints 1,09:10,aaaa1111 2,09:20,bbbb2222 1,11:00,dddd4444
    debrief ingest $TREE
    same $'TASK-A@aaaa1111||2\nTASK-A@dddd4444|approved|1' \
        "$(rows 'SELECT id, status, rounds FROM attempt ORDER BY 1')"
    same $'TASK-A@aaaa1111/2\nTASK-A@dddd4444/1' "$(rows 'SELECT id FROM run ORDER BY 1')"
}

test_a_bad_round_is_named() {
    echo '{"task_id": "TASK-A", "turn": "first", "decision": "approve"}' >coach.json
    exits 3 debrief ingest coach.json
    holds "$ERR" "'turn' is not the number of a round"
}

# dated_attempt ROUND FROM TO [CHECKPOINT]: a feature run in which TASK-A gets one round.
dated_attempt() {
    open_run
    say progress "[2031-05-06T$2:01.000Z] Started turn $1: Player Implementation"
    say autobuild 'Starting orchestration for TASK-A (resume=False)'
    delegate TASK-A "$1"
    finish TASK-A 20
    say progress "[2031-05-06T$3:00.000Z] Completed turn $1: feedback - more"
    [ -z "${4:-}" ] || checkpoint TASK-A "$1" "$4"
    say autobuild "Orchestration complete: TASK-A, decision=error, turns=$1"
    close_run
}

# counts_in_any_order EXPECTED LOG: attempts, calls, and calls and reviews that have their attempt.
counts_in_any_order() {
    local order file
    for order in "$2 $TREE $TREE" "$TREE $2"; do
        rm -rf .debrief
        for file in $order; do
            TZ=UTC debrief ingest "$file"
        done
        same "$1" "$(rows 'SELECT count(*), (SELECT count(*) FROM run) AS runs,
            (SELECT count(*) FROM run WHERE attempt IN (SELECT id FROM attempt)) AS calls,
            (SELECT count(*) FROM review WHERE attempt IN (SELECT id FROM attempt)) AS reviews
            FROM attempt')"
    done
}

test_an_attempt_without_a_checkpoint_counts_once_beside_its_log() {
    add_event 09:00
    write_round 1 09:10 feedback
    add_event 09:11 '"failure_category": "other"'
    dated_attempt 1 09:00 09:10 >same.log
    counts_in_any_order '1|1|1|1' same.log
    grep -v 2031 same.log >undated.log
    counts_in_any_order '1|1|1|1' undated.log
    dated_attempt 1 07:00 07:10 >earlier.log
    counts_in_any_order '2|2|2|1' earlier.log
    sed 's/turns=20/turns=7/' undated.log >other.log
    counts_in_any_order '2|2|2|1' other.log
}

test_a_resumed_attempt_counts_once_beside_its_log() {
    add_event 09:00
    write_round 1 09:10 feedback
    add_event 09:11 '"failure_category": "other"'
    add_event 10:00
    write_round 2 10:10 feedback
    add_event 10:11 '"failure_category": "other"'
    write_checkpoints 1,09:10,aaaa1111 2,10:10,bbbb2222
    { dated_attempt 1 09:00 09:10 aaaa1111 && dated_attempt 2 10:00 10:10 bbbb2222; } >cart.log
    counts_in_any_order '2|2|2|2' cart.log
}

# stalled_run TIME
stalled_run() {
    open_run
    say progress "[$1] Started wave 1"
    say autobuild 'Starting orchestration for TASK-A (resume=False)' \
        'Orchestration complete: TASK-A, decision=unrecoverable_stall, turns=3'
    close_run
}

test_a_run_that_ends_with_all_completed_settles_only_earlier_failures() {
    local failures='map(select(.rule | IN("story-failed", "work-failed"))) | length'
    stalled_run 2026-03-01T09:00:00.000Z >first.log
    debrief ingest --quiet first.log
    same 1 "$(findings "$failures")"
    {
        open_run
        say progress '[2026-03-02T09:00:00.000Z] Started wave 1'
        say feature_orchestrator \
            'Feature orchestration complete: FEAT-CART, status=completed, completed=3/3'
    } >second.log
    debrief ingest --quiet second.log
    same 0 "$(findings "$failures")"
    stalled_run 2026-03-03T09:00:00.000Z >third.log
    debrief ingest --quiet third.log
    same 1 "$(findings "$failures")"
}
