#!/usr/bin/env bash
# Usage: scale.sh BUILD [CASE...]
# Measures each command at the usual size and at ten times it, and prints two Markdown tables. The
# cases are runs, tests, epics and transcripts, which needs 11 GB free in TMPDIR for some minutes.
# A missed target is only reported; a lost fact is a failure.
#
# The target ratio is 12: ten, and the noise of two single runs. Two first imports can exceed it.
# 10 GB of transcripts do not fit the cache, so the kernel reads the disk. And git lists the folder
# of all stories anew in each commit, so ten times the epics unpack to over 90 times the size.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

readonly MOST_GROWTH=12 # ten times, and the noise of two single runs
readonly MOST_REPORT_KB=2000
readonly NOW=2026-01-01T00:00:00Z
declare -rA USUAL=([runs]=10000 [tests]=1000 [epics]=100 [transcripts]=1000)
declare -rA UNIT=([runs]=runs [tests]='test runs' [epics]=epics [transcripts]='MB of transcripts')

sources=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:?usage: scale.sh BUILD [CASE...]}" && pwd -P)
shift
[ $# -gt 0 ] || set -- runs tests epics transcripts
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
work=$scratch/work
export HOME=$work CLAUDE_CONFIG_DIR=$work/claude CODEX_HOME=$work/codex
unset GEMINI_CLI_HOME COPILOT_HOME XDG_DATA_HOME OPENCODE_DB

fail() {
    echo "$*" >&2
    exit 1
}

# generate CASE SIZE: fills the current folder, and prints how many facts an import must find.
generate() {
    if [ "$1" = transcripts ]; then
        git init -q -b main
        "$build/tests/bench/transcripts" "$CLAUDE_CONFIG_DIR" "$2" "$PWD" | jq .requests
    else
        "$sources/scale/project.sh" "$1" "$2"
        echo "$2"
    fi
}

# count CASE
count() {
    local -A views=([runs]=run [tests]=test_run [epics]=epic [transcripts]=request)
    "$build/debrief" sql --quiet "SELECT count(*) FROM ${views[$1]}"
}

# measure CASE SIZE COMMAND [OPTION...]: keeps its CPU seconds and peak kilobytes.
measure() {
    command time -f '%U %S %M' -o "$scratch/$1.$2.$3" \
        "$build/debrief" "${@:3}" --quiet --now $NOW >/dev/null || fail "This failed: $*"
}

# kilobytes FILE
kilobytes() {
    echo $(($(wc -c <"debrief-report/$1") / 1000))
}

# sizes_row CASE SIZE
sizes_row() {
    local file size row="| $2 ${UNIT[$1]} |" verdict=ok
    for file in index.html report.md findings.json; do
        size=$(kilobytes $file)
        row+=" $size kB |"
        ((size < MOST_REPORT_KB)) || verdict=MISS
    done
    echo "$row $(jq '.findings | length' debrief-report/findings.json) | $verdict |"
}

# run_case CASE SIZE
run_case() (
    local expected
    echo "Measuring $2 ${UNIT[$1]}" >&2
    mkdir -p "$work/shop"
    cd "$work/shop"
    expected=$(generate "$1" "$2")
    sync # or the import would pay for writing its own input
    measure "$1" "$2" ingest --transcripts
    [ "$(count "$1")" = "$expected" ] || fail "$1: imported $(count "$1"), not $expected"
    measure "$1" "$2" report
    sizes_row "$1" "$2" >>"$scratch/sizes"
    # Only these have epics.
    if [[ $1 == @(runs|epics) ]]; then
        measure "$1" "$2" retro
    fi
    measure "$1" "$2" nightly --transcripts --out nights
    rm -rf "$work"
)

# growth_row CASE COMMAND
growth_row() {
    local usual=${USUAL[$1]}
    [ -f "$scratch/$1.$usual.$2" ] || return 0
    cat "$scratch/$1.$usual.$2" "$scratch/$1.$((10 * usual)).$2" |
        awk -v name="$usual ${UNIT[$1]} | $2" -v most=$MOST_GROWTH '
            { cpu[NR] = $1 + $2; mb[NR] = $3 * 1024 / 1e6 }
            END {
                slower = cpu[2] / cpu[1]
                larger = mb[2] / mb[1]
                printf "| %s | %.2f s | %.2f s | %.1f ", name, cpu[1], cpu[2], slower
                printf "| %d MB | %d MB | %.1f ", mb[1], mb[2], larger
                printf "| %s |\n", (slower <= most && larger <= most ? "ok" : "MISS")
            }'
}

for case; do
    [[ -v USUAL[$case] ]] || fail "No case '$case'; there are ${!USUAL[*]}"
    run_case "$case" "${USUAL[$case]}"
    run_case "$case" $((10 * USUAL[$case]))
done

echo "| usual size | command | CPU | at ten times | ratio | memory | at ten times | ratio | at most $MOST_GROWTH |"
echo '|---|---|---|---|---|---|---|---|---|'
for case; do
    for command in ingest report retro nightly; do
        growth_row "$case" $command
    done
done
echo
echo "| report of | index.html | report.md | findings.json | findings | under $MOST_REPORT_KB kB |"
echo '|---|---|---|---|---|---|'
cat "$scratch/sizes"
