# shellcheck shell=bash
# shellcheck disable=SC2030,SC2031 # each job has a context of its own
# A month of a team that uses github-tests.yml and github-keep.yml as they are written, with real
# pytest runs. The folder of the test is a developer's clone, and $HOSTED stands for GitHub.

# shellcheck source=tests/cli/lib/github.sh
. "$ROOT/tests/cli/lib/github.sh"

HOSTED=$PLACE/team/shop.git
ARTIFACTS=$PLACE/artifacts
CACHE=$PLACE/cache
MODULES=(cart invoice ship stock tax user)
runs=0

# at DAY HOUR: sets every clock.
at() {
    export DEBRIEF_NOW GIT_AUTHOR_DATE GIT_COMMITTER_DATE
    printf -v DEBRIEF_NOW '2026-03-%02dT%02d:00:00Z' "$1" "$2"
    GIT_AUTHOR_DATE=$DEBRIEF_NOW GIT_COMMITTER_DATE=$DEBRIEF_NOW
}

# pytest is the real one. Its report gets the simulated time, and each run is counted.
install_tools() {
    mkdir "$PLACE/tools"
    PATH=$PLACE/tools:$PATH
    ln -s "$(type -P true)" "$PLACE/tools/pip"
    cat >"$PLACE/tools/pytest" <<'SCRIPT'
#!/bin/sh
PYTHONPATH=src PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest-3 -q --tb=line "$@"
status=$?
sed -i "s/timestamp=\"[^\"]*\"/timestamp=\"$DEBRIEF_NOW\"/" junit*.xml
echo >>"$PLACE/pytest-runs"
exit $status
SCRIPT
    chmod +x "$PLACE/tools/pytest"
}

# Each module's test also needs the next module's RATE, which the rule does not know.
found_project() {
    local i name next
    install_tools
    read_yaml tests "$ROOT/packaging/ci/github-tests.yml"
    read_yaml keep "$ROOT/packaging/ci/github-keep.yml"
    git config --global user.name test
    git config --global user.email test@example.com
    git init -q --bare -b main "$HOSTED"
    git init -q -b main
    git remote add origin "$HOSTED"
    for i in "${!MODULES[@]}"; do
        name=${MODULES[i]} next=${MODULES[(i + 1) % ${#MODULES[@]}]}
        mkdir -p "src/$name" "tests/$name"
        printf 'RATE = 1\nOWN = 1\n' >"src/$name/core.py"
        printf 'import %s.core as own, %s.core as other\n' "$name" "$next" >"tests/$name/test_$name.py"
        printf 'def test_%s():\n    assert own.OWN == other.RATE == 1\n' "$name" >>"tests/$name/test_$name.py"
    done
    cat >debrief.yml <<'YAML'
test_selection: {modules: [{match: '^(src|tests)/([^/]+)/', module: '\2'}]}
YAML
    git add -A
    git commit -qm 'Open the shop'
    mkdir "$CACHE"
}

check_out_for_job() {
    git init -q -b main
    git remote add origin "file://$HOSTED"
    git fetch -q origin '+refs/heads/*:refs/remotes/origin/*' "$GITHUB_REF"
    git checkout -q "$GITHUB_SHA"
}

# job WORKFLOW NAME [SHARD]: notes its name if it fails.
job() (
    RUNNER=$(mktemp -d "$PLACE/runner-XXXXXX")
    mkdir "$RUNNER/shop"
    cd "$RUNNER/shop" || exit
    context+=([github.job]=$2 [matrix.shard]=${3:-} [github.run_attempt]=1
        [github.event.repository.default_branch]=main)
    export GITHUB_ACTIONS=true GITHUB_REPOSITORY=team/shop GITHUB_REF_NAME=${GITHUB_REF#refs/*/}
    run_steps "$1.jobs.$2.steps" >"$RUNNER/log" 2>&1 || echo "$2@${DEBRIEF_NOW:8:2}" >>"$PLACE/failed"
)

# keep_run REPOSITORY BRANCH: the workflow that follows the current run.
keep_run() {
    local run=github.event.workflow_run
    context+=(["$run.id"]=$runs ["$run.event"]=$GITHUB_EVENT_NAME ["$run.run_started_at"]=$DEBRIEF_NOW
        ["$run.head_repository.full_name"]=$1 ["$run.head_branch"]=$2 ["$run.head_sha"]=$(git rev-parse "$2"))
    GITHUB_EVENT_NAME=workflow_run GITHUB_REF=refs/heads/main GITHUB_SHA=$(git rev-parse main) \
        GITHUB_HEAD_REF='' job keep keep
}

# start_run EVENT REF
start_run() {
    context[github.run_id]=$((++runs))
    export GITHUB_EVENT_NAME=$1 GITHUB_REF=$2 GITHUB_SHA GITHUB_HEAD_REF=''
    GITHUB_SHA=$(git -C "$HOSTED" rev-parse "$2")
}

# propose NUMBER FILE LINE [REPOSITORY]: pushes a commit that appends the line to a pull request.
# Its jobs run in the background.
propose() {
    local branch=change-$1
    git checkout -q "$branch" 2>/dev/null || git checkout -qb "$branch" main
    echo "$3" >>"$2"
    git add -A
    git commit -qm "Change $2"
    git checkout -q --detach main
    git merge -q --no-ff -m "Merge $(git rev-parse "$branch") into $(git rev-parse main)" "$branch"
    git push -qf origin "HEAD:refs/pull/$1/merge" "$branch:refs/pull/$1/head"
    git checkout -q main
    start_run pull_request "refs/pull/$1/merge"
    { GITHUB_HEAD_REF=$branch job tests targeted && keep_run "${4:-team/shop}" "$branch"; } &
}

# accept NUMBER merge|squash|rebase
accept() {
    case $2 in
    merge) git merge -q --no-ff -m "Merge pull request #$1 from team/change-$1" "change-$1" ;;
    squash) git merge -q --squash "change-$1" && git commit -qm "Make a change (#$1)" ;;
    rebase) git cherry-pick "main..change-$1" ;;
    esac &>/dev/null
}

push_main() {
    git push -q origin main
    start_run push refs/heads/main
    job tests full 1 &
    job tests full 2
    wait
    job tests report
    keep_run team/shop main
}

# ship DAY NUMBER MODULE LINE HOW [REPOSITORY]: one pull request, from its run to that of main.
ship() {
    at "$1" 9 && propose "$2" "src/$3/core.py" "$4" "${@:6}" && wait
    at "$1" 15 && accept "$2" "$5" && push_main
}

live_a_month() {
    at 1 9 && found_project && push_main
    ship 2 1 tax 'RATE = 2' squash # breaks stock
    # Four at once: a repair, a harmless one, prose, and one that its own run stops.
    at 4 9
    propose 2 src/tax/core.py 'RATE = 1'
    propose 3 src/cart/core.py 'NOTE = 3'
    propose 4 README.md 'A shop.'
    propose 5 src/ship/core.py 'OWN = 5'
    wait
    at 4 15 && accept 2 merge && accept 3 rebase && accept 4 squash && push_main
    # Two go in between full runs. The first breaks cart, and is rebased onto the second.
    at 9 9
    propose 6 src/invoice/core.py 'RATE = 6'
    propose 7 src/user/core.py 'NOTE = 7'
    wait
    at 9 15 && accept 7 squash && accept 6 rebase && push_main
    ship 10 8 invoice 'RATE = 1' squash
    # The cache is dropped in a quiet week, between a pull request's run and its merge.
    at 11 9 && propose 9 src/stock/core.py 'RATE = 9' && wait # breaks ship
    rm -r "${CACHE:?}"/* "${ARTIFACTS:?}"/*
    at 21 15 && accept 9 merge && push_main
    ship 22 10 stock 'RATE = 1' rebase
    ship 27 11 cart 'RATE = 11' squash guest/shop # breaks user
    ship 30 12 ship 'NOTE = 12' merge             # while user is still broken
}

test_a_month_finds_every_miss_invents_none_and_loses_no_run() {
    live_a_month
    git -C "$HOSTED" archive refs/debrief/ci | tar -xO | gzip -dc | debrief ingest --quiet -
    same '29 29' "$(wc -l <"$PLACE/pytest-runs") $(rows 'SELECT count(*) FROM test_run')"
    debrief analyze test-selection --json >"$OUT"
    same 'test_cart:6+7 test_ship:9 test_stock:1 test_user:11' "$(jq -r '[.metrics["test-selection"].misses[] |
        select(.basis == "recorded").failures[] | (.test | sub(".*::"; "")) + ":" +
        ([.suspects[].branch | sub(".*-"; "")] | sort | join("+"))] | sort | join(" ")' "$OUT")"
    same 'error error error error' "$(jq -r '[.findings[].severity] | join(" ")' "$OUT")"
    # A miss fails the build once a second full run has confirmed it.
    same 'targeted@04 report@30' "$(grep -v ^full "$PLACE/failed" | paste -sd ' ')"
    same refs/heads/main "$(git -C "$HOSTED" for-each-ref --format='%(refname)' refs/heads refs/tags)"
}
