# shellcheck shell=bash
# The GitHub Action. The steps of action.yml run as written, with folders for the cache and the
# artifacts.

# shellcheck source=tests/cli/lib/ci.sh
. "$ROOT/tests/cli/lib/ci.sh"

ARTIFACT=$PLACE/runner/artifacts/debrief-report
SUMMARY=$PLACE/runner/summary.md
declare -A context

# Puts the context's values in place of each expression.
expand() {
    local text=$1 pattern='\$\{\{ ([a-z._-]+) \}\}'
    while [[ $text =~ $pattern ]]; do
        text=${text/"${BASH_REMATCH[0]}"/"${context[${BASH_REMATCH[1]}]:-}"}
    done
    printf '%s' "$text"
}

field() {
    expand "$(jq -r "$1 // empty" <<<"$step")"
}

# entries FILTER: "key=value" for each member of an object, ended by a zero byte.
entries() {
    jq -j "$1"' | to_entries[] | "\(.key)=\(.value)\u0000"'
}

newest_cache() {
    find "$CACHE" -mindepth 1 -maxdepth 1 -name "$1*" | sort -V | tail -n 1
}

run_script() {
    local entry variables=()
    while IFS= read -r -d '' entry; do
        variables+=("$(expand "$entry")")
    done < <(entries .env <<<"$step")
    env "${variables[@]}" bash -e -o pipefail -c "$(field .run)"
}

run_step() {
    local found
    case $(field .uses) in
    actions/cache/restore@*)
        found=$(newest_cache "$(field '.with["restore-keys"]')")
        [ -z "$found" ] || { mkdir -p "$(field .with.path)" && cp -R "$found/." "$(field .with.path)"; }
        ;;
    actions/cache/save@*) cp -R "$(field .with.path)" "$CACHE/$(field .with.key)" ;;
    actions/upload-artifact@*)
        cp -R "$(field .with.path)" "../artifacts/$(field .with.name)"
        echo artifact-url=https://example.com/artifact >"$GITHUB_OUTPUT"
        ;;
    *) run_script ;;
    esac
}

# action EVENT REF [INPUT=VALUE...]
action() (
    local entry step condition
    cd "$CLONE" || exit
    mkdir -p ../artifacts ../temp
    export GITHUB_EVENT_NAME=$1 GITHUB_REF=$2 GITHUB_ACTION_PATH=${ACTION_PATH:-$ROOT} \
        GITHUB_OUTPUT=$PLACE/runner/output GITHUB_PATH=$PLACE/runner/path GITHUB_SHA \
        GITHUB_STEP_SUMMARY=$SUMMARY RUNNER_TEMP=$PLACE/runner/temp
    GITHUB_SHA=$(git -C "$PLACE/shop" rev-parse main)
    [ -e "$PLACE/action.json" ] || yq . "$ROOT/action.yml" >"$PLACE/action.json"
    echo >>"$PLACE/runs"
    context=([github.run_id]=$(wc -l <"$PLACE/runs") [github.run_attempt]=1 [github.job]=agent)
    [ "$1" = schedule ] || context[github.event.repository.default_branch]=main
    while IFS= read -r -d '' entry; do
        context[inputs.${entry%%=*}]=${entry#*=}
    done < <(entries '.inputs | map_values(.default)' <"$PLACE/action.json" && printf '%s\0' "${@:3}")
    while read -r step; do
        condition=$(field .if)
        [[ -z $condition || -n ${context[${condition% != \'\'}]:-} ]] || continue
        : >"$GITHUB_OUTPUT"
        PATH=$PATH:$(cat "$GITHUB_PATH" 2>/dev/null) run_step </dev/null || exit
        while read -r entry; do
            context[steps.$(field .id).outputs.${entry%%=*}]=${entry#*=}
        done <"$GITHUB_OUTPUT"
    done < <(jq -c '.runs.steps[]' "$PLACE/action.json")
)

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
test_debrief_is_built_if_it_is_not_installed() {
    local folder without_debrief=''
    new_project
    with_story 1-1 true
    mkdir -p ../action/packaging
    cp -R "$ROOT/scripts" ../action/
    cp -R "$ROOT/packaging/ci" ../action/packaging/
    # shellcheck disable=SC2016 # for make to expand
    printf 'all:\n\tmkdir -p $(BUILD) && cp %s $(BUILD)\n' "$BUILD/debrief" >../action/Makefile
    while read -r -d : folder; do
        [ -e "$folder/debrief" ] || without_debrief+=${without_debrief:+:}$folder
    done <<<"$PATH:"
    PATH=$without_debrief INSTALL_DEPS=0 ACTION_PATH=$PLACE/action exits 0 on_main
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
    sed 's|OWNER/debrief@main|./|' "$ROOT/packaging/ci/github-workflow.yml" >.github/workflows/example.yml
    yq -y '{on: {workflow_call: {inputs: .inputs | map_values({type: "string"})}},
            jobs: {action: {"runs-on": "ubuntu-latest", outputs: .outputs | map_values(.value),
                            steps: .runs.steps}}}' action.yml >.github/workflows/steps.yml
    exits 0 actionlint
    sed -i 's/fail-on:/fail-at:/' .github/workflows/example.yml
    exits 1 actionlint
}
