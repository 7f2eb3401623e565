# shellcheck shell=bash
# The retrospective of one epic.

# Epic 10 is the earlier one, although its name sorts later.
write_epics() {
    mkdir -p docs/sprint-artifacts
    cat >docs/sprint-artifacts/events.jsonl <<'END'
{"type":"epic","id":"10","time":"2026-02-01"}
{"type":"task","id":"10-1","epic":"10","time":"2026-02-01","status":"completed","test_attempts":1}
{"type":"epic","id":"9","title":"Search","time":"2026-03-01","end_time":"2026-03-01T02:00Z"}
{"type":"task","id":"9-1","epic":"9","status":"completed","tests_passed":true,"test_attempts":1}
{"type":"task","id":"9-2","epic":"9","status":"completed","tests_passed":true,"test_attempts":2}
{"type":"task","id":"9-3","epic":"9","status":"completed","tests_passed":false}
{"type":"task","id":"9-4","epic":"9","status":"skipped","skip_reason":"out of scope"}
END
}

test_it_finds_the_latest_epic_and_compares_it_with_the_one_before() {
    local report=debrief-report/retro-9/report.md
    write_epics
    exits 0 debrief retro
    holds "$OUT" debrief-report/retro-9/index.html
    holds "$report" "Retrospective: epic 9 (Search)"
    holds "$report" "completed 3 of 4 stories in 2 h, 1 of them in name only; 1 was skipped"
    holds "$report" "1 of 1 in epic 10"
    holds debrief-report/retro-9/index.html '"toned warning">in name only<'
    exits 1 debrief retro --fail-on error
}

test_it_tells_first_tries_second_tries_and_skips() {
    local report=debrief-report/retro-9/report.md
    write_epics
    debrief retro -q
    holds "$report" "9-1 needed no second try"
    holds "$report" "9-2 took 2 test attempts"
    holds "$report" "out of scope"
}

# quick_stories STATUS: four finished stories with one attempt each, all but the last in a minute.
quick_stories() {
    local n
    for n in 1 2 3 4; do
        append_event task "9-$n" 'epic: "9", status: "completed"'
    done
    for n in 1 2 3; do
        append_event attempt "a$n" "task: \"9-$n\", status: \"$1\", end_time: \"2026-03-01T10:01Z\""
    done
    append_event attempt a4 'task: "9-4", status: "approved", end_time: "2026-03-01T11:00Z"'
    debrief ingest -q events.jsonl
}

test_a_slow_story_is_held_against_the_median() {
    quick_stories approved
    exits 0 debrief retro
    holds debrief-report/retro-9/report.md "9-4 took 1 h, where the median story took 60 s"
}

test_failed_attempts_of_finished_stories_make_no_median() {
    quick_stories failed
    exits 0 debrief retro
    lacks debrief-report/retro-9/report.md "median story"
}

test_a_named_epic_has_only_its_own_findings() {
    local name
    write_epics
    for name in 10 epic-10 'Epic 10'; do
        exits 0 debrief retro "$name" --json --fail-on info --out retros
        same '[0,"10"]' "$(jq -c '[(.findings | length), .metrics.epics.epics[].id]' "$OUT")"
    done
    same retro-10 "$(ls retros)"
}

test_an_unknown_epic_is_answered_with_the_known_ones() {
    exits 3 debrief retro
    holds "$ERR" "no epic is recorded"
    write_epics
    exits 2 debrief retro 11
    holds "$ERR" "the known ones are 9 and 10"
}

test_an_epic_of_several_projects_needs_the_project() {
    debrief ingest -q - <<'END'
{"type":"task","id":"a","epic":"1","project":"mall","status":"failed"}
{"type":"task","id":"a","epic":"1","project":"kiosk","status":"completed"}
END
    exits 2 debrief retro 1
    holds "$ERR" "--project"
    exits 0 debrief retro 1 --project kiosk --fail-on warning
    exits 1 debrief retro 1 --project mall --fail-on warning
}

test_the_name_of_an_epic_cannot_lead_out_of_the_folder() {
    echo '{"type":"task","id":"a","epic":"../up","status":"completed"}' | debrief ingest -q -
    debrief retro -q
    same retro----up "$(ls debrief-report)"
}

test_the_window_of_the_config_does_not_hide_an_old_epic() {
    write_epics
    echo 'since: 7d' >debrief.yml
    exits 1 debrief retro 9 --now 2026-09-01 --fail-on error
}

# story EPIC NUMBER STATUS TESTS_PASSED
story() {
    echo "{\"type\":\"task\",\"id\":\"$1-$2\",\"epic\":\"$1\",\"time\":\"2026-0$1-0$2T09:00Z\"," \
        "\"end_time\":\"2026-0$1-0$2T10:00Z\",\"status\":\"$3\",\"tests_passed\":$4}"
}

# epic_of NUMBER HOLLOW FAILED: six stories, of which so many have failing tests or failed.
epic_of() {
    local number
    for number in 1 2 3 4 5 6; do
        if [ "$number" -le "$2" ]; then
            story "$1" "$number" completed false
        elif [ "$number" -le $(($2 + $3)) ]; then
            story "$1" "$number" failed null
        else
            story "$1" "$number" completed true
        fi
    done
}

follow_up() {
    debrief retro --json -q "$@" |
        jq -r '[.metrics.retrospective.follow_up[] | "\(.rule) \(.cases_then) \(.cases_now) \(.status)"] | join(", ")'
}

test_the_previous_findings_are_fixed_better_unchanged_or_worse() {
    { epic_of 1 2 1; epic_of 2 1 2; epic_of 3 1 0; } | debrief ingest -q -
    same '' "$(follow_up 1)"
    same 'story-failed 1 2 worse, story-completed-in-name-only 2 1 better' "$(follow_up 2)"
    same 'story-completed-in-name-only 1 1 unchanged, story-failed 2 0 fixed' "$(follow_up 3)"
    holds debrief-report/retro-3/report.md 'Did the problems of epic 2 come back?'
}

test_without_a_written_retrospective_the_previous_epic_is_worked_out() {
    { epic_of 1 2 0; epic_of 2 0 0; } | debrief ingest -q -
    same 'story-completed-in-name-only 2 0 fixed' "$(follow_up)"
    holds debrief-report/retro-2/report.md 'were worked out from its facts'
}

test_a_committed_retrospective_is_followed_up_from_a_new_database() {
    git init -q -b main
    epic_of 1 2 0 | debrief ingest -q -
    debrief retro -q --out docs/retros
    commit_at 2026-01-09T00:00:00Z 'Look back on epic 1'
    rm -r .debrief
    epic_of 2 3 0 | debrief ingest -q -
    same 'story-completed-in-name-only 2 3 worse' "$(follow_up)"
    holds debrief-report/retro-2/report.md docs/retros/retro-1/findings.json
    echo '{"version":' >docs/retros/retro-1/findings.json
    exits 0 debrief retro
    holds "$ERR" "cannot follow up 'docs/retros/retro-1/findings.json'"
}

test_a_problem_that_is_no_longer_recorded_is_not_fixed() {
    { epic_of 1 2 0; story 2 1 completed null; } | debrief ingest -q -
    same 'story-completed-in-name-only 2 null null' "$(follow_up)"
}

test_each_rule_gives_one_action_item_with_its_evidence() {
    epic_of 1 2 1 >stories.jsonl
    debrief ingest -q stories.jsonl
    debrief retro -q --json | jq .metrics.retrospective.actions >"$OUT"
    same 'stories.jsonl:1 stories.jsonl:3' "$(jq -r 'map(.evidence) | join(" ")' "$OUT")"
    holds "$OUT" 'and 1 more of this kind'
    holds debrief-report/retro-1/charts/timeline-of-the-stories.svg 'In name only'
}

test_one_odd_epic_differs_and_gives_no_finding() {
    local number
    for number in 1 2 3 4; do
        epic_of "$number" 0 0
        echo "{\"type\":\"epic\",\"id\":\"$number\",\"duration_ms\":$((number == 4 ? 21600000 : 3600000))}"
    done | debrief ingest -q -
    exits 0 debrief retro --fail-on warning
    holds debrief-report/retro-4/report.md 'The time per story was 1 h, against 10 min in the 3 epics before.'
    debrief retro -q 3
    lacks debrief-report/retro-3/report.md 'epics before.'
}

test_writing_it_again_gives_the_same_bytes() {
    { epic_of 1 2 0; epic_of 2 1 0; } | debrief ingest -q -
    debrief retro -q --now 2026-03-01
    cp -R debrief-report first
    debrief retro -q --now 2026-03-01
    diff -r first debrief-report
}

test_a_refused_story_hurt_even_if_it_was_mended() {
    local report=debrief-report/retro-1/report.md
    debrief ingest -q - <<'END'
{"type":"task","id":"1-2-pay-by-card","epic":"1","status":"done"}
{"type":"review","id":"a","task":"1-2-pay-by-card","iteration":1,"verdict":"changes_requested","tests_failed":4,"tests_run":50,"issues":[{"severity":"high","summary":"Charges twice"}]}
{"type":"review","id":"b","task":"1-2-pay-by-card","iteration":2,"verdict":"approved","issues":[]}
END
    exits 0 debrief retro
    holds "$report" '### The review of story 1-2 requested changes, with 4 of 50 tests failing'
    holds "$report" 'Charges twice'
    holds "$report" 'Its last review records the story as mended.'
    holds "$report" 'Have the whole test suite pass'
}

test_what_is_not_recorded_gets_one_line_and_no_section() {
    local file
    epic_of 1 0 0 | debrief ingest -q -
    debrief retro -q
    for file in debrief-report/retro-1/{report.md,index.html}; do
        holds "$file" 'Not measured, for lack of records that debrief reads: cost, '
        lacks "$file" 'What hurt most'
        lacks "$file" 'What was read'
        lacks "$file" 'Needs '
    done
}

test_an_epic_that_began_later_is_not_before_it_and_an_open_one_counts_all_its_stories() {
    {
        story 1 1 completed true
        echo '{"type":"task","id":"1-2","epic":"1","status":"backlog"}'
        echo '{"type":"task","id":"1-3","epic":"1","status":"done","end_time":"2026-05-01T10:00Z"}'
        epic_of 2 0 0
    } | debrief ingest -q -
    debrief retro -q 1
    debrief retro -q 2
    lacks debrief-report/retro-1/report.md 'epic 2'
    holds debrief-report/retro-2/report.md 'against 2 of 3 in epic 1'
}

test_evidence_in_a_deleted_file_names_the_commit_that_has_it() {
    local hash
    git init -q -b main
    epic_of 1 1 0 >stories.jsonl
    commit_at 2026-01-09T00:00:00Z 'Record the stories'
    hash=$(git rev-parse --short=7 HEAD)
    debrief ingest -q stories.jsonl
    rm stories.jsonl
    commit_at 2026-01-10T00:00:00Z 'Tidy up'
    debrief retro -q
    holds debrief-report/retro-1/report.md "stories.jsonl:1 (deleted; read it at commit $hash"
}

test_waste_is_that_of_the_epics_own_dates() {
    local day
    {
        epic_of 2 0 0
        for day in 01-15 02-03; do
            echo "{\"type\":\"request\",\"id\":\"$day\",\"thread\":\"$day\",\"time\":\"2026-${day}T09:00Z\"," \
                '"model":"claude-sonnet-4-5","input_tokens":100000,"output_tokens":0}'
        done
    } | debrief ingest -q -
    debrief retro -q
    holds debrief-report/retro-2/report.md "0.30"
    lacks debrief-report/retro-2/report.md "agent transcripts"
}

test_changes_that_were_asked_for_and_made_in_one_round_hurt_too() {
    debrief ingest -q - <<'END'
{"type":"task","id":"1-1","epic":"1","status":"done"}
{"type":"review","id":"a","task":"1-1","verdict":"changes_made"}
END
    exits 0 debrief retro
    holds debrief-report/retro-1/report.md '### The review of story 1-1 requested changes'
    lacks debrief-report/retro-1/report.md 'No later approval'
}
