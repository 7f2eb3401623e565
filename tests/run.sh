#!/usr/bin/env bash
# Usage: run.sh BUILD FILE...
# Runs each test_* function of the files in an empty folder of its own, with a scratch HOME and
# the built program on PATH. ONLY=word runs the tests whose name holds that word, and JOBS=N runs
# that many at once.
set -u

ROOT=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "$1" && pwd)
shift
JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
SCRATCH=$(mktemp -d)
export ROOT BUILD SCRATCH
trap 'chmod -R u+w "$SCRATCH"; rm -rf "$SCRATCH"' EXIT

run_alone() {
    local file=$1 name=$2 place=$3
    mkdir -p "$place/home" "$place/shop"
    # shellcheck disable=SC2016 # expanded by the inner shell
    env -i PATH="$BUILD:$PATH" HOME="$place/home" TZ=UTC LC_ALL=C.UTF-8 ROOT="$ROOT" \
        BUILD="$BUILD" PLACE="$place" CORPUS="${CORPUS:-}" GIT_CONFIG_NOSYSTEM=1 \
        EVERY_MOMENT="${EVERY_MOMENT:-}" \
        LSAN_OPTIONS="suppressions=$ROOT/tests/leaks.supp:print_suppressions=0" \
        CLAUDE_CONFIG_DIR="$place/home/.claude" CODEX_HOME="$place/home/.codex" \
        timeout "${SECONDS_PER_TEST:-600}" bash -eu -o pipefail -c '. "$ROOT/tests/lib.sh"; . "$1"; cd "$PLACE/shop"; "$2"' \
        test "$file" "$name" </dev/null >"$place/log" 2>&1
}

# Prints in one piece, so that the lines of two tests do not mix.
run_test() {
    local file=$1 name=$2 place told
    place=$(mktemp -d "$SCRATCH/XXXXXX")
    chmod 755 "$place"
    if run_alone "$file" "$name" "$place"; then
        echo passed >>"$SCRATCH/outcomes"
        told=$(sed -n 's/^# //p' "$place/log")
    else
        told=$(echo "FAILED $file: $name" && sed 's/^/    /' "$place/log")
    fi
    [ -z "$told" ] || printf '%s\n' "$told"
}
export -f run_alone run_test

for file; do
    sed -n "s|^\(test_[a-z0-9_]*${ONLY:-}[a-z0-9_]*\)() .*|$file \1|p" "$file"
done >"$SCRATCH/tests"
: >"$SCRATCH/outcomes"
# shellcheck disable=SC2016 # expanded by the inner shell
[ ! -s "$SCRATCH/tests" ] || xargs -P "$JOBS" -L 1 bash -c 'run_test "$1" "$2"' test <"$SCRATCH/tests"

passed=$(($(wc -l <"$SCRATCH/outcomes")))
failed=$(($(wc -l <"$SCRATCH/tests") - passed))
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
