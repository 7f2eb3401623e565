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

test_a_skipped_story_is_not_a_failed_first_try() {
    local report=debrief-report/retro-9/report.md
    write_epics
    debrief retro -q
    holds "$report" "1 story went through at the first try, and 2 did not. 1 story was skipped."
    holds "$report" "9-1 needed no second try"
    holds "$report" "9-2 took 2 test attempts"
    holds "$report" "out of scope"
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
