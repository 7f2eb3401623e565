#!/usr/bin/env bash
# Usage: action.sh prepare|run|finish
# The steps of action.yml, which passes its inputs in the environment.
set -euo pipefail

# shellcheck source=packaging/ci/common.sh
. "$(dirname "$0")/common.sh"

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
    [[ $INPUT_NAME =~ ^[[:alnum:]][[:alnum:]._-]*$ ]] ||
        stop 2 "The name must be letters, digits, dots, dashes and underscores."
    WORK=$(mktemp -d "$RUNNER_TEMP/debrief-XXXXXX")
    hide_from_git
    get_debrief
    [ ! -d "$WORK/bin" ] || echo "$WORK/bin" >>"$GITHUB_PATH"
    fetch_history
    take_database
    output work "$WORK"
    output database "$database"
}

# It succeeds whatever debrief found, so that the database and the report are saved first.
run() {
    diagnose "$INPUT_PATHS" "$INPUT_TURN_LIMIT" --out "$WORK/report" --format "$INPUT_FORMAT" \
        ${INPUT_FAIL_ON:+--fail-on "$INPUT_FAIL_ON"} ${INPUT_NEW_ONLY:+--new-only="$INPUT_NEW_ONLY"}
    output exit-code "$status"
    [ ! -d "$WORK/report" ] || output report "$WORK/report"
    if may_keep && keep_database; then
        output keep true
    fi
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
finish) finish ;;
*) stop 2 "Usage: action.sh prepare|run|finish" ;;
esac
