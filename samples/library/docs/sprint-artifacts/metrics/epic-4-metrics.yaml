epic_id: "4"
execution:
  start_time: "2026-02-23T09:00:00Z"
  end_time: "2026-02-23T12:00:00Z"
  duration_seconds: 10800
  notes: "Adjusted to an estimated hour per story"
stories:
  total: 3
  completed: 3
  failed: 0
  skipped: 0
validation:
  gate_executed: true
  gate_status: "PASS"
  scenarios_passed: 6
  fix_attempts: 0
issues: []
