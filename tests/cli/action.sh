# shellcheck shell=bash
# shellcheck disable=SC2030,SC2031 # each job has a context of its own
# The GitHub Action. The steps of action.yml run as written, with folders for the cache and the
# artifacts.

# shellcheck source=tests/cli/lib/ci.sh
. "$ROOT/tests/cli/lib/ci.sh"
# shellcheck source=tests/cli/lib/github.sh
. "$ROOT/tests/cli/lib/github.sh"

RUNNER=$PLACE/runner
ARTIFACTS=$PLACE/artifacts
ARTIFACT=$ARTIFACTS/last/debrief-report
SUMMARY=$RUNNER/summary.md

# action EVENT REF [INPUT=VALUE...]
action() (
    cd "$CLONE" || exit
    export GITHUB_EVENT_NAME=$1 GITHUB_REF=$2 GITHUB_REPOSITORY=team/shop GITHUB_SHA
    GITHUB_SHA=$(git -C "$PLACE/shop" rev-parse main)
    echo >>"$PLACE/runs"
    context+=([github.run_id]=$(wc -l <"$PLACE/runs") [github.run_attempt]=1 [github.job]=agent)
    [ "$1" = schedule ] || context[github.event.repository.default_branch]=main
    mkdir -p "$ARTIFACTS"
    ln -sfn "${context[github.run_id]}" "$ARTIFACTS/last"
    run_action "${@:3}"
)

# keep_last_run REPOSITORY EVENT [COMMIT]: where that run's code came from.
keep_last_run() {
    local run=github.event.workflow_run
    context+=(["$run.id"]=$(wc -l <"$PLACE/runs") ["$run.head_repository.full_name"]=$1 ["$run.event"]=$2
        ["$run.head_sha"]=${3:-f00d} ["$run.head_branch"]=main ["$run.run_started_at"]=2026-03-03T00:00:00Z)
    check_out
    action workflow_run refs/heads/main mode=keep
}

# stored FILTER: applies a jq filter to each event in the store.
stored() {
    git archive refs/debrief/ci | tar -xO | gzip -dc | jq -r "$1" | sort -u | paste -sd ' '
}

on_main() {
    action push refs/heads/main fail-on=error new-only=true "$@"
}

on_pull_request() {
    action pull_request refs/pull/7/merge fail-on=error new-only=true
}

kept_stories() {
    stories_in "$(newest_cache debrief:debrief:)/debrief.db"
}

test_facts_add_up_over_the_runs_of_the_default_branch() {
    new_project
    with_story 1-1 true
    exits 0 on_main
    holds "$OUT" '::warning title=debrief::No database was restored: this is the first run'
    same '?? .claude/' "$(git -C "$CLONE" status --porcelain)"
    with_story 1-2 true
    exits 0 action schedule refs/heads/main
    lacks "$OUT" '::warning title=debrief::'
    same debrief.db "$(ls "$(newest_cache debrief:debrief:)")"
    same '1-1 1-2' "$(kept_stories)"
}

test_a_failed_gate_still_publishes_and_fails_once() {
    new_project
    with_story 1-1 false
    exits 1 on_main
    holds "$ARTIFACT/index.html" 1-1
    holds "$SUMMARY" '(https://example.com/artifact)'
    same 1 "$(grep -cxF "$(head -n 1 "$ARTIFACT/summary.md")" "$SUMMARY")"
    same 1 "$(grep -c '^::error file=.claude/stories.jsonl' "$OUT")"
    check_out
    exits 0 on_main
    check_out
    exits 1 on_main new-only=false
}

test_a_pull_request_is_held_against_the_baseline_and_leaves_it() {
    new_project
    with_story 1-1 false
    exits 1 on_main
    check_out
    exits 0 on_pull_request
    with_story 1-2 false
    exits 1 on_pull_request
    with_story 1-2 false
    exits 1 on_pull_request
    same 1-1 "$(kept_stories)"
}

test_only_the_default_branch_at_its_own_commit_is_kept() {
    local run
    new_project
    for run in 'pull_request_target refs/heads/main' 'issue_comment refs/heads/main' \
        'workflow_run refs/heads/main' 'push refs/heads/feature' 'push refs/tags/main'; do
        with_story 1-1 true
        exits 0 action "${run% *}" "${run#* }" format=json
    done
    with_story 1-1 true
    git -C "$CLONE" checkout -q HEAD~
    exits 0 action workflow_dispatch refs/heads/main format=json
    holds "$OUT" 'The database is not kept'
    same '' "$(cache_state)"
}

test_a_lost_or_damaged_database_is_told() {
    new_project
    with_story 1-1 false
    exits 1 on_main
    damage "$(newest_cache debrief:debrief:)/debrief.db"
    with_story 1-2 false
    exits 1 on_main
    holds "$SUMMARY" 'The restored database is damaged'
    same 1-2 "$(kept_stories)"
    rm -r "${CACHE:?}"/*
    with_story 1-2 false
    exits 1 on_pull_request
    holds "$SUMMARY" 'the cache was lost'
    holds "$SUMMARY" 'every open finding counts as new'
}

test_a_wrong_input_or_a_newer_database_costs_no_facts() {
    new_project
    with_story 1-1 true
    exits 0 on_main
    check_out
    exits 2 on_main fail-on=always
    exits 2 on_main name=a/b
    sqlite3 "$(newest_cache debrief:debrief:)/debrief.db" 'PRAGMA user_version = 999'
    check_out
    exits 3 on_main
    holds "$ERR" 'a newer debrief wrote it'
    same 1-1 "$(sqlite3 "$(newest_cache debrief:debrief:)/debrief.db" 'SELECT id FROM task')"
}

test_the_store_outlasts_the_cache_and_starts_with_what_the_cache_held() {
    new_project
    with_story 1-1 true
    exits 0 on_main format=json
    with_story 1-2 true
    exits 0 on_main format=json
    same refs/heads/main "$(git for-each-ref --format='%(refname)')"
    exits 0 keep_last_run team/shop push
    rm -r "${CACHE:?}"/*
    with_story 1-3 true
    exits 0 on_main format=json
    holds "$SUMMARY" 'taken from the store'
    same '1-1 1-2 1-3' "$(kept_stories)"
    same 1-3 "$(gzip -dc "$ARTIFACTS"/last/debrief-facts-*/* | jq -r 'select(.type == "task").id')"
    check_out
    exits 0 on_main format=json name=brief
    same '' "$(stories_in "$(newest_cache debrief:brief:)/debrief.db")"
}

test_a_comment_keeps_its_agent_run_and_nothing_of_the_checkout() {
    new_project
    with_story 1-1 false
    jq -n '[{"type": "result", "subtype": "success", "session_id": "s1", "num_turns": 12}]' >"$RUNNER/run.json"
    exits 0 action issue_comment refs/heads/main paths=../run.json turn-limit=40 format=json
    exits 0 keep_last_run team/shop issue_comment
    same 40 "$(stored 'select(.type == "run").turn_limit')"
    same '' "$(stored 'select(.type == "task").id')"
}

# A run whose facts are a story, a full run, and a targeted run that claims to replace another.
run_with_claims() {
    with_story 1-1 true
    jq -nc '{type: "test_run", time: "2030-01-01", commit: "abc", tests: [{id: "t", status: "passed"}]} +
        ({id: "all", scope: "full"}, {id: "few", scope: "targeted", replaces: ["old"], project: "other"})' \
        >>"$CLONE/.claude/stories.jsonl"
    exits 0 action pull_request refs/pull/7/merge paths=.claude/stories.jsonl format=json
}

test_a_fork_adds_only_its_own_targeted_runs() {
    new_project
    run_with_claims
    exits 0 keep_last_run guest/shop pull_request "$(git rev-parse main~)"
    same '' "$(git for-each-ref refs/debrief)"
    run_with_claims
    exits 0 keep_last_run guest/shop pull_request
    run_with_claims
    exits 0 keep_last_run team/shop pull_request_review
    same 'test_run,shop,fork:,targeted,f00d,2026-03-03,,t' "$(stored 'select(.type != "commit") |
        [.type, .project, .id[:5], .scope, .commit, .time[:10], .replaces, .tests[0].id] | join(",")')"
    same 'guest/shop:main team/shop:main' "$(stored '.branch // empty')"
    same '' "$(cache_state)"
}

test_a_checkout_of_another_user_is_kept() {
    new_project
    with_story 1-1 true
    GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exits 128 git -C "$CLONE" status
    git config --global safe.directory "$PLACE/shop"
    git config --global --add safe.directory "$PLACE/shop/.git"
    GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exits 0 on_main format=json
    lacks "$OUT" 'no git checkout'
    same 1-1 "$(kept_stories)"
}

test_a_shallow_clone_is_completed_or_told() {
    new_project
    check_out --depth 1
    exits 0 on_pull_request
    same 2 "$(git -C "$CLONE" rev-list --count HEAD)"
    check_out --depth 1
    git -C "$CLONE" remote set-url origin "$PLACE/gone"
    exits 0 on_pull_request
    holds "$SUMMARY" 'This clone is shallow'
}

test_paths_are_lines_and_patterns_beside_the_usual_places() {
    # shellcheck disable=SC2016 # a file's name
    local odd='-a $(b); "c".jsonl'
    new_project
    with_story 1-1 true
    story 1-2 true >"$CLONE/$odd"
    jq -n '[{"type": "result", "subtype": "success", "session_id": "s1", "num_turns": 12,
             "duration_ms": 900, "total_cost_usd": 0.5}]' >"$CLONE/../claude-execution-output.json"
    exits 0 on_main paths="$odd"$'\n\n../claude-*.json\n' turn-limit=40
    same '1-1 1-2' "$(kept_stories)"
    same 40 "$(DEBRIEF_DB=$(newest_cache debrief:debrief:)/debrief.db rows 'SELECT turn_limit FROM run')"
    with_story 1-3 true
    exits 3 on_main paths=absent.json
    holds "$ARTIFACT/index.html" '</html>'
    same '1-1 1-2 1-3' "$(kept_stories)"
}

# The checkout here has a Makefile that only copies the program, which takes less time.
path_without_debrief() {
    local folder
    while read -r -d : folder; do
        [ -e "$folder/debrief" ] || echo "$folder"
    done <<<"$PATH:" | paste -sd :
}

test_a_published_binary_is_used_only_with_its_checksum() {
    new_project
    with_story 1-1 true
    PATH=$(path_without_debrief)
    export INSTALL_DEPS=0 DEBRIEF_BINARY_URL=file://$BUILD/debrief DEBRIEF_BINARY_SHA256=0
    exits 2 on_main
    holds "$ERR" 'is not the checksum'
    DEBRIEF_BINARY_SHA256=$(sha256sum <"$BUILD/debrief" | cut -d ' ' -f 1)
    exits 0 on_main
    lacks "$OUT" 'building it'
    same 1-1 "$(PATH=$BUILD:$PATH kept_stories)"
}

test_debrief_is_built_if_it_is_not_installed() {
    new_project
    with_story 1-1 true
    mkdir -p ../action/packaging
    cp -R "$ROOT/scripts" ../action/
    cp -R "$ROOT/packaging/ci" ../action/packaging/
    # shellcheck disable=SC2016 # for make to expand
    printf 'all:\n\tmkdir -p $(BUILD) && cp %s $(BUILD)\n' "$BUILD/debrief" >../action/Makefile
    PATH=$(path_without_debrief) INSTALL_DEPS=0 ACTION_PATH=$PLACE/action exits 0 on_main
    holds "$OUT" 'building it'
    same 1-1 "$(kept_stories)"
}

test_no_expression_is_put_into_a_script() {
    yq -r '.runs.steps[].run // empty' "$ROOT/action.yml" >"$OUT"
    holds "$OUT" action.sh
    # shellcheck disable=SC2016 # GitHub's syntax
    lacks "$OUT" '${{'
}

# actionlint reads only workflows, so it gets the action's steps as one, and the example with this
# action in place of the placeholder.
test_actionlint_accepts_the_action_and_the_example() {
    command -v actionlint >/dev/null || {
        echo '# actionlint is not installed, so the action was not linted'
        return
    }
    git init -q
    mkdir -p .github/workflows
    cp "$ROOT/action.yml" .
    cp "$ROOT"/packaging/ci/github-*.yml .github/workflows/
    sed -i 's|OWNER/debrief@main|./|' .github/workflows/*
    yq -y '{on: {workflow_call: {inputs: .inputs | map_values({type: "string"})}},
            jobs: {action: {"runs-on": "ubuntu-latest", outputs: .outputs | map_values(.value),
                            steps: .runs.steps}}}' action.yml >.github/workflows/steps.yml
    exits 0 actionlint
    sed -i 's/fail-on:/fail-at:/' .github/workflows/github-workflow.yml
    exits 1 actionlint
}
