# shellcheck shell=bash
# What is joined to stories, on events.

# event TYPE ID MEMBERS: the members are in jq's notation.
event() {
    jq -nc "{type: \"$1\", id: \"$2\", $3}" >>events.jsonl
}

# at TYPE ID DAY MEMBERS
at() {
    event "$1" "$2" "time: \"2026-03-$3T10:00:00Z\", $4"
}

plan() {
    event epic 4 'status: "in-progress", order: 1'
    event task 4-1-cart 'epic: "4", status: "done"'
    event task 4-10-tax 'epic: "4", status: "done"'
}

# request ID DAY MEMBERS: 1,000 tokens for $0.002.
request() {
    echo 'prices: {models: {plain: {input: 2, output: 2}}}' >debrief.yml
    at request "$1" "$2" "model: \"plain\", input_tokens: 900, output_tokens: 100, $3"
}

epics() {
    debrief ingest -q --strict events.jsonl || return
    debrief analyze epics --json | jq -c ".metrics.epics | $1"
}

stories() {
    epics ".epics[0].by_story | map($1)"
}

test_commits_give_a_story_its_times() {
    plan
    at commit a1 02 'subject: "Story 4.1: the model"'
    at commit a2 03 'subject: "Release 4.10"'
    at commit a3 04 'subject: "Tests (Stories 4.1 & 4.10)"'
    at commit a4 20 'subject: "Tidy up"'
    same '[[2,"02","04","commits"],[1,"04","04","commits"]]' \
        "$(stories '[.commits, .start[8:10], .end[8:10], .times_from]')"
    same '[2,1,2]' "$(epics '[.epics[0].joined.commits, .epics[0].unjoined.commits, .unjoined.commits]')"
    debrief report -q --format markdown
    holds debrief-report/report.md "Joined to stories: 2 commits. Not joined"
}

test_a_story_ends_when_it_is_marked_done() {
    plan
    at commit a1 02 'subject: "4-1-cart: the model"'
    at commit a2 25 'subject: "A typo in story 4.1"'
    at change c1 05 'fact_type: "task", fact: "4-1-cart", field: "status", old: "review", new: "done"'
    at change c2 06 'fact_type: "task", fact: "4-10-tax", field: "status", old: "backlog", new: "done"'
    same '[["02","05","status"],[null,"06","status"]]' \
        "$(stories '[.start[8:10], .end[8:10], .times_from]')"
    same '["02","06",null]' "$(epics '.epics[0] | [.start[8:10], .end[8:10], .duration_ms]')"
}

test_recorded_times_and_attempts_come_before_commits() {
    at task 4-1-cart 03 'epic: "4", status: "done", end_time: "2026-03-04T10:00Z"'
    at attempt try 06 'epic: "4", task: "4-2-tax", status: "approved", end_time: "2026-03-07T10:00Z"'
    at commit a1 01 'subject: "Plan stories 4.1 and 4.2"'
    same '[["03","04","recorded"],["06","07","attempts"]]' \
        "$(stories '[.start[8:10], .end[8:10], .times_from]')"
}

test_a_request_goes_by_its_own_branch_and_a_subagent_by_its_parent() {
    plan
    at thread main 01 'branch: "feature/4-1-cart"'
    at thread early 02 'parent: "main"'
    at thread late 06 'parent: "main"'
    request r1 01 'thread: "main"'
    request r2 02 'thread: "early", branch: "worktree-7"'
    request r3 03 'thread: "main", branch: "4-10-tax"'
    request r4 04 'thread: "early", branch: "worktree-7"'
    request r5 05 'thread: "main", branch: "main"'
    request r6 06 'thread: "late", branch: "main"'
    same '[[3000,0.006,2],[1000,0.002,1]]' "$(stories '[.tokens, .cost_usd, .threads]')"
    same '[2,1]' "$(epics '[.joined.threads, .unjoined.threads]')"
}

test_a_run_is_charged_only_where_its_requests_are_missing() {
    plan
    at run one 01 'task: "4-1-cart", thread: "t", output_tokens: 50000, cost_usd: 9'
    request r1 01 'thread: "t"'
    at run two 02 'task: "4.10", output_tokens: 70, cost_usd: 1.5'
    at run three 02 'task: "9-9"'
    same '[[1,1000,0.002],[1,70,1.5]]' "$(stories '[.runs, .tokens, .cost_usd]')"
    same 1 "$(epics .unjoined.runs)"
}

test_threads_that_start_each_other_end_the_search() {
    plan
    at thread a 01 'parent: "b"'
    at thread b 01 'parent: "a"'
    request r1 01 'thread: "a"'
    same '[null,null]' "$(stories .tokens)"
}

test_test_runs_and_reviews_join_by_task_branch_or_commit() {
    plan
    at commit 0123456789abcdef 02 'subject: "Story 4.10"'
    at test_run t1 02 'task: "4-1"'
    at test_run t2 02 'branch: "story/4-1"'
    at test_run t3 02 'commit: "01234567"'
    at test_run t4 02 'commit: "01234560", branch: "main"'
    at review v1 02 'commit: "0123456", verdict: "rejected", issues: [{severity: "high"}]'
    at review v2 02 'subject: "PR 3"'
    same '[[2,0],[1,1]]' "$(stories '[.test_runs, .reviewed]')"
    same '[1,1]' "$(epics '[.epics[0].unjoined.test_runs, .unjoined.reviews]')"
    same 0 "$(findings 'map(select(.rule == "story-completed-in-name-only")) | length')"
}

test_items_and_actions_are_no_stories() {
    plan
    event task i1 'kind: "item", epic: "4", parent: "4-1", status: "done"'
    event task i2 'kind: "item", epic: "4", parent: "4-1-cart", status: "todo"'
    event task act 'kind: "action", epic: "4", status: "open"'
    same '[[2,1],[null,null]]' "$(stories '[.items, .items_ticked]')"
}

test_projects_do_not_share_commits() {
    plan
    at commit a1 02 'project: "other", subject: "Story 4.1"'
    same '[0,0]' "$(stories .commits)"
}

test_the_latest_epic_is_one_that_has_begun() {
    plan
    event epic 10 'status: "backlog", order: 2'
    event task 10-1-later 'epic: "10", status: "backlog"'
    at commit a1 02 'subject: "Story 4.1"'
    at commit a2 09 'subject: "Draft story 10.1"'
    debrief run -q --format markdown events.jsonl
    holds debrief-report/report.md "The latest, epic 4, completed 2 of 2 stories."
    same 0 "$(findings length)"
}

test_an_action_that_is_done_outweighs_an_open_one_of_the_same_time() {
    event task act 'time: "2026-03-01T10:00Z", kind: "action", status: "done"'
    event task act 'time: "2026-03-01T10:00Z", kind: "action", status: "open"'
    debrief ingest -q events.jsonl
    same 'done' "$(rows 'SELECT status FROM task')"
}

test_what_names_no_story_goes_to_the_epic_of_its_time() {
    local late='iteration: 3, verdict: "rejected"' i
    event epic 1 'time: "2026-03-01T08:00Z", end_time: "2026-03-01T12:00Z"'
    event epic 2 'time: "2026-03-05T08:00Z", end_time: "2026-03-05T12:00Z"'
    event review after "time: \"2026-03-01T15:00Z\", subject: \"PR 1\", $late"
    event review between "time: \"2026-03-04T15:00Z\", subject: \"PR 2\", $late"
    for i in 1 2 3 4 5; do
        event debug_attempt "$i" "time: \"2026-03-05T09:0${i}Z\", test: \"t\", status: \"failed\""
    done
    debrief ingest -q events.jsonl
    debrief retro -q 1
    debrief retro -q 2
    same $'["PR 1"]\n["t"]' "$(jq -c '.findings | map(.subject)' debrief-report/retro-[12]/findings.json)"
}

test_attempts_outweigh_some_timed_phases_and_the_date_of_a_plan() {
    event task 1-1 'epic: "1", status: "done", time: "2026-02-20", amended: false,
        estimate_minutes: 60, implementation_ms: 600000'
    event attempt a 'task: "1-1", time: "2026-03-01T08:00Z", end_time: "2026-03-01T11:00Z"'
    debrief ingest -q events.jsonl
    same '["2026-03-01T08:00:00Z",10800000,10800000]' "$(debrief analyze --json | jq -c '.metrics |
        [(.epics.epics[0] | .start, .agent_ms), .planning.estimates.actual_ms]')"
}

test_a_thread_charges_no_story_of_another_project() {
    plan
    event thread t1 'branch: "4-1-cart"'
    event task 9-1-map 'project: "atlas", epic: "9", status: "done"'
    request r1 02 'project: "atlas", thread: "t1"'
    same '[null,null]' "$(epics '[.epics[].tokens]')"
}
