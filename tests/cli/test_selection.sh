# shellcheck shell=bash
# The test-selection analyzer, on invented runs of four tests.

# run ID FIELDS STATUS...: the statuses are those of a, b, c and d; "-" leaves a test out.
run() {
    local hour
    touch events.jsonl
    hour=$(wc -l <events.jsonl)
    jq -nc --arg id "$1" --argjson hour "$hour" "{type: \"test_run\", \$id, scope: \"full\",
        time: (1772323200 + \$hour * 3600 | todate), tests: [\$ARGS.positional | to_entries[] |
        select(.value != \"-\") | [\"a\", \"b\", \"c\", \"d\"][.key] as \$name |
        {id: \$name, file: \"tests/\(\$name)/test_it.py\", status: .value, duration_ms: 60000}]} + $2" \
        --args "${@:3}" >>events.jsonl
}

rule() {
    printf '%s\n' 'test_selection:' "  modules: [{match: '^(src|tests)/([^/]+)/', module: '\\2'}]" "$@" >debrief.yml
}

score() {
    debrief ingest -q events.jsonl
    debrief analyze test-selection --json | jq -cr ".metrics[\"test-selection\"] | $1"
}

misses() {
    debrief ingest -q events.jsonl
    findings "map(select(.rule == \"test-selection-miss\")) | $1"
}

A='changed_files: ["src/a/x.py"]'

test_a_recorded_miss_needs_no_rule() {
    run quick "{scope: \"targeted\", commit: \"c1\", $A}" passed
    run all "{commit: \"c1\", $A}" passed failed passed passed
    same '[1,0,0.25,180000]' "$(score '.recorded | [.failing_runs, .caught_runs, .selection_rate, .saved_ms]')"
    same '["b","warning","suspected","open"]' "$(misses '.[] | [.subject, .severity, .confidence, .status]')"
    debrief report -q
    holds debrief-report/report.md 'They saved 3 min (75%)'
}

test_the_proposed_addition_closes_the_miss() {
    rule
    run one "{$A}" passed failed passed passed
    same '["replay",0.25]' "$(misses '.[].data | [.basis, .added_selection_rate]')"
    misses '.[0].snippet' | sed 's/^/    /' >addition
    rule '  also:' "$(cat addition)"
    same '[]' "$(misses .)"
    same '[1,0.5]' "$(score '.replay | [.caught_runs, .selection_rate]')"
}

test_a_miss_that_is_recorded_and_replayed_is_one_finding() {
    rule
    run quick "{scope: \"targeted\", commit: \"c1\", $A}" passed
    run all "{commit: \"c1\", $A}" passed failed passed passed
    same recorded "$(misses '.[].data.basis')"
    rule "  full_on: ['^src/a/']"
    same resolved "$(misses '.[].status')"
}

test_targeted_runs_of_another_change_miss_nothing() {
    run quick "{scope: \"targeted\", branch: \"main\", commit: \"c1\", $A}" passed
    run other '{scope: "targeted", branch: "side", commit: "c2"}' - - passed
    run all '{branch: "main", commit: "c3", changed_files: ["src/a/x.py", "src/b/y.py"]}' passed failed
    same 0 "$(score .recorded.runs)"
}

test_the_targeted_runs_of_a_branch_add_up() {
    run first '{scope: "targeted", branch: "work", commit: "c1"}' passed
    run second '{scope: "targeted", branch: "work", commit: "c2"}' - passed
    run all '{branch: "work", commit: "c3"}' failed passed failed passed
    same '[2,1,1]' "$(score '.recorded | [.failures, .caught_failures, .caught_runs]')"
    same 'c info' "$(misses '.[] | "\(.subject) \(.severity)"')"
}

test_failures_that_no_selection_could_catch_are_set_aside() {
    rule '  flaky: [d]'
    run one "{commit: \"c1\", $A}" passed failed flaky failed
    run two "{commit: \"c2\", $A}" passed skipped passed passed
    run three "{commit: \"c3\", $A}" passed failed passed passed
    run four '{commit: "c4", changed_files: []}' passed passed failed passed
    run five "{commit: \"c5\", $A}" failed passed passed passed
    run again "{commit: \"c5\", $A}" passed passed passed passed
    same '[1,3,1,1]' "$(score '.replay | [.failures, .flaky, .already_failing, .no_change]')"
    same 'b confirmed' "$(misses '.[] | "\(.subject) \(.confidence)"')"
}

test_also_may_use_what_when_captured() {
    rule "  also: [{when: '^schemas/(.*)\\.sql\$', run: '^tests/\\1/'}]"
    run one '{changed_files: ["schemas/b.sql"]}' passed failed passed passed
    run two '{changed_files: ["schemas/..sql"]}' passed passed passed passed
    same '[1,0.125]' "$(score '.replay | [.caught_runs, .selection_rate]')"
}

test_too_many_modules_run_everything() {
    rule '  max_modules: 1'
    run one '{changed_files: ["src/a/x.py", "src/b/x.py"]}' passed passed failed passed
    same '[1,1]' "$(score '.replay | [.caught_runs, .selection_rate]')"
}

test_changed_files_come_from_git_since_the_last_full_run() {
    local good
    rule
    mkdir -p src/a src/c
    echo 1 | tee src/a/x.py >src/c/x.py
    commit_at 2026-03-01T00:00:00Z start
    good=$(git rev-parse HEAD)
    echo 2 >src/a/x.py
    commit_at 2026-03-01T01:00:00Z one
    echo 2 >src/c/x.py
    commit_at 2026-03-01T02:00:00Z two
    run one "{commit: \"$good\"}" passed passed passed passed
        run other_module "{commit: \"$(git rev-parse HEAD)\", tests: [{id: \"e\", status: \"passed\"}]}"
    run two "{commit: \"$(git rev-parse HEAD)\"}" passed failed passed passed

    same '["src/a/x.py","src/c/x.py"]' "$(misses '.[0].data.failures[0].changed_files')"
    misses '.[0].summary' >summary
    holds summary "${good:0:7}..$(git rev-parse --short=7 HEAD)"
}

test_what_is_not_known_is_not_a_miss() {
    rule
    run one '{}' passed failed passed passed
    run two "{scope: null, $A}" passed passed failed passed
    run three "{$A, tests: [{id: \"loose\", status: \"failed\"}]}"
    same '[0,1,null]' "$(score '.replay | [.failures, .unmapped, .change_recall]')"
    debrief report -q
    holds debrief-report/report.md 'The scope of 1 run is not recorded'
    holds debrief-report/report.md 'nothing to measure'
}

test_the_recommendation_learns_what_fails_together() {
    local i
    for i in $(seq 15); do
        run "red$i" '{changed_files: ["lib/money.py"]}' passed passed passed failed
        run "green$i" '{changed_files: ["lib/other.py"]}' passed passed passed passed
    done
    same '[6,6,0.25]' "$(score '.recommended | [.failing_runs, .caught_runs, .selection_rate]')"
    debrief report -q
    holds debrief-report/index.html 'A random pick'
}

test_a_bad_rule_names_its_line() {
    rule "  full_on: ['(']"
    exits 2 debrief analyze
    holds "$ERR" 'line 3'
    rule '  budget: 25'
    exits 2 debrief analyze
}
