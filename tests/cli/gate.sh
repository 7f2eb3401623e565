# shellcheck shell=bash
# Importing a workflow gate's state, logs and settings.

# state MEMBERS: a state of generation A or B with these members laid over it.
state() {
    jq -n "{current_component: \"Parser\", step: \"review\", ci_passed: false, zen_review: {}} + {$1}"
}

# state_d MEMBERS: the same for generation D.
state_d() {
    jq -n "{version: \"2.0\", phase: \"component\", component: {current: \"Parser\", step: \"review\"}}
           + {$1}"
}

# round ITERATION HOUR STATUS [CONTINUATION_ID]
round() {
    echo "{iteration: $1, timestamp: \"2026-01-05T$2:00:00+00:00\", status: \"$3\", issues: [],
           continuation_id: \"${4:-}\"}"
}

test_snapshots_add_up_in_either_order() {
    state "commit_history: [\"aaaa111\"], unified_review: {history: [$(round 1 10 PENDING)]}" >1.json
    state "commit_history: [\"bbbb222\"], zen_review: {status: \"APPROVED\", continuation_id: \"c1\"},
           unified_review: {history: [$(round 1 10 APPROVED c1)]}" >2.json
    exits 0 debrief ingest --strict 2.json
    exits 0 debrief ingest --strict 1.json
    same 'round|zen|approved|c1|' "$(rows 'SELECT record, reviewer, verdict, "group", issues FROM review')"
    same '2|2' "$(rows 'SELECT count(*), (SELECT count(*) FROM gate_state) FROM "commit"')"
}

test_a_series_ends_where_the_iteration_restarts() {
    state "unified_review: {history: [$(round 1 10 NEEDS_REVISION), $(round 2 11 NEEDS_REVISION),
             $(round 1 14 PENDING), $(round 1 15 NEEDS_REVISION), $(round 2 16 APPROVED)],
           override: {iteration: 2, timestamp: \"2026-01-05T12:00:00Z\", justification: \"Nits\"}}" >s.json
    exits 0 debrief ingest --strict s.json
    same $'pull request of 2026-01-05 10:00|2\npull request of 2026-01-05 14:00|3' \
        "$(rows 'SELECT subject, count(*) FROM review GROUP BY 1 ORDER BY 1')"
    same 'Nits|2|needs_revision' "$(rows 'SELECT justification, iteration, verdict
                                          FROM override o JOIN review r ON r.id = o.review')"
}

test_the_second_reviewer_joins_the_round() {
    local refusal='{status: "NEEDS_REVISION", continuation_id: "c2", staged_hash: ""}'
    state "first_commit_made: true, step: \"plan\", zen_review: $refusal, codex_review: $refusal,
           gemini_review: {status: \"APPROVED\", continuation_id: \"c1\"},
           unified_review: {history: [$(round 1 10 APPROVED c1)]}" >s.json
    exits 0 debrief ingest --strict s.json
    same $'codex|verdict|pr|1\ngemini|round|pr|1' \
        "$(rows 'SELECT reviewer, record, scope, iteration FROM review ORDER BY 1')"
}

test_designed_fields_are_in_local_time_but_their_ids_are_not() {
    state 'version: 2,
           subagent_delegations: [{timestamp: "2026-01-05T10:00:00", task_description: "Survey",
                                   context_before_delegation: 0}],
           delegation: {events: [{timestamp: "2026-01-05T10:00:00", operation: "full_ci",
                                  token_count: "900", delegated: false}]},
           review: {history: [{iteration: 1, timestamp: "2026-01-05T11:00:00", issues: []}]},
           attempts: [{test_id: "t.py::a", error_sig: "e1", timestamp: "2026-01-05T09:00:00"}]' >s.json
    TZ=XYZ-2 exits 0 debrief ingest --strict s.json
    same $'["2026-01-05T08:00:00Z",900,null]\n["2026-01-05T10:00:00Z",null,null]' \
        "$(debrief export --type delegation_decision | jq -c '[.time, .tokens, .context_tokens]' | sort)"
    same 'Parser|[]' "$(rows 'SELECT task, json(issues) FROM review')"
    same 't.py::a|failed|e1' "$(rows 'SELECT test, status, error_signature FROM debug_attempt')"
    exits 0 debrief ingest --db utc.db s.json
    same "$(debrief export | jq -c '[.id, .subject]' | sort)" \
        "$(debrief export --db utc.db | jq -c '[.id, .subject]' | sort)"
}

test_verdicts_that_the_migration_stamped_are_copies() {
    state_d 'reviews: {gemini: {status: "APPROVED", at: "2026-01-05T10:00:00.100200+00:00"},
                       codex: {status: "APPROVED", at: "2026-01-05T10:00:00.100230+00:00"},
                       claude: {status: "ERROR", at: "2026-01-05T11:00:00.500000+00:00"}}' >s.json
    exits 0 debrief ingest --strict s.json
    same $'claude|verdict|recorded\ncodex|copy|mtime\ngemini|copy|mtime' \
        "$(rows 'SELECT reviewer, record, time_basis FROM review ORDER BY 1')"
}

test_a_lone_copy_is_known_by_the_older_state() {
    mkdir .claude .ai_workflow
    state 'codex_review: {status: "APPROVED", continuation_id: "c1"}' >.claude/workflow-state.json
    state_d 'reviews: {codex: {status: "APPROVED", continuation_id: "c1", at: "2026-01-05T10:00:00Z"}}' \
        >.ai_workflow/workflow-state.json
    exits 0 debrief ingest --strict .claude .ai_workflow
    same $'copy\nverdict' "$(rows 'SELECT record FROM review ORDER BY 1')"
}

test_the_pull_request_phase_of_d() {
    state_d 'phase: "pr-review", ci: {component_passed: false, pr_ci_passed: true},
             pr_review: {pr_url: "https://example.com/shop/pull/3"},
             reviewers: {codex: {status: "APPROVED"}, gemini: {status: "NOT_REQUESTED"}},
             subtasks: {queue: [{id: "f1", type: "fix_comments", status: "delegated"}],
                        completed: [{id: "f1"}]}' >s.json
    exits 0 debrief ingest --strict s.json
    same 'D|1' "$(rows 'SELECT shape, ci_passed FROM gate_state')"
    same 'codex|pr|pull request #3' "$(rows 'SELECT reviewer, scope, subject FROM review')"
    same 'fix_comments|completed' "$(rows 'SELECT kind, status FROM subtask')"
}

test_a_checkpoint_dates_its_state_and_names_its_task() {
    commit_at 2026-01-04T10:00:00Z 'Start'
    state 'components: [{name: "Parser", hours: 1.5}]' |
        jq --arg hash "$(git rev-parse --short HEAD)" '{timestamp: "2026-01-05T10:00:00Z", git_state: {},
            context_data: {workflow_state: ., task_state: {
                current_task: {task_id: "P1T2", phase: "P1", state: "IN_PROGRESS"},
                progress: {total_components: 2},
                completed_work: {"Component 1": {commit: $hash}, notes: "by hand"}}}}' >c.json
    exits 0 debrief ingest --strict c.json
    same recorded "$(rows 'SELECT time_basis FROM gate_state')"
    same $'P1T2|P1||2|\nP1T2/Parser||P1T2||90' \
        "$(rows 'SELECT id, epic, parent, components, estimate_minutes FROM task ORDER BY id')"
    same "$(git rev-parse HEAD)|P1T2" "$(rows 'SELECT id, task FROM "commit"')"
}

test_logs_and_settings_name_no_user() {
    cat >audit.log <<'END'
{"timestamp": "2026-01-05T10:00:00+00:00", "continuation_id": "c1"}
{"timestamp": "2026-01-05T11:00:00+00:00", "event_type": "EMERGENCY_OVERRIDE", "user": "wilma", "env_var": "1"}
END
    cat >overrides.log <<'END'
2026-01-06 09:00:00,250 - ZEN_REVIEW_OVERRIDE=outage - bypassing workflow gates
2026-01-06 09:00:00,250 -   Message: an earlier commit
END
    echo '{"reviewers":{"enabled":["codex"],"min_required":1,"username_mapping":{"codex":"wilma"}}}' >d.json
    echo '{"delegation":{"warn":"40000"}}' >design.json
    TZ=XYZ-2 exits 0 debrief ingest --strict audit.log overrides.log d.json design.json
    same 'audit|c1' "$(rows 'SELECT record, "group" FROM review')"
    same $'["2026-01-05T11:00:00Z",null]\n["2026-01-06T07:00:00.250Z","outage"]' \
        "$(debrief export --type override | jq -c '[.time, .justification]' | sort)"
    same 'delegation.warn=40000' "$(rows "SELECT id FROM setting WHERE key = 'delegation.warn'")"
    exits 0 debrief export
    lacks "$OUT" wilma
}

test_bad_records_are_named_and_the_rest_is_kept() {
    state 'commit_history: ["aaaa111", "soon"], subagent_delegations: [7, {timestamp: "noon"}]' >s.json
    exits 3 debrief ingest --strict s.json
    holds "$ERR" 'without a commit hash'
    holds "$ERR" "'timestamp' is not an ISO 8601 time"
    same '1|1' "$(rows 'SELECT count(*), (SELECT count(*) FROM delegation_decision) FROM "commit"')"
}

test_other_files_of_the_same_name_stay_unrecognised() {
    echo '{"version":"2.0","phase":"build","step":2,"component":{"name":"x"},"review":{"history":[]}}' \
        >workflow-state.json
    exits 3 debrief ingest workflow-state.json
}

test_overwritten_and_deleted_states_are_read_from_git() {
    mkdir .claude
    state 'zen_review: {status: "NEEDS_REVISION", continuation_id: "c1"}' >.claude/workflow-state.json
    commit_at 2026-01-05T10:00:00Z 'Refused'
    state 'zen_review: {status: "APPROVED", continuation_id: "c1"}' >.claude/workflow-state.json
    commit_at 2026-01-05T11:00:00Z 'Approved'
    local query='SELECT verdict, time_basis FROM review ORDER BY time'
    exits 0 debrief ingest
    same $'needs_revision|commit\napproved|commit' "$(rows "$query")"
    rm -r .debrief .claude
    commit_at 2026-01-05T12:00:00Z 'Remove the gate'
    exits 0 debrief ingest
    same $'needs_revision|commit\napproved|commit' "$(rows "$query")"
}

test_review_tasks_and_open_comments_of_generation_d_are_read() {
    state_d 'pr_review: {pr_number: 9, unresolved_comments: [{id: 11, file_path: "a.py", resolved: false},
                                                            {id: 12, file_path: "b.py", resolved: false}]},
             review_tasks: [{id: "review-codex-1", reviewer: "codex", status: "queued",
                             created_at: "2026-01-05T10:00:00Z"}]' >1.json
    state_d 'pr_review: {pr_number: 9, unresolved_comments: [{id: 12, file_path: "b.py", resolved: true}]}' >2.json
    exits 0 debrief ingest --strict 2.json 1.json
    same 'review|codex||recorded' "$(rows 'SELECT kind, title, status, time_basis FROM subtask')"
    same 'pull request #9|pr|' "$(rows 'SELECT subject, scope, verdict FROM review')"
    same $'a.py|0\nb.py|1' "$(rows 'SELECT file, resolved FROM review_issue ORDER BY 1')"
}
