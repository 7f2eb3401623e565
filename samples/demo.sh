#!/bin/sh
# Usage: demo.sh PROGRAM FOLDER [PROJECT...]
# Builds the invented projects, shop and library, with their git histories in FOLDER, and runs the
# main jobs on them.
set -eu

samples=$(cd "$(dirname "$0")" && pwd)
debrief=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
folder=$2
shift 2
[ $# -gt 0 ] || set -- library shop

mkdir -p "$folder/home"
HOME=$(cd "$folder/home" && pwd)
export HOME
unset CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME XDG_DATA_HOME OPENCODE_DB

# invent AWK_ARGUMENT...
invent() {
    awk -f "$samples/random.awk" "$@"
}

shop() {
    mkdir telemetry
    # The days and limits here follow the commits in shop-history.sh.
    invent -f "$samples/runs.awk" -v first=2 -v last=16 -v limit=60 >telemetry/runs.jsonl
    invent -f "$samples/runs.awk" -v first=17 -v last=22 -v limit=20 >>telemetry/runs.jsonl
    invent -f "$samples/thread.awk" -f "$samples/conversations.awk" \
        -v notes_day=10 -v notes_tokens=5000 >telemetry/conversations.jsonl
    "$samples/tests.sh" >telemetry/tests.jsonl

    echo "An invented shop is in $folder/shop. Running 'debrief run' there:"
    echo
    "$debrief" run --now 2026-03-22T08:00:00Z
    "$debrief" retro --now 2026-03-22T08:00:00Z --quiet
    echo
}

library() {
    now=2026-02-25T08:00:00Z
    "$debrief" run --now $now --quiet >/dev/null
    for epic in 1 2; do
        "$debrief" retro $epic --now $now --quiet >/dev/null
    done
    echo "An invented library with four epics is in $folder/library. Running 'debrief retro 3' there:"
    echo
    "$debrief" retro 3 --now $now
    "$debrief" retro 4 --now $now --quiet >/dev/null
    echo
}

for project; do
    case $project in
    shop | library) ;;
    *) echo "demo.sh: no project '$project'; there are shop and library" >&2 && exit 2 ;;
    esac
    rm -rf "${folder:?}/$project"
    cp -R "$samples/$project" "$folder/$project"
    (
        cd "$folder/$project"
        "$samples/$project-history.sh"
        "$project"
    )
done

for project; do
    case $project in
    shop) echo "Open $folder/shop/debrief-report/index.html for a report" ;;
    library) echo "Open $folder/library/debrief-report/retro-3/index.html for a retrospective" ;;
    esac
done
