# shellcheck shell=bash
# What the tests of the GitHub Action and of the GitLab job share. The folder of the test is the
# hosted repository; each job gets a fresh clone of it, and only $CACHE lasts between jobs.

CLONE=$PLACE/runner/shop
CACHE=$PLACE/cache

# story ID TESTS_PASSED: an event, which is a finding of level error if the tests did not pass.
story() {
    echo "{\"type\":\"task\",\"id\":\"$1\",\"epic\":\"1\",\"status\":\"completed\"," \
        "\"tests_passed\":$2,\"time\":\"2026-03-01\"}"
}

new_project() {
    mkdir "$CACHE"
    commit_at 2026-03-01T00:00:00Z first
    commit_at 2026-03-02T00:00:00Z second
}

# check_out [OPTION...]
# shellcheck disable=SC2120 # the tests pass options
check_out() {
    rm -rf "$PLACE/runner"
    git clone -q "$@" "file://$PLACE/shop" "$CLONE"
}

# with_story ID TESTS_PASSED: a fresh clone, in which an earlier step left this story.
with_story() {
    check_out
    mkdir "$CLONE/.claude"
    story "$@" >"$CLONE/.claude/stories.jsonl"
}

# stories_in DATABASE
stories_in() {
    DEBRIEF_DB=$1 rows 'SELECT id FROM task ORDER BY 1' | paste -sd ' '
}

cache_state() {
    find "$CACHE" -type f -exec cksum {} + | sort
}

# Overwrites a page beyond the first, so that the file still opens.
damage() {
    dd if=/dev/zero of="$1" bs=16384 seek=3 count=1 conv=notrunc 2>/dev/null
}
