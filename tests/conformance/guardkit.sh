# shellcheck shell=bash
# Real GuardKit logs and artifact trees against the answers in the corpus.

# list QUERY: its rows with commas between them, or "-".
list() {
    local joined
    joined=$(rows "$1" | paste -sd ,)
    echo "${joined:--}"
}

measure_log() {
    case $1 in
    feature_runs) rows "SELECT count(*) FROM epic_run" ;;
    features) list "SELECT epic FROM epic_run GROUP BY epic ORDER BY min(source_line)" ;;
    outcome) list "SELECT status FROM epic_run WHERE status <> 'aborted' ORDER BY source_line" ;;
    tasks) rows "SELECT count(*) FROM task" ;;
    decisions)
        list "SELECT task || '=' || status || '/' || rounds FROM attempt
              WHERE status IS NOT NULL ORDER BY source_line"
        ;;
    rounds) rows "SELECT count(*) FROM (SELECT DISTINCT attempt, round FROM run)" ;;
    outer_limits) list "SELECT DISTINCT round_limit FROM attempt WHERE rounds > 0 ORDER BY 1" ;;
    invocations_*) rows "SELECT count(*) FROM run WHERE path = '${1#invocations_}'" ;;
    inner_limits) list "SELECT DISTINCT turn_limit FROM run WHERE turn_limit > 0 ORDER BY 1" ;;
    sdk_turns) list "SELECT turns FROM run WHERE turns IS NOT NULL ORDER BY source_line" ;;
    ceiling_hits) rows "SELECT count(*) FROM run WHERE limit_hit" ;;
    ceiling_hit_lines) list "SELECT source_line FROM run WHERE limit_hit ORDER BY 1" ;;
    call_timeout_lines)
        # The design phase is no Player call.
        if grep -q 'task_work_interface:SDK timeout after' "$2"; then
            echo "$NO_FACT"
        else
            rows "SELECT count(*) FROM run WHERE outcome = 'timeout' AND path = 'delegated'"
        fi
        ;;
    task_timeout_lines)
        # The answers count one of the three lines that say that a task's time ran out.
        if grep -qE 'Timeout budget exhausted|TIMEOUT \(feature-level\)' "$2"; then
            echo "$NO_FACT"
        else
            rows "SELECT count(*) FROM attempt WHERE timed_out"
        fi
        ;;
    *) echo "$NO_FACT" ;;
    esac
}

measure_log_expected() {
    case $1 in
    # A fact has one source line, which need not be that of its timeout.
    *_timeout_lines) tr , '\n' <<<"$2" | grep -c '[0-9]' || true ;;
    sdk_turns) tr , '\n' <<<"$2" | grep -vx None | paste -sd , | grep . || echo - ;;
    *) echo "$2" ;;
    esac
}

test_logs() {
    conforms guardkit '[.]log$' measure_log
}

# The cause of the last run that failed, or of the task if the log has no feature's run.
test_causes() {
    local file cause detail
    while IFS=$'\t' read -r file cause detail; do
        rm -rf .debrief
        exits 0 debrief ingest "$CORPUS/guardkit/$file"
        rows "SELECT cause, detail FROM (
                  SELECT 1 AS rank, source_line, cause, detail FROM epic_run
                  UNION ALL SELECT 2, source_line, cause, detail FROM attempt)
              WHERE cause NOT NULL ORDER BY rank, source_line DESC LIMIT 1" >found
        grep -qE "^${cause}[|].*(${detail:-.})" found || fail "$file: not $cause: $(cat found)"
    done < <(tail -n +2 "$CORPUS/guardkit/causes.tsv")
}

# A verdict is about a log's last run.
test_healthy_logs_have_no_cause() {
    local file
    while read -r file; do
        rm -rf .debrief
        exits 0 debrief ingest "$CORPUS/guardkit/$file"
        same "$file 0" "$file $(rows "SELECT count(cause) FROM (
                SELECT source_line, cause FROM attempt UNION ALL SELECT source_line, cause FROM epic_run)
            WHERE source_line >= (SELECT coalesce(max(source_line), 0) FROM epic_run)")"
    done < <(awk -F '\t' '$2 == "verdict" && $3 == "healthy" { print $1 }' \
        "$CORPUS/guardkit/expected.tsv")
}

measure_tree() {
    case $1 in
    player_turn_files) rows "SELECT count(*) FROM run" ;;
    coach_*) rows "SELECT count(*) FROM review WHERE verdict = '${1#coach_}'" ;;
    player_turns_with_sdk_turns) rows "SELECT count(turns) FROM run" ;;
    sdk_turns_sum) rows "SELECT sum(turns) FROM run" ;;
    *) measure_log "$@" ;;
    esac
}

test_artifact_trees() {
    conforms guardkit '^data/artifacts/' measure_tree
}

test_a_feature_file_doubles_nothing_of_its_artifacts() {
    local tree before
    local counts='SELECT (SELECT count(*) FROM epic), (SELECT count(*) FROM task),
                         (SELECT count(*) FROM attempt), (SELECT count(*) FROM run)'
    for tree in "$CORPUS"/guardkit/data/artifacts/*/dot-guardkit; do
        rm -rf .debrief
        exits 0 debrief ingest "$tree/autobuild"
        before=$(rows "$counts")
        exits 0 debrief ingest --strict "$tree/features"
        same "$before" "$(rows "$counts")"
        same 0 "$(rows "SELECT count(*) FROM task WHERE estimate_minutes IS NULL
                        OR title IS NULL OR status IS NOT 'completed'")"
    done
}
