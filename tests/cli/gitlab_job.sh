# shellcheck shell=bash
# The GitLab job. Its script runs as written, with a folder for each cache.

# shellcheck source=tests/cli/lib/ci.sh
. "$ROOT/tests/cli/lib/ci.sh"

JOBS=$PLACE/jobs.json
BASELINE=$CACHE/debrief-baseline/debrief.db
WARNINGS=$CLONE/debrief-report/warnings.txt

# The project, and a repository of debrief's for the job to fetch.
set_up() {
    new_project
    yq . "$ROOT/packaging/ci/gitlab-job.yml" >"$JOBS"
    mkdir -p ../debrief/packaging
    cp -R "$ROOT/packaging/ci" ../debrief/packaging/
    (cd ../debrief && commit_at 2026-03-01T00:00:00Z release)
}

# caches JOB POLICY: the key and path of each cache whose policy holds the word.
caches() {
    jq -r ".[\"$1\"].cache[] | select(.policy | contains(\"$2\")) | \"\(.key) \(.paths[0])\"" "$JOBS"
}

# job NAME BRANCH [VARIABLE=VALUE...]
job() (
    local key path variables status=0
    cd "$CLONE" || exit
    mapfile -t variables < <(jq -r '.[".debrief"].variables | to_entries[] | "\(.key)=\(.value)"' "$JOBS")
    while read -r key path; do
        [ ! -d "$CACHE/$key" ] || { mkdir -p "$path" && cp -R "$CACHE/$key/." "$path"; }
    done < <(caches "$1" pull)
    env "${variables[@]}" DEBRIEF_URL="file://$PLACE/debrief" TMPDIR="$PLACE/runner" \
        CI_DEFAULT_BRANCH=main ${2:+CI_COMMIT_BRANCH="$2"} "${@:3}" \
        bash -e -o pipefail -c "$(jq -r '.[".debrief"].script[]' "$JOBS")" || status=$?
    while read -r key path; do
        [ ! -d "$path" ] || { rm -rf "${CACHE:?}/$key" && cp -R "$path" "$CACHE/$key"; }
    done < <(caches "$1" push)
    exit "$status"
)

test_facts_add_up_over_the_runs_of_the_default_branch() {
    set_up
    with_story 1-1 true
    exits 0 job debrief main
    holds "$WARNINGS" 'this is the first run'
    check_out
    story 1-2 true >"$CLONE/more.jsonl"
    exits 0 job debrief main DEBRIEF_PATHS='*.jsonl'
    lacks "$ERR" WARNING
    same debrief.db "$(ls "$CACHE/debrief-baseline")"
    same '1-1 1-2' "$(stories_in "$BASELINE")"
}

test_a_failed_gate_still_publishes_and_fails_once() {
    local report
    set_up
    with_story 1-1 false
    exits 1 job debrief main
    same always "$(jq -r '[.[".debrief"].artifacts.when, .debrief.cache[].when] | unique[]' "$JOBS")"
    for report in debrief-report/index.html $(jq -r '.[".debrief"].artifacts.reports[]' "$JOBS"); do
        holds "$CLONE/$report" 1-1
    done
    check_out
    exits 0 job debrief main
}

test_other_branches_are_held_against_the_baseline_and_leave_it() {
    local before
    set_up
    with_story 1-1 false
    exits 1 job debrief main
    before=$(cache_state)
    check_out
    exits 0 job debrief-branch feature
    with_story 1-2 false
    exits 1 job debrief-branch feature
    with_story 1-2 false
    exits 1 job debrief-branch '' # a merge request has no CI_COMMIT_BRANCH
    with_story 1-2 false
    exits 1 job debrief feature # as if someone had loosened the rules
    same "$before" "$(cache_state)"
}

test_the_default_branch_reads_no_cache_that_others_can_write() {
    set_up
    same '[null]' "$(jq -c '[.debrief.cache[] | select(.policy != "push").unprotect]' "$JOBS")"
}

test_a_lost_or_damaged_database_is_told() {
    set_up
    with_story 1-1 false
    exits 1 job debrief main
    damage "$BASELINE"
    with_story 1-2 false
    exits 1 job debrief main
    holds "$WARNINGS" 'The restored database is damaged'
    same 1-2 "$(stories_in "$BASELINE")"
    rm -r "${CACHE:?}"/*
    with_story 1-2 false
    exits 1 job debrief-branch feature
    holds "$ERR" 'every open finding counts as new'
}

test_a_run_that_is_cut_short_leaves_the_baseline() {
    local before
    set_up
    with_story 1-1 true
    exits 0 job debrief main
    before=$(cache_state)
    with_story 1-2 true
    mkdir ../tools
    # shellcheck disable=SC2016 # for the stand-in to expand
    printf '#!/bin/sh\n"%s" "$@" || exit\n[ "$1" != run ] || exit 137\n' "$BUILD/debrief" >../tools/debrief
    chmod +x ../tools/debrief
    exits 137 job debrief main PATH="$PLACE/tools:$PATH"
    same "$before" "$(cache_state)"
}

test_the_store_keeps_branches_but_no_fork_and_outlasts_the_cache() {
    local store=(DEBRIEF_STORE=origin CI_PROJECT_VISIBILITY=private DEBRIEF_FORMAT=json)
    local tests=(DEBRIEF_PATHS=junit.xml DEBRIEF_SCOPE=targeted CI_MERGE_REQUEST_PROJECT_ID=1) source
    set_up
    with_story 1-1 true
    exits 2 job debrief main "${store[@]}" CI_PROJECT_VISIBILITY=public
    exits 0 job debrief main DEBRIEF_FORMAT=json
    same '' "$(git for-each-ref refs/debrief)"
    exits 0 job debrief main "${store[@]}"
    for source in 1 2; do
        with_story 1-2 true
        echo "<testsuite><testcase classname='a' name='from$source'/></testsuite>" >"$CLONE/junit.xml"
        exits 0 job debrief-branch '' "${store[@]}" "${tests[@]}" CI_MERGE_REQUEST_SOURCE_PROJECT_ID=$source
    done
    rm -r "${CACHE:?}"/*
    check_out
    exits 0 job debrief main "${store[@]}"
    same 1-1 "$(stories_in "$BASELINE")"
    same 'targeted|a::from1' "$(DEBRIEF_DB=$BASELINE rows "SELECT scope, tests ->> '\$[0].id' FROM test_run")"
}

test_a_shallow_clone_is_completed() {
    set_up
    check_out --depth 1
    exits 0 job debrief main
    same 2 "$(git -C "$CLONE" rev-list --count HEAD)"
}
