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
"$samples/history.sh"

# invent AWK_ARGUMENT...
invent() {
    awk -f "$samples/random.awk" "$@"
}

# The days and limits here follow the commits in history.sh.
invent -f "$samples/runs.awk" -v first=2 -v last=16 -v limit=60 >telemetry/runs.jsonl
invent -f "$samples/runs.awk" -v first=17 -v last=22 -v limit=20 >>telemetry/runs.jsonl
invent -f "$samples/thread.awk" -f "$samples/conversations.awk" \
    -v notes_day=10 -v notes_tokens=5000 >telemetry/conversations.jsonl
"$samples/tests.sh" >telemetry/tests.jsonl


echo "An invented project is in $shop. Running 'debrief run' there:"
echo
"$debrief" run --now 2026-03-22T08:00:00Z
"$debrief" retro --now 2026-03-22T08:00:00Z --quiet
echo
echo "Open $shop/debrief-report/index.html"
echo "and  $shop/debrief-report/retro-2/index.html"
