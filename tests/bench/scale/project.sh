#!/usr/bin/env bash
# Usage: project.sh runs|tests|epics COUNT
# Makes the current folder a repository with an invented history of that many.
set -euo pipefail

here=$(dirname "$0")
kind=$1
count=$2

invent() {
    awk -f "$here/../../../samples/random.awk" -f "$here/common.awk" -f "$here/$kind.awk" \
        -v count="$count" "$@"
}

git init -q -b main
mkdir -p telemetry
echo 'sources: [docs/sprint-artifacts/, telemetry/]' >debrief.yml
if [ "$kind" = epics ]; then
    invent -v project="${PWD##*/}" -v events=telemetry/epics.jsonl | git fast-import --quiet
    git reset -q --hard
else
    invent >"telemetry/$kind.jsonl"
fi
