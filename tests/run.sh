#!/usr/bin/env bash
# Usage: run.sh BUILD FILE...
# Runs each test_* function of the files in an empty folder of its own, with a scratch HOME and
# the built program on PATH. ONLY=word runs the tests whose name holds that word.
set -u

ROOT=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "$1" && pwd)
shift
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT

run_test() {
    local file=$1 name=$2 place=$3
    mkdir -p "$place/home" "$place/shop"
    # shellcheck disable=SC2016 # expanded by the inner shell
    env -i PATH="$BUILD:$PATH" HOME="$place/home" TZ=UTC LC_ALL=C.UTF-8 ROOT="$ROOT" \
        BUILD="$BUILD" PLACE="$place" CORPUS="${CORPUS:-}" GIT_CONFIG_NOSYSTEM=1 \
        EVERY_MOMENT="${EVERY_MOMENT:-}" \
        CLAUDE_CONFIG_DIR="$place/home/.claude" CODEX_HOME="$place/home/.codex" \
        timeout "${SECONDS_PER_TEST:-600}" bash -eu -o pipefail -c '. "$ROOT/tests/lib.sh"; . "$1"; cd "$PLACE/shop"; "$2"' \
        test "$file" "$name" </dev/null >"$place/log" 2>&1
}

passed=0
failed=0
for file; do
    while read -r name; do
        place=$scratch/$((passed + failed))
        if run_test "$file" "$name" "$place"; then
            passed=$((passed + 1))
            sed -n 's/^# //p' "$place/log"
        else
            failed=$((failed + 1))
            echo "FAILED $file: $name"
            sed 's/^/    /' "$place/log"
        fi
    done < <(sed -n "s/^\(test_[a-z0-9_]*${ONLY:-}[a-z0-9_]*\)() .*/\1/p" "$file")
done
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
