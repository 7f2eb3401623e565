#!/usr/bin/env bash
# Usage: review_folders.sh BUILD
# Imports 100 and 1,000 kept review folders, and again with nothing changed, as a hook does.
# Fails if ten times the folders take more than twelve times the CPU.
set -euo pipefail
# shellcheck source=tests/bench/cpu.sh
source "$(dirname "$0")/../cpu.sh"

# measure FOLDERS: prints the seconds of both imports.
measure() {
    local run agent
    git init -q "$scratch/$1"
    cd "$scratch/$1"
    mkdir -p .clavain/verdicts
    seq -f .clavain/reviews/run-%g "$1" | xargs mkdir -p
    for agent in safety quality speed; do
        for run in $(seq "$1"); do
            printf '%s\n' '### Findings Index' "- P1 | A-1 | \"Cart\" | Flaw $run of $agent" \
                'Verdict: risky' >".clavain/reviews/run-$run/fd-$agent.md"
        done
        echo '{"type": "verdict", "status": "NEEDS_ATTENTION", "findings_count": 1,
            "summary": "P1x1", "timestamp": "2026-01-05T10:00:00Z"}' >".clavain/verdicts/fd-$agent.json"
    done
    cpu_seconds
    cpu_seconds
}

small=$(measure 100)
large=$(measure 1000)
compare '100 and 1,000 review folders' "${small%$'\n'*}" "${large%$'\n'*}"
compare 'the same, unchanged' "${small#*$'\n'}" "${large#*$'\n'}"
