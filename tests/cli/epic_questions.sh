# shellcheck shell=bash
# The six questions of a chunked workflow, on events.

# event TYPE ID MEMBERS: the members are in jq's notation.
event() {
    echo "{type: \"$1\", id: \"$2\", time: \"2026-03-01T10:00Z\", $3}," >>events.jq
}

# story ID MEMBERS: the id begins with its epic.
story() {
    event task "$1" "epic: \"${1%%-*}\", status: \"completed\", $2"
}

questions() {
    { cat events.jq && echo empty; } | jq -ncf /dev/stdin >events.jsonl
    debrief ingest -q --strict events.jsonl || return
    debrief analyze epics --json | jq -cr ".metrics.epics.questions | $1"
}

# says QUESTION TEXT
says() {
    questions ".$1.answer" >"$OUT"
    holds "$OUT" "$2"
}

test_without_data_each_question_says_what_to_record() {
    story 1-1 ''
    same '["not-recorded"]' "$(questions 'map(.state) | unique')"
    same 6 "$(questions 'map(.needs | strings) | length')"
    story 1-2 'chunks_planned: 2'
    same not-recorded "$(questions .test_fixes.state)"
    debrief report -q --format markdown
    holds debrief-report/report.md "Did the test-fix attempts work? Record each story"
}

# compacted EPIC CHUNKS COMPACTIONS
compacted() {
    event epic "$1" "reported_chunks: $2, compactions: $3"
    story "$1-1" ''
}

test_compactions_need_both_kinds_of_epic_and_enough_of_them() {
    local i
    compacted 1 4 0
    compacted 2 0 5
    says compactions "may only mean that nothing counts them"
    same in-part "$(questions .compactions.state)"
    compacted 3 4 1
    says compactions "They differ, but so few epics"
    for i in 1 2 3 4 5; do
        compacted "1$i" 4 $((i % 2))
        compacted "2$i" 0 $((i + 2))
    done
    says compactions "Chunked epics had fewer per story"
    same '[4,30]' "$(questions '.compactions | [.chunked.compactions, .unchunked.compactions]')"
}

test_transcripts_overrule_a_workflows_count_of_compactions() {
    compacted 1 4 0
    event request r 'thread: "t", branch: "1-1"'
    event compaction c 'thread: "t"'
    says compactions "1 compaction in 1 story of 1 chunked epic."
}

test_the_planner_is_judged_only_against_stories_without_it() {
    local i
    story 1-1 'planner_ms: 60000, implementation_ms: 540000, test_attempts: 1'
    says planner "took 60 s, 10% of the 10 min on record"
    same in-part "$(questions .planner.state)"
    story 2-1 'test_attempts: 2'
    says planner "neither a gain nor a loss"
    for i in 2 3 4 5 6 7; do
        story "1-$i" 'planner_ms: 60000, test_attempts: 1'
        story "2-$i" 'test_attempts: 3'
    done
    says planner "7 of 7 planned stories got through at the first try, against 0 of 7"
    says planner "Planned stories did better"
}

test_chunks_are_held_against_commits_and_ticks() {
    story 1-1-a 'chunks_planned: 2, chunks_completed: 2'
    story 1-2-b 'chunks_planned: 2, chunks_completed: 1, chunks_failed: 1'
    same not-recorded "$(questions .tracking.state)"
    event commit c1 'subject: "1-1-a: start implementation"'
    event commit c2 'subject: "1-1-a: the model"'
    event commit c3 'subject: "1-1-a: mark chunk-1 tasks complete"'
    event commit c4 'subject: "1-1-a: fix test failures (attempt 1)"'
    event commit c5 'subject: "1-2-b: the form"'
    event task i1 'kind: "item", parent: "1-1", status: "done"'
    event task i2 'kind: "item", parent: "1-2", status: "done"'
    same '[3,2,1,2,1]' "$(questions '.tracking | [.chunks, .with_commit, .with_tick_commit,
        .checklists, .checklists_untrue]')"
    says tracking "missing or squashed in 1-1-a."
    says tracking "Everything is ticked in 1-2-b"
}

test_commits_beyond_the_edge_of_a_shallow_clone_are_not_called_missing() {
    story 1-1-a 'chunks_planned: 2, chunks_completed: 2'
    event commit c2 'subject: "1-1-a: the form", is_root: false'
    same null "$(questions .tracking.chunks)"
    questions .tracking.needs >"$OUT"
    holds "$OUT" "is the clone shallow?"
    event commit c1 'subject: "Begin", is_root: true'
    says tracking "missing or squashed in 1-1-a."
}

test_a_chunk_size_is_best_only_beyond_chance() {
    local i
    story 1-1 ''
    event chunk s 'task: "1-1", size: "small", success: true'
    event chunk l 'task: "1-1", size: "large", success: true, retries: 1'
    event chunk x 'task: "1-1", size: "small", success: false, failure_reason: "dependency_failed"'
    says chunk_size "small, 1 of 1; large, 0 of 1."
    same null "$(questions .chunk_size.best)"
    for i in 1 2 3 4 5 6; do
        event chunk "s$i" 'task: "1-1", size: "small", success: true'
        event chunk "l$i" 'task: "1-1", size: "large", success: false'
    done
    same small "$(questions .chunk_size.best)"
}

test_chunks_without_an_estimate_are_sized_by_their_tasks() {
    story 1-1 ''
    event chunk a 'task: "1-1", tasks_count: 2, success: true'
    event chunk b 'task: "1-1", tasks_count: 7, success: true'
    says chunk_size "6 or more tasks, 1 of 1. No size did better"
}

test_skips_save_an_estimate_and_block_tasks() {
    story 1-1 ''
    event chunk a 'task: "1-1", success: false, duration_ms: 120000'
    says dependency_skips "Nothing"
    event chunk b 'task: "1-1", success: false, failure_reason: "dependency_failed", tasks_count: 3'
    same '[1,3,120000]' "$(questions '.dependency_skips | [.skipped, .tasks_blocked, .estimated_saved_ms]')"
    says dependency_skips "1-1 was marked completed all the same"
}

test_fixes_count_only_stories_that_tried_again() {
    story 1-1 'test_attempts: 1, tests_passed: true'
    story 1-2 'test_attempts: 2, tests_passed: true'
    story 1-3 'test_attempts: 3, tests_passed: false'
    story 1-4 'test_attempts: 2, tests_passed: false, status: "in_progress"'
    story 1-5 'test_attempts: 2'
    same '[3,1,2,1,3,1]' "$(questions '.test_fixes | [.stories, .first_try, .tried_fixes, .fixed,
        .fix_attempts, .failing_at_limit]')"
}
