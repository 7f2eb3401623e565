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
    exits 0 debrief analyze --fail-on warning
    run again "{commit: \"c1\", $A}" passed failed passed passed
    same confirmed "$(misses '.[].confidence')"
    exits 1 debrief analyze --fail-on warning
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

test_misses_are_grouped_by_the_change_with_the_worst_first() {
    rule
    run one '{changed_files: ["src/d/x.py"]}' failed passed passed passed
    run two "{$A}" passed failed failed passed
    same '["src/a/x.py","src/d/x.py"]' "$(score '.misses | map(.changed_file)')"
    same '^tests/(b/test_it\.py|c/test_it\.py)$' "$(score '.misses[0].run')"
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

# edit MODULE: commits a change to the module's source.
edit() {
    mkdir -p "src/$1"
    echo line >>"src/$1/x.py"
    [ -d .git ] || git init -q -b main
    git add src
    git -c user.name=test -c user.email=test@example.com commit -q -m "change $1"
}

merge() {
    git -c user.name=test -c user.email=test@example.com merge -q --no-ff -m merge "$1"
}

# here: the fields of a run of HEAD, on its branch.
here() {
    echo "{commit: \"$(git rev-parse HEAD)\", branch: \"$(git branch --show-current)\"}"
}

# pytest_report TIME CASE...: a case is a test's name, with "!" after it if it failed.
pytest_report() {
    local name
    echo "<testsuites name=\"pytest tests\"><testsuite name=\"pytest\" timestamp=\"$1\">"
    for name in "${@:2}"; do
        echo "<testcase classname=\"tests.test_${name%!}\" name=\"test_it\" time=\"30.0\">"
        [[ $name != *! ]] || echo '<failure message="assert 1 == 2">AssertionError</failure>'
        echo '</testcase>'
    done
    echo '</testsuite></testsuites>'
}

test_a_planted_miss_goes_from_junit_files_to_the_report() {
    mkdir tests
    touch tests/test_{cart,invoice}.py
    commit_at 2026-03-01T00:00:00Z start
    edit cart
    pytest_report 2026-03-01T10:00:00+00:00 cart >quick.xml
    pytest_report 2026-03-01T11:00:00+00:00 cart 'invoice!' >all.xml
    debrief ingest -q quick.xml --scope targeted --commit HEAD
    debrief ingest -q all.xml --scope full --commit HEAD
    debrief report -q
    holds debrief-report/report.md 'invoice::test'
    holds debrief-report/report.md 'which failed after a change to x.py'
    holds debrief-report/report.md "run: '^tests/test_invoice\\.py\$'"
    holds debrief-report/report.md 'They saved 30 s (50%)'
}

test_a_failure_that_is_merged_counts_once() {
    rule
    edit a
    run start "$(here)" passed passed passed passed
    git switch -qc work
    edit a
    run request "$(here)" passed failed passed passed
    git switch -q main
    edit c
    run nightly "$(here)" passed passed passed passed
    merge work
    run merged "$(here)" passed failed passed passed
    same '[1,1]' "$(score '.replay | [.failures, .already_failing]')"
    same 'confirmed 1' "$(misses '.[] | "\(.confidence) \(.data.escapes)"')"
}

test_a_failure_that_was_fixed_before_the_merge_is_new_after_it() {
    rule
    edit a
    run start "$(here)" passed passed passed passed
    git switch -qc work
    edit a
    run broken "$(here)" passed failed passed passed
    edit a
    run fixed "$(here)" passed passed passed passed
    git switch -q main
    edit c
    merge work
    run merged "$(here)" passed failed passed passed
    same '[2,0]' "$(score '.replay | [.failures, .already_failing]')"
}

test_a_branch_is_not_blamed_for_what_fails_on_main() {
    local fork
    edit a
    run start "$(here)" passed passed passed passed
    edit b
    fork=$(here)
    git switch -qc work
    edit a
    run quick "$(here) + {scope: \"targeted\"}" passed
    run request "$(here)" passed failed passed passed
    run late "$fork" passed failed passed passed
    same '[0,1]' "$(score '.recorded | [.failures, .already_failing]')"
}

test_runs_without_a_branch_follow_the_history_in_git() {
    rule
    edit a
    git switch -qc one
    edit b
    run one "$(here) + {branch: null}" passed passed passed passed
    git switch -qc two main
    edit c
    run two "$(here) + {branch: null}" passed failed passed passed
    same '["src/c/x.py"]' "$(misses '.[0].data.failures[0].changed_files')"
}

test_a_targeted_run_from_before_the_fork_hides_no_miss() {
    edit a
    edit b
    run old "$(here) + {scope: \"targeted\", branch: null}" - passed
    run start "$(here)" passed passed passed passed
    git switch -qc work
    edit a
    run quick "$(here) + {scope: \"targeted\", branch: null}" passed
    run request "$(here)" passed failed passed passed
    same b "$(misses '.[].subject')"
}

test_a_rerun_saves_no_more_time() {
    run quick "{scope: \"targeted\", commit: \"c1\", $A}" passed
    run all "{commit: \"c1\", $A}" passed failed passed passed
    run again "{commit: \"c1\", $A}" passed failed passed passed
    same '[1,1,180000]' "$(score '.recorded | [.runs, .failures, .saved_ms]')"
    same confirmed "$(misses '.[].confidence')"
}

test_a_short_hash_is_the_same_commit() {
    run all "{commit: \"9fceb02d0ae598e95dc970b74767f19372d61af8\", $A}" passed failed failed
    run quick '{scope: "targeted", commit: "9fceb02"}' passed - passed
    same b "$(misses '.[].subject')"
}

test_only_a_targeted_run_that_lists_its_tests_can_leave_one_out() {
    run silent '{scope: "targeted", commit: "c1", tests: null}'
    run one '{commit: "c1"}' failed passed passed passed
    run planned '{scope: "targeted", commit: "c2", tests: [{id: "b"}]}'
    run two '{commit: "c2"}' passed failed passed passed
    run empty '{scope: "targeted", commit: "c3"}'
    run three '{commit: "c3"}' passed passed failed passed
    same '[2,1]' "$(score '.recorded | [.failures, .caught_failures]')"
    same c "$(misses '.[].subject')"
}

test_a_targeted_run_that_failed_let_nothing_through() {
    run quick '{scope: "targeted", commit: "c1"}' failed
    run all '{commit: "c1"}' - failed passed passed
    same 'info 0' "$(misses '.[] | "\(.severity) \(.data.escapes)"')"
}

as_tester() {
    git -c user.name=test -c user.email=test@example.com "$@"
}

# tested SCOPE CASE...: imports a report of HEAD, an hour after the one before.
tested() {
    echo >>hours
    pytest_report "2026-03-01T$(printf %02d "$(wc -l <hours)"):00:00+00:00" "${@:2}" >run.xml
    debrief ingest -q run.xml --scope "$1" --commit HEAD
}

green_main() {
    edit start
    edit start
    tested full a b c
}

# request NUMBER MODULE CASE...: two commits, tested on a trial merge as GitHub makes it.
request() {
    git switch -qc "work$1" main
    edit "$2"
    edit "$2"
    git switch -q --detach main
    merge "work$1"
    GITHUB_ACTIONS=true GITHUB_SHA=$(git rev-parse HEAD) GITHUB_HEAD_REF=work$1 \
        GITHUB_REF_NAME=$1/merge tested targeted "${@:3}"
    git switch -q main
}

# accept NUMBER HOW: then the clone forgets the branch and the trial merge.
accept() {
    case $2 in
    merge) merge "work$1" ;;
    squash) as_tester merge -q --squash "work$1" >/dev/null && as_tester commit -qm squashed ;;
    rebase) as_tester cherry-pick -x "main..work$1" >/dev/null ;;
    esac
    git branch -qD "work$1"
    git reflog expire --expire=now --all
    git gc -q --prune=now
}

suspects() {
    findings '[.[] | select(.rule == "test-selection-miss") | .severity, .data.failures[].suspects[].pull_request]'
}

test_a_miss_is_found_across_merge_squash_and_rebase() {
    local how
    for how in merge squash rebase; do
        mkdir "$how"
        (
            cd "$how" || exit
            green_main
            request 1 a a
            edit c
            tested full a b c
            accept 1 "$how"
            tested full a 'b!' c
            same '["error",1]' "$(suspects)"
        )
    done
}

test_the_suspects_are_the_merges_that_left_the_test_out() {
    rule
    green_main
    request 1 a a
    request 2 b b
    request 3 c c
    request 4 d a
    accept 1 rebase
    accept 2 merge
    accept 3 squash
    tested full a 'b!' c
    same '["error",3,1]' "$(suspects)"
    same '["open"]' "$(findings 'map(select(.rule == "test-selection-miss").status)')"
}

test_a_request_is_not_blamed_for_a_push_beside_it() {
    green_main
    request 1 a a
    accept 1 squash
    edit c
    tested full a 'b!' c
    same '[]' "$(suspects)"
    debrief report -q
    holds debrief-report/report.md 'some code went in with no recorded run'
}

test_a_request_that_selected_nothing_left_everything_out() {
    green_main
    request 1 a
    accept 1 squash
    tested full a 'b!' c
    same '["error",1]' "$(suspects)"
}

test_a_request_that_was_merged_red_missed_nothing() {
    green_main
    request 1 a a
    request 2 b 'b!'
    accept 1 squash
    accept 2 squash
    tested full a 'b!' c
    same '[]' "$(suspects)"
}

test_a_commit_that_git_never_had_is_paired_by_its_number() {
    edit a
    run start "$(here)" passed passed
    run quick '{scope: "targeted", commit: "feedbee", branch: "main", pull_request: 7}' passed
    edit a
    as_tester commit -q --amend -m 'Round up (#7)'
    run all "$(here)" passed failed
    debrief ingest -q events.jsonl
    same '["error",7]' "$(suspects)"
}

test_a_file_that_stops_loading_is_missed_only_if_it_did_not_run() {
    local broken='tests: [{id: "load", file: "tests/b/test_it.py", status: "error"}]'
    edit a
    run start "$(here)" passed passed
    git switch -qc one
    edit a
    run one "$(here) + {scope: \"targeted\", pull_request: 1}" passed
    git switch -qc two main
    edit b
    run two "$(here) + {scope: \"targeted\", pull_request: 2}" - passed
    git switch -q main
    merge one
    merge two
    run all "$(here) + {$broken}"
    debrief ingest -q events.jsonl
    same '["error",1]' "$(suspects)"
}

test_shards_are_one_run() {
    run quick '{scope: "targeted", commit: "c1"}' failed
    run one '{commit: "c1"}' failed passed
    run two '{commit: "c1"}' - - failed passed
    same '[1,1,1,180000]' "$(score '.recorded | [.runs, .failing_runs, .caught_runs, .saved_ms]')"
}

# job FILE CASE...: a full run of one commit, after a targeted run of the test a.
job() {
    [ -e quick.xml ] || {
        pytest_report 2026-03-01T00:00:00+00:00 a >quick.xml
        debrief ingest -q quick.xml --scope targeted --commit c1
    }
    echo >>hours
    mkdir -p "$(dirname "$1")"
    pytest_report "2026-03-01T$(printf %02d "$(wc -l <hours)"):00:00+00:00" "${@:2}" >"$1"
    debrief ingest -q "$1" --scope full --commit c1
}

runs_failures_and_flakes() {
    debrief analyze test-selection --json | jq -c '.metrics["test-selection"].recorded | [.runs, .failures, .flaky]'
}

test_a_pass_in_another_job_shows_no_flake() {
    job junit-chromium.xml a b
    job junit-firefox.xml a 'b!'
    job junit-webkit.xml a b
    same '[1,1,0]' "$(runs_failures_and_flakes)"
    same junit-firefox.xml "$(findings '.[0].evidence[0].file')"
    job junit-chromium.xml a b
    same '[1,1,0]' "$(runs_failures_and_flakes)"
    job retry/junit-firefox-2.xml a b
    same '[1,0,1]' "$(runs_failures_and_flakes)"
}

test_each_job_may_have_shards() {
    job py3.11/shard-1.xml a
    job py3.12/shard-1.xml a
    job py3.11/shard-2.xml b
    job py3.12/shard-2.xml 'b!'
    same '[1,1,0]' "$(runs_failures_and_flakes)"
}

test_reports_that_name_no_job_are_of_one() {
    job first.xml a 'b!'
    job second.xml a b
    same '[1,0,1]' "$(runs_failures_and_flakes)"
}

test_a_changed_path_may_hold_a_line_break() {
    rule
    run one '{changed_files: ["src/a/x\ny.py "]}' passed failed
    same '["src/a/x\ny.py "]' "$(misses '.[0].data.failures[0].changed_files')"
}
