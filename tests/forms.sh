# shellcheck shell=bash
# A small sample of every input format, each in a folder of its own, as its producer writes it.

# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"

# sample FOLDER/NAME: the content comes from standard input.
sample() {
    mkdir -p "${1%/*}"
    cat >"$1"
}

write_json_samples() {
    local at='"timestamp": "2026-03-09T10:00:00Z"'
    jq -n "{$at, status: \"NEEDS_ATTENTION\", type: \"verdict\", tokens_spent: 1234,
            findings_count: 2}" | sample agent-verdict/fd-a.json
    jq -n '{agents: ["fd-a"], verdict: "risky", reviewed: "2026-03-09T10:00:00Z", findings: [
            {severity: "high", agent: "fd-a", title: "The café € leak", file: "src/a.c", line: 1234},
            {severity: "low", agent: "fd-a", title: "Slow", location: "/home/ada/b.c:7"}]}' |
        sample findings-json/findings.json
    jq -n '{verdict: "needs-attention", next_steps: [], findings: [
            {severity: "high", title: "Leak", file: "/home/ada/src/a.c", line_start: 1234}]}' |
        sample codex-review/review.json
    jq -n '{agentType: "Explore"}' | sample claude-code-agent/agent-1.meta.json
    jq -n '{task_id: "TASK-A", turn: 2, decision: "approve",
            issues: [{severity: "must_fix", description: "Leak"}]}' |
        sample guardkit-artifact/coach_turn_2.json
    jq -nc "{run_id: \"r\", task_id: \"TASK-A\", agent_role: \"player\", schema_version: \"v1\", $at} |
            ., . + {timestamp: \"2026-03-09T11:00:00Z\", turn_count: 2, verification_status: \"approve\"}" |
        sample guardkit-events/events.jsonl
    jq -n '{current_task: {task_id: "T1", status: "in_progress", started: "2026-03-09T10:00:00Z"},
            progress: {total_components: 3}}' | sample gate-task/task-state.json
    jq -n '{delegation: {warn: 1234, thresholds_only: true}}' | sample gate-config/config.json
    jq -nc "{$at, continuation_id: \"c1\"}, {$at, event_type: \"EMERGENCY_OVERRIDE\"}" |
        sample gate-audit/audit.jsonl
    jq -n '[{id: 7, user: {login: "lint"}, state: "APPROVED", submitted_at: "2026-03-09T10:00:00Z"}]' |
        sample github-reviews/reviews.json
    borrow gate state "unified_review: {history: [$(borrow gate round 1 10 APPROVED c1)]}" |
        sample gate-state/state.json
    jq -nc '{type: "test_run", id: "t", time: "2026-03-09T10:00:00Z", scope: "full",
             changed_files: ["src/a.c"], tests: [{id: "a", status: "failed", file: "tests/a.c"}]},
            {type: "operation", id: "o", time: "2026-03-09T10:00:00Z", target: "/home/ada/a.c"},
            {type: "run", id: "r", time: "2026-03-09T10:00:00Z", turns: 1234, limit_hit: true,
             outcome: "max_turns"}' | sample events/events.jsonl
}

write_text_samples() {
    borrow guardkit cart_log | sample guardkit-log/run.log
    echo '2026-03-09 10:00:00,250 - ZEN_REVIEW_OVERRIDE=hotfix - bypassing' |
        sample gate-overrides/overrides.log
    printf '%s\n' '# Shop tasks' '- [x] Add the café € cart' '- [ ] Ship it' | sample task-list/tasks.md
    printf '%s\n' --- 'id: T1' 'title: The café € cart' 'status: done' 'estimated_effort: 6 hours' \
        'started: 2026-03-09T10:00:00Z' --- '## Tasks' '- [x] Build it' | sample task-document/T1.md
    printf '%s\n' '**Date:** 2026-03-09T10:00:00Z' '### Findings Index' \
        '- P0 | S-1 | "Auth" | The café € token leaks' '- P2 | S-2 | "Auth" | Two names' \
        'Verdict: risky' | sample findings-index/fd-a.md
    printf '%s\n' '<testsuites>' '<testsuite name="cart" timestamp="2026-03-09T10:00:00Z">' \
        '<testcase classname="/home/ada/cart.c" name="café €" time="0.5"><failure/></testcase>' \
        '</testsuite>' '</testsuites>' | sample junit/junit.xml
    printf '%s\n' '# Story 2.3: The café € tax' 'Status: review' '## Tasks' '- [x] Round it' \
        '## Senior Developer Review' '**Outcome:** Changes Requested' | sample story-file/2-3-tax.md
    printf '%s\n' '# Epic 2 Retrospective' '## Action Items' '1. Price the café in €' |
        sample team-retrospective/epic-2-retro.md
    printf '%s\n' 'development_status:' '  # Epic 1: The café € cart' '  epic-1: in-progress' \
        '  1-1-totals: done' '  1-2-coupons: ready-for-dev' | sample sprint-status/sprint.yaml
}

write_agent_samples() {
    borrow codex stream "$(borrow codex completed 1234)" | sample codex-stream/exec.jsonl
    borrow gemini busy_session s1 2 | sample gemini-cli/session.jsonl
    borrow copilot new_conversation | sample copilot-cli/events.jsonl
    sample opencode/run.jsonl <"$ROOT/tests/fuzz/inputs/opencode/opencode-2"
    borrow action_log eval 'cut_down | job_log' | sample claude-code-action-log/job.txt
}

write_samples() {
    write_json_samples
    write_text_samples
    write_agent_samples
    borrow transcripts eval 'WORKED_IN=/home/ada/shop; conversation' | sample claude-code/s1.jsonl
    borrow transcripts eval 'WORKED_IN=/home/ada/shop; rollout' | sample codex/rollout.jsonl
    mkdir guardkit-feature epic-execute epic-metrics
    borrow guardkit_feature write_feature guardkit-feature/feature.yaml
    borrow epic_execute write_troubled epic-execute/metrics.yaml
    borrow epic_metrics write_chunked epic-metrics/metrics.json
}
