#!/bin/sh
# Usage: demo.sh PROGRAM FOLDER
# Builds the invented shop, with its git history, in FOLDER/shop and runs the main job on it.
set -eu

samples=$(cd "$(dirname "$0")" && pwd)
debrief=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
shop=$2/shop

rm -rf "$shop"
mkdir -p "$shop/telemetry" "$2/home"
HOME=$(cd "$2/home" && pwd)
export HOME CLAUDE_CONFIG_DIR="$HOME/.claude" CODEX_HOME="$HOME/.codex"
cp -R "$samples/shop/." "$shop"
cd "$shop"
git init -q .

# commit TIME SUBJECT PATH...
commit() {
    time=$1 subject=$2
    shift 2
    git add -f "$@"
    GIT_AUTHOR_DATE=$time GIT_COMMITTER_DATE=$time \
        git -c user.name=demo -c user.email=demo@example.com commit -q -m "$subject"
}

# nights FIRST LAST LIMIT
nights() {
    awk -v first="$1" -v last="$2" -v limit="$3" -f "$samples/runs.awk" >>telemetry/runs.jsonl
}

# edit FILE SED_SCRIPT
edit() {
    sed "$2" "$1" >"$1.new"
    mv "$1.new" "$1"
}

commit 2026-03-01T09:00:00Z 'Set up the nightly agent loop' agent debrief.yml
nights 2 16 60
commit 2026-03-05T09:25:00Z 'epic-1: workflow metrics' docs/sprint-artifacts/epic-1-metrics.json
edit agent/limits.yml 's/timeout_minutes: 10/timeout_minutes: 15/'
commit 2026-03-11T11:00:00Z 'Give the reviewer more time' agent
edit agent/limits.yml 's/max_turns: 60/max_turns: 20/'
commit 2026-03-16T16:40:00Z 'Use the same limits for both agents' agent
nights 17 22 20
commit 2026-03-17T14:45:00Z 'epic-2: workflow metrics' docs/sprint-artifacts/epic-2-metrics.json

echo "An invented project is in $shop. Running 'debrief run' there:"
echo
"$debrief" run --now 2026-03-22T08:00:00Z
"$debrief" retro --now 2026-03-22T08:00:00Z --quiet
echo
echo "Open $shop/debrief-report/index.html"
echo "and  $shop/debrief-report/retro-2/index.html"
