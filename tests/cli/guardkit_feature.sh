# shellcheck shell=bash
# Importing GuardKit's feature files.

write_feature() {
    cat >"$1" <<'END'
id: FEAT-CART
name: Shopping cart
description: 'Totals, coupons and
  a checkout'
created: '2026-03-01T08:00:00.250000'
status: failed
estimated_tasks: 4
tasks:
- id: TASK-A
  name: Cart model
  status: completed
  estimated_minutes: 20
  result: { total_turns: 1, final_decision: approved, error: null }
  started_at: '2026-03-01T09:00:00'
  completed_at: '2026-03-01T09:10:00'
- id: TASK-B
  name: Totals
  status: completed
  estimated_minutes: 30
  started_at: '2026-03-01T09:10:01'
  completed_at: '2026-03-01T09:50:00.001'
- id: TASK-C
  name: Coupons
  status: failed
  estimated_minutes: 45
  result: { total_turns: 5, final_decision: max_turns_exceeded, error: null }
  started_at: '2026-03-01T09:10:01'
  completed_at: '2026-03-01T09:50:00.004'
- id: TASK-D
  name: Checkout
  status: pending
  result: null
  started_at: null
  completed_at: null
orchestration:
  parallel_groups:
  - - TASK-A
  - - TASK-B
    - TASK-C
  - - TASK-D
  estimated_duration_minutes: 95
execution:
  started_at: '2026-03-01T09:00:00'
  completed_at: '2026-03-01T09:50:01'
END
}

test_a_feature_gives_an_epic_and_its_tasks() {
    write_feature plan
    TZ=Asia/Tokyo exits 0 debrief ingest --strict plan
    same 'FEAT-CART|Shopping cart|failed|95' \
        "$(rows 'SELECT id, title, status, estimate_minutes FROM epic')"
    same 2026-03-01T00:00:00Z "$(debrief export --type epic | jq -r .time)"
    same 'TASK-A|Cart model|completed|20|600000||9
TASK-B|Totals|completed|30|||16
TASK-C|Coupons|failed|45||max_turns_exceeded|22
TASK-D|Checkout|pending||||29' \
        "$(rows 'SELECT id, title, status, estimate_minutes, duration_ms, failure_reason,
                 source_line FROM task WHERE epic IS NOT NULL ORDER BY "order"')"
    same 0 "$(rows 'SELECT count(*) FROM attempt')"
}

test_the_end_of_a_wave_gives_way_to_the_end_of_the_task() {
    write_feature plan
    echo '{"type":"task","id":"TASK-B","time":"2026-03-01T09:10:02Z",
           "end_time":"2026-03-01T09:15:00Z"}' >own.json
    TZ=UTC exits 0 debrief ingest own.json plan
    same '09:10 09:15 09:50' \
        "$(debrief export --type task | jq -r '.end_time // empty | .[11:16]' | sort | paste -sd ' ')"
}

test_a_deleted_feature_is_read_from_git() {
    mkdir -p .guardkit/features
    write_feature .guardkit/features/FEAT-CART.yaml
    commit_at 2026-03-02T10:00:00Z 'Build the cart'
    rm -r .guardkit
    commit_at 2026-03-03T10:00:00Z 'Tidy up'
    debrief ingest >"$OUT" 2>"$ERR"
    same 4 "$(rows 'SELECT count(*) FROM task')"
}

test_a_truncated_feature_is_refused() {
    write_feature plan
    head -n 18 plan >lines.yaml
    exits 3 debrief ingest lines.yaml
    holds "$ERR" 'cut short: it has 2 of 4 tasks'
    { head -n 19 plan && printf "  started_at: '2026-"; } >bytes.yaml
    exits 3 debrief ingest bytes.yaml
    holds "$ERR" 'not valid YAML'
    holds "$ERR" 20
}

test_a_placeholder_midnight_gives_no_length() {
    write_feature feature.yaml
    sed -i.old 's/2026-03-01T09:50:01/2026-03-02T00:00:00.000000/' feature.yaml
    debrief ingest -q feature.yaml
    same null "$(debrief analyze epics --json | jq '.metrics.epics.epics[0].duration_ms')"
}
