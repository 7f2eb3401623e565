# shellcheck shell=bash
# A workflow gate's files against the corpus's right answers.

ROUNDS="FROM review WHERE record = 'round'"

# joined QUERY: its rows with commas between them.
joined() {
    rows "$1" | paste -sd ,
}

# Only a state file can tell which of its commits were made for a pull request.
pull_request_commits() {
    jq '.git.pr_commits | length' "$1"
}

measure_state() {
    case $1 in
    shape) rows "SELECT coalesce(max(shape), 'unrelated') FROM gate_state" ;;
    component) rows "SELECT coalesce(component, '(empty)') FROM gate_state" ;;
    step) rows 'SELECT step FROM gate_state' ;;
    ci_flag)
        rows "SELECT CASE ci_passed WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE 'absent' END
              FROM gate_state"
        ;;
    context_tokens) rows "SELECT coalesce(context_tokens, 'absent') FROM gate_state" ;;
    commits) rows "SELECT count(*) - $(pull_request_commits "$2") FROM \"commit\"" ;;
    distinct_commits) rows 'SELECT count(*) FROM "commit"' ;;
    commits_bare_strings) rows "SELECT count(*) FROM \"commit\" WHERE time_basis <> 'recorded'" ;;
    pr_commits) rows "SELECT count(*) FROM \"commit\" WHERE time_basis = 'recorded' AND task IS NULL" ;;
    task)
        rows "SELECT id || ' ' || upper(status) || ' ' || components_completed || '/' || components
              FROM task"
        ;;
    *) measure_work "$1" ;;
    esac
}

measure_work() {
    case $1 in
    delegations | distinct_delegations)
        rows 'SELECT count(*) FROM delegation_decision WHERE operation IS NULL'
        ;;
    delegation_context_sum) rows 'SELECT sum(context_tokens) FROM delegation_decision' ;;
    events) rows 'SELECT count(operation) FROM delegation_decision' ;;
    events_delegated) rows 'SELECT sum(delegated) FROM delegation_decision' ;;
    events_token_sum) rows 'SELECT sum(tokens) FROM delegation_decision' ;;
    planned_statuses) joined "SELECT status FROM subtask WHERE kind = 'planned' ORDER BY time" ;;
    subtasks_distinct) rows "SELECT count(*) FROM subtask WHERE kind IS NOT 'review'" ;;
    attempts | distinct_attempts) rows 'SELECT count(*) FROM debug_attempt' ;;
    attempts_failed) rows "SELECT count(*) FROM debug_attempt WHERE status = 'failed'" ;;
    # A judgement, and what was really done: neither is in the gate's files.
    stuck_built_rule | true_*) echo "$NO_FACT" ;;
    *) measure_reviews "$1" ;;
    esac
}

measure_reviews() {
    case $1 in
    current_verdicts)
        joined "SELECT reviewer || '=' || upper(verdict) FROM review WHERE reviewer IS NOT NULL
                ORDER BY 1" | sed 's/^$/(empty)/'
        ;;
    pr_history_entries | distinct_pr_history_entries) rows "SELECT count(*) $ROUNDS" ;;
    pr_max_iteration) rows "SELECT max(iteration) $ROUNDS" ;;
    pr_statuses) joined "SELECT coalesce(upper(verdict), 'absent') $ROUNDS ORDER BY time" ;;
    pr_issues) rows "SELECT coalesce(sum(json_array_length(issues)), 0) $ROUNDS" ;;
    review_override)
        rows "SELECT iif(count(*), 'true', 'false') FROM override o JOIN review r ON r.id = o.review"
        ;;
    review_lines) rows "SELECT count(*) FROM review WHERE record = 'audit'" ;;
    distinct_continuation_ids) rows 'SELECT count(DISTINCT continuation_id) FROM review' ;;
    override_lines | overrides) rows "SELECT count(*) FROM override WHERE kind = 'gates'" ;;
    esac
}

test_gate_files() {
    conforms gate '^data/' measure_state
}
