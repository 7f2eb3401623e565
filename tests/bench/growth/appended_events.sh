#!/usr/bin/env bash
# Usage: appended_events.sh BUILD
# Imports files of 20,000 and 200,000 events, and again after one line was appended.
# Fails if ten times the events take more than twelve times the CPU, or the one line more than a
# quarter of the first import.
set -euo pipefail
# shellcheck source=tests/bench/cpu.sh
source "$(dirname "$0")/../cpu.sh"

# measure EVENTS: prints the seconds of both imports.
measure() {
    git init -q "$scratch/$1"
    cd "$scratch/$1"
    mkdir .claude
    seq -f '{"type":"run","id":"r%.0f","time":"2026-03-09T02:00Z","turns":9}' "$1" >.claude/runs.jsonl
    cpu_seconds
    echo '{"type":"run","id":"late","time":"2026-03-10T02:00Z"}' >>.claude/runs.jsonl
    cpu_seconds
}

small=$(measure 20000)
large=$(measure 200000)
compare '20,000 and 200,000 events' "${small%$'\n'*}" "${large%$'\n'*}"
compare 'one line more' "${small#*$'\n'}" "${large#*$'\n'}"
awk '{ seconds[NR] = $1 } END { exit seconds[2] > seconds[1] / 4 }' <<<"$large"
