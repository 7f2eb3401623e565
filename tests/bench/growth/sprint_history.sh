#!/usr/bin/env bash
# Usage: sprint_history.sh BUILD
# Prints the CPU seconds that the history of a sprint status takes to import, for 144 and for 1,440
# commits, and their ratio. The file keeps its finished epics, so it too grows tenfold.
set -euo pipefail
export LC_ALL=C

readonly SMALL_EPICS=6
readonly LARGE_EPICS=60
readonly REPEATS=5

debrief=$(cd "${1:?usage: sprint_history.sh BUILD}" && pwd -P)/debrief
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch

# Each epic has eight stories, and each story takes three commits.
stream() {
    awk -v epics="$1" '
        function commit() {
            printf "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\n", 1767225600 + 3600 * ++commits
            printf "data 5\nwork\nM 100644 inline sprint-status.yaml\ndata <<END\n"
            printf "development_status:\n%s%sEND\n", finished, block()
        }
        function block(    story, text) {
            text = "  epic-" epic ": in-progress\n"
            for (story = 1; story <= 8; story++)
                text = text "  " epic "-" story "-some-piece-of-work: " status[story] "\n"
            return text
        }
        BEGIN {
            split("in-progress review done", steps)
            for (epic = 1; epic <= epics; epic++) {
                for (n = 1; n <= 8; n++)
                    status[n] = "backlog"
                for (n = 0; n < 24; n++) {
                    status[int(n / 3) + 1] = steps[n % 3 + 1]
                    commit()
                }
                finished = finished block()
            }
        }'
}

import_afresh() {
    for ((repeat = 0; repeat < REPEATS; repeat++)); do
        "$debrief" ingest --quiet --db "$scratch/$1-$repeat.db"
    done
}

cpu_seconds() {
    local TIMEFORMAT='%U %S'
    git init -q -b main "$scratch/$1"
    cd "$scratch/$1"
    stream "$1" | git fast-import --quiet
    git reset -q --hard
    { time import_afresh "$1"; } 2>"$scratch/time"
    awk -v repeats=$REPEATS 'END { printf "%.3f", ($1 + $2) / repeats }' "$scratch/time"
}

small=$(cpu_seconds $SMALL_EPICS)
large=$(cpu_seconds $LARGE_EPICS)
awk -v small="$small" -v large="$large" 'BEGIN { printf "%s %s %.1f\n", small, large, large / small }'
