# shellcheck shell=bash
# Importing the metrics of epic-execute.

write_troubled() {
    cat >"$1" <<'END'
epic_id: "6"
execution:
  start_time: "2026-02-01T08:00:00Z"
  end_time: "2026-02-01T11:00:00Z"
  duration_seconds: 10800
stories: { total: 4, completed: 2, failed: 2, skipped: 0 }
validation: { gate_executed: false, gate_status: "PENDING" }
issues:
  - { story: 6-1-feed, type: arch_violations, message: Layers crossed, timestamp: 2026-02-01 }
  - { story: story-6.2-likes, type: max_retries_exhausted, message: Gave up,
      timestamp: "2026-02-01T09:30:00Z" }
  - { story: 6-3-tags, type: dev_phase_failed, timestamp: "2026-02-01T10:00:00Z" }
  - { story: epic-6, type: traceability_gaps }
story_details:
  - { story: 6-1-feed, fix_attempt: 1, outcome: success, timestamp: "2026-02-01T08:30:00Z" }
  - { story: story-6.2-likes, fix_attempt: 1, outcome: failed, timestamp: "2026-02-01T09:00:00Z" }
  - { story: story-6.2-likes, fix_attempt: "2", outcome: success, timestamp: "2026-02-01T09:10:00Z" }
  - { story: story-6.2-likes, fix_attempt: 3, outcome: success, timestamp: "2026-02-01T09:20:00Z" }
  - { story: story-6.2-likes, fix_attempt: 4, outcome: max_retries, timestamp: "2026-02-01T09:30:00Z" }
END
}

write_edited() {
    cat >"$1" <<'END'
epic_id: 6
execution:
  start_time: "2026-02-01T08:00:00Z"
  end_time: "2026-02-01T09:12:00Z"
  duration_seconds: 4320
  notes: Adjusted to leave out a break
stories:
  total: 4
  completed: 4
  failed: 0
  skipped_stories_completed_later: { count: 1 }
story_6_4: { status: done }
validation:
  gate_status: PASS
  timestamp: 2026-02-02
  results: { passed: 0 }
  fix_history: [{ attempt: 1 }, { attempt: manual }]
issues: []
END
}

test_metrics_give_an_epic_and_the_stories_that_had_trouble() {
    write_troubled m.yaml
    exits 0 debrief ingest --strict m.yaml
    same epic-execute "$(rows 'SELECT workflow_version FROM epic')"
    same '6|failed|10800000|0|4|2|2|pending' \
        "$(rows 'SELECT id, status, duration_ms, is_estimated, reported_stories, reported_completed,
                 reported_failed, gate_status FROM epic')"
    same $'6-1-feed||Layers crossed\n6-2-likes|Gave up|\n6-3-tags|dev_phase_failed|' \
        "$(rows 'SELECT id, failure_reason, caveat FROM task ORDER BY id')"
    same $'6-1-feed||2|\n6-2-likes|max_retries|4|4\n6-3-tags|failed||' \
        "$(rows 'SELECT task, status, rounds, round_limit FROM attempt ORDER BY id')"
}

test_an_edited_version_wins_and_history_keeps_the_failures() {
    local file=docs/sprint-artifacts/metrics/epic-6-metrics.yaml
    mkdir -p "${file%/*}"
    write_troubled "$file"
    commit_at 2026-02-01T11:01:00Z 'Add metrics'
    write_edited "$file"
    commit_at 2026-02-03T11:00:00Z 'Tidy metrics'
    exits 0 debrief ingest --strict
    same 'completed|4320000|1|pass|0' \
        "$(rows 'SELECT status, duration_ms, is_estimated, gate_status, scenarios_passed FROM epic')"
    same 2 "$(rows 'SELECT count(status) FROM attempt')"
}

test_the_starting_values_of_an_unfinished_run_are_not_figures() {
    cat >m.yaml <<'END'
epic_id: "7"
execution: { start_time: "2026-02-01T08:00:00Z", end_time: "", duration_seconds: 0 }
stories: { total: 0, completed: 2 }
validation: { scenarios_passed: 3 }
END
    exits 0 debrief ingest --strict m.yaml
    same 'in_progress||||2|3' "$(rows 'SELECT status, end_time, duration_ms, reported_stories,
                                       reported_completed, scenarios_passed FROM epic')"
}

test_truncated_metrics_are_refused() {
    write_troubled m.yaml
    head -c 50 m.yaml >bytes.yaml
    exits 3 debrief ingest bytes.yaml
    holds "$ERR" 'not valid YAML'
    head -n 4 m.yaml >lines.yaml
    exits 3 debrief ingest lines.yaml
    holds "$ERR" 'may be cut short'
}
