#!/usr/bin/env bash
# Usage: action.sh prepare|run|keep|finish
# The steps of action.yml, which passes its inputs in the environment.
set -euo pipefail

# shellcheck source=packaging/ci/common.sh
. "$(dirname "$0")/common.sh"

NAME_PATTERN='^[[:alnum:]][[:alnum:]._-]*$'
FORK_BYTES=$((64 * 1024 * 1024))

warn() {
    echo "::warning title=debrief::$*"
    printf '> [!WARNING]\n> %s\n\n' "$*" >>"$GITHUB_STEP_SUMMARY"
}

stop() {
    echo "::error title=debrief::${*:2}"
    exit "$1"
}

output() {
    echo "$1=$2" >>"$GITHUB_OUTPUT"
}

# The ref alone does not tell: pull_request_target, issue_comment and workflow_run have the default
# branch's ref and cache, whatever they check out. A schedule runs there, but may not name it.
is_default_branch() {
    case $GITHUB_EVENT_NAME in
    push | workflow_dispatch) [ "$GITHUB_REF" = "refs/heads/$DEFAULT_BRANCH" ] ;;
    schedule) true ;;
    *) false ;;
    esac
}

may_keep() {
    is_default_branch || return
    [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ] && return
    echo "::warning title=debrief::The database is not kept, because the checkout is no longer" \
        "at the commit that started this run."
    return 1
}

prepare() {
    [[ $INPUT_NAME =~ $NAME_PATTERN ]] ||
        stop 2 "The name must be letters, digits, dots, dashes and underscores."
    [[ $INPUT_MODE =~ ^(report|setup)$ ]] || stop 2 "The mode must be report, setup or keep."
    WORK=$(mktemp -d "$RUNNER_TEMP/debrief-XXXXXX")
    trust_checkout
    hide_from_git
    get_debrief
    [ ! -d "$WORK/bin" ] || echo "$WORK/bin" >>"$GITHUB_PATH"
    fetch_history
    take_database
    take_store "$(git remote 2>/dev/null | grep -x origin)" "$INPUT_NAME"
    if [ "$INPUT_MODE" = setup ]; then
        echo "DEBRIEF_DB=$WORK/debrief.db" >>"$GITHUB_ENV"
    else
        tell_what_is_lost
    fi
    output work "$WORK"
    output database "$database"
}

# It succeeds whatever debrief found, so that the database and the report are saved first.
run() {
    local learnt=$WORK/paths.db news=$WORK/$INPUT_NAME.jsonl.gz
    [ -z "$INPUT_SCOPE" ] || export DEBRIEF_SCOPE=$INPUT_SCOPE
    diagnose "$INPUT_PATHS" "$INPUT_TURN_LIMIT" --out "$WORK/report" --format "$INPUT_FORMAT" \
        ${INPUT_FAIL_ON:+--fail-on "$INPUT_FAIL_ON"} ${INPUT_NEW_ONLY:+--new-only="$INPUT_NEW_ONLY"}
    output exit-code "$status"
    [ ! -d "$WORK/report" ] || output report "$WORK/report"
    if may_keep && keep_database; then
        output keep true
        learnt=$WORK/debrief.db
    fi
    if write_news "$learnt" "$news"; then
        output facts "$news"
        output facts-id "$(git hash-object --stdin <"$news")"
    fi
}

# A review of a fork's pull request runs the fork's workflow, so its origin is not relied on.
is_own_run() {
    [[ $RUN_REPOSITORY == "$GITHUB_REPOSITORY" && $RUN_EVENT != pull_request_review* ]]
}

# The `patch` of a test run on the fork's commit, which pairs it with the merge. It is worked out
# here, so that a fork cannot speak for another change.
fork_patch() {
    git fetch -q --no-tags origin "$RUN_COMMIT" || return 0
    echo '<testsuite><testcase name="any"/></testsuite>' |
        debrief ingest --quiet --db "$WORK/patch.db" --scope targeted --commit "$RUN_COMMIT" - &&
        debrief export --quiet --db "$WORK/patch.db" --type test_run | jq -sr '.[0].patch // empty'
}

# confine FILE: rewrites a fork's export as its targeted test runs alone. Only the results are the
# fork's word. The ids are new, so they overwrite nothing.
confine() {
    local events=$WORK/fork.jsonl db=$WORK/fork.db
    # A run on a commit of the default branch could make a failure there look flaky.
    ! git rev-list --first-parent HEAD | grep -xF "$RUN_COMMIT" >/dev/null && get_debrief || return
    rm -f "$db"
    gzip -dc "$1" | head -c "$FORK_BYTES" |
        jq -c --arg id "fork:$RUN_ID:$(git hash-object "$1")" --arg patch "$(fork_patch)" '
            select(.type == "test_run" and .scope == "targeted") |
            {type, scope, tests, id: "\($id):\(input_line_number)", time: env.RUN_TIME,
             commit: env.RUN_COMMIT, branch: "\(env.RUN_REPOSITORY):\(env.RUN_BRANCH)",
             patch: (if $patch == "" then null else $patch end)}' >"$events" &&
        [ -s "$events" ] && debrief ingest --quiet --strict --db "$db" - <"$events" &&
        debrief export --quiet --db "$db" | gzip -n >"$1"
}

# Adds the artifacts in INBOX, which the run that just ended left, to the store.
keep() {
    local file files=()
    [ "$GITHUB_EVENT_NAME" = workflow_run ] || stop 2 "The mode keep needs the event workflow_run."
    WORK=$(mktemp -d "$RUNNER_TEMP/debrief-XXXXXX")
    trust_checkout
    mkdir -p "$INBOX"
    while IFS= read -r -d '' file; do
        if [[ $(basename "$file" .jsonl.gz) =~ $NAME_PATTERN ]] && gzip -t "$file" &&
            { is_own_run || confine "$file"; }; then
            files+=("$file")
        else
            warn "An artifact was left out: it is damaged, or holds nothing that a fork may add."
        fi
    done < <(find "$INBOX" -type f -name '*.jsonl.gz' -print0)
    [ ${#files[@]} = 0 ] || store_add origin "${files[@]}" ||
        stop 3 "The facts could not be pushed. Give this job 'contents: write', and run it again."
}

finish() {
    [ -z "$REPORT_URL" ] || echo "[Download the full report]($REPORT_URL)" >>"$GITHUB_STEP_SUMMARY"
    case $EXIT_CODE in
    0) ;;
    1) stop 1 "A finding meets fail-on; the report says which." ;;
    *) stop "$EXIT_CODE" "debrief exited with $EXIT_CODE; the log says why." ;;
    esac
}

case ${1:-} in
prepare) prepare ;;
run) run ;;
keep) keep ;;
finish) finish ;;
*) stop 2 "Usage: action.sh prepare|run|keep|finish" ;;
esac
