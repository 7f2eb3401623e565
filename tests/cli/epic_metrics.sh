# shellcheck shell=bash
# Importing an epic's metrics and its live state.

write_chunked() {
    cat >"$1" <<'END'
{
  "epic_id": "7", "epic_title": "Search", "workflow_version": "2.2-chunked",
  "start_time": "2026-01-05T08:00:00", "end_time": "2026-01-05T09:00:00",
  "stories": [
    { "story_id": "7-1-index", "final_status": "Completed", "review_iterations": "2",
      "tests_passed": null,
      "issues_found": { "critical": 0, "high": 1, "medium": "2", "low": 0 },
      "chunk_metrics": [
        { "chunk_id": "chunk-1", "files_created": ["a.c", "b.c"], "success": true },
        { "chunk_id": "chunk-2", "success": false, "failure_reason": ["no schema", "no key"] }
      ] },
    { "story_id": "7-2-ranking", "final_status": "failed", "review_iterations": 1,
      "issues_found": { "critical": 0, "high": 0, "medium": 0, "low": 0 } }
  ],
  "summary": { "total_stories": 2, "total_chunks": 3 }
}
END
}

write_live_state() {
    cat >"$1" <<'END'
{
  "phase": "03-implement", "epic_id": "7", "epic_branch": "epic-7",
  "story_queue": ["7-1-index", "7-2-ranking", "7-3-facets"], "current_story_index": 1,
  "completed_stories": ["7-1-index"], "last_updated": "2026-01-05T08:30:00Z",
  "metrics": { "start_time": "2026-01-05T08:00:00Z", "end_time": null,
    "stories": [{ "story_id": "7-1-index", "final_status": "in_progress", "test_attempts": 2 }] }
}
END
}

test_chunked_metrics_give_stories_chunks_and_reviews() {
    write_chunked metrics.json
    TZ=Asia/Tokyo exits 0 debrief ingest --strict metrics.json
    same '7|completed|2|3' "$(rows 'SELECT id, status, reported_stories, reported_chunks FROM epic')"
    same 2026-01-05T08:00:00Z "$(debrief export --type epic | jq -r .time)"
    same '7-1-index|completed|1||5' "$(rows 'SELECT id, status, "order", tests_passed, source_line
                                             FROM task ORDER BY id LIMIT 1')"
    same $'7-1-index/chunk-1|2||9\n7-1-index/chunk-2||no schema; no key|10' \
        "$(rows 'SELECT id, files_created, failure_reason, source_line FROM chunk ORDER BY id')"
    same $'7-1-index/review-2|3\n7-2-ranking/review-1|0' \
        "$(rows 'SELECT id, json_array_length(issues) FROM review ORDER BY id')"
}

test_phased_metrics_and_bare_story_numbers() {
    echo '{"epic_id":1,"workflow_version":"3.1-phased","end_time":null,"stories":[
           {"story_id":1,"integration_tests_passed":false,"final_status":"in_progress"}]}' >b.json
    echo '{"epic_id":"EPIC-002","workflow_version":"1.0-phased","stories":[
           {"story_id":"1","tdd_compliant":true,"final_status":"completed"}]}' >c.json
    exits 0 debrief ingest --strict b.json c.json
    same $'1-1|0|\nEPIC-002-1||1' \
        "$(rows 'SELECT id, integration_tests_passed, tdd_compliant FROM task ORDER BY id')"
    same in_progress "$(rows 'SELECT DISTINCT status FROM epic')"
}

test_collector_metrics() {
    echo '{"epic_id":"3","timing":{"end_time":"2026-01-05T09:00:00Z","total_duration_ms":900},
           "stories":[{"story_id":"3-1","tokens":{"total":5000},"counts":{"test_attempts":2},
             "timing":{"by_phase":{"planning":10,"review":40},
                       "by_chunk":[{"chunk_id":"chunk-1","duration_ms":70}]}}],
           "summary":{"total_tokens":5000}}' >d.json
    exits 0 debrief ingest --strict d.json
    same 'completed|900|5000' "$(rows 'SELECT status, duration_ms, tokens FROM epic')"
    same '5000|2|10|40' "$(rows 'SELECT tokens, test_attempts, planner_ms, review_ms FROM task')"
    same '3-1/chunk-1|70|' "$(rows 'SELECT id, duration_ms, success FROM chunk')"
}

test_script_metrics_name_no_host_and_reopen_no_epic() {
    write_chunked a.json
    echo '{"collected_at":"2026-02-01T00:00:00Z","epic_id":"7","story_id":null,
           "git":{"commits":12,"file_types":{}},"time":{"duration_seconds":60},
           "tests":{"total":9,"failed":1},"session":{"hostname":"quince","user":"wilma"}}' >e.json
    sed 's/"story_id":null/"story_id":"7-1-index"/; s/:12/:2/; s/:60/:5/' e.json >story.json
    exits 0 debrief ingest --strict a.json e.json story.json
    same 'completed|12|60000|1' "$(rows 'SELECT status, commits, duration_ms, tests_failed FROM epic')"
    same 5000 "$(rows 'SELECT sum(duration_ms) FROM task')"
    exits 0 debrief export
    lacks "$OUT" quince
    lacks "$OUT" wilma
}

test_final_metrics_complete_the_live_state_in_either_order() {
    write_live_state state.json
    write_chunked final.json
    exits 0 debrief ingest --strict state.json
    same in_progress "$(rows 'SELECT status FROM epic')"
    same $'completed|2\nin_progress|\npending|' \
        "$(rows 'SELECT status, test_attempts FROM task ORDER BY "order"')"
    exits 0 debrief ingest final.json
    same completed "$(rows 'SELECT status FROM epic')"
    same $'completed\nfailed\npending' "$(rows 'SELECT status FROM task ORDER BY "order"')"
    exits 0 debrief ingest --db reverse.db final.json
    exits 0 debrief ingest --db reverse.db state.json
    same "$(debrief export --type task | sort)" "$(debrief export --type task --db reverse.db | sort)"
}

test_bad_members_are_named_and_the_rest_is_kept() {
    write_chunked good.json
    sed 's/"tests_passed": null/"test_attempts": "several"/; s/"high": 1/"high": 99999999/
         s/"story_id": "7-2-ranking",//' good.json >bad.json
    exits 3 debrief ingest --strict bad.json
    holds "$ERR" "'test_attempts' is not a number"
    holds "$ERR" "'issues_found.high' is not a count"
    holds "$ERR" "a story has no 'story_id'"
    same '7-1-index|' "$(rows 'SELECT id, test_attempts FROM task')"
    same 2 "$(rows 'SELECT count(*) FROM review_issue')"
}

test_a_backlog_is_no_metrics_file() {
    echo '{"epic_id":"7","stories":[{"story_id":"7-1","title":"Index","points":3}]}' >plan.json
    exits 3 debrief ingest plan.json
}

test_deleted_metrics_are_read_from_git() {
    mkdir -p docs/sprint-artifacts
    write_chunked docs/sprint-artifacts/epic-7-metrics.json
    commit_at 2026-01-05T10:00:00Z 'Add metrics'
    rm docs/sprint-artifacts/epic-7-metrics.json
    commit_at 2026-01-06T10:00:00Z 'Tidy'
    exits 0 debrief ingest
    same 2 "$(rows 'SELECT count(*) FROM task')"
}
