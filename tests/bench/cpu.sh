# shellcheck shell=bash
# What the benchmarks of import cost share. Their first argument is the build folder.
export LC_ALL=C TZ=UTC

debrief=$(cd "${1:?usage: ${0##*/} BUILD}" && pwd -P)/debrief
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch

cpu_seconds() {
    local TIMEFORMAT='%3U %3S'
    { time "$debrief" ingest --quiet >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# compare WHAT SMALL_SECONDS LARGE_SECONDS
compare() {
    awk -v what="$1" -v small="$2" -v large="$3" 'BEGIN {
        printf "%s: %.3f s, then %.3f s of CPU; ratio %.1f\n", what, small, large, large / small
        exit large > 12 * small
    }'
}
