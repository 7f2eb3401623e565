# shellcheck shell=bash
# What git shows of test selection: blind spots, the safety net, and the rule that init proposes.

# change DAY FILE...: commits a change to the files on that day of March 2026.
change() {
    local file
    for file in "${@:2}"; do
        mkdir -p "$(dirname "$file")"
        echo line >>"$file"
    done
    commit_at "2026-03-$1T00:00:00Z" "change $2"
}

shop() {
    cat >debrief.yml <<'YAML'
test_selection:
  modules: [{match: '^(src|tests)/([^/]+)/', module: '\2'}]
  full_on: ['^Makefile$']
YAML
    change 01 src/{cart,pay}/main.py tests/cart/{conftest,test_cart}.py tests/test_smoke.py
    echo '{"type": "run", "id": "a"}' | debrief ingest -q -
}

# record DAY SCOPE BRANCH: a test run of HEAD.
record() {
    jq -nc --arg day "$1" --arg scope "$2" --arg branch "$3" --arg commit "$(git rev-parse HEAD)" '
        {type: "test_run", id: $day, time: "2026-03-\($day)T12:00Z", scope: $scope, branch: $branch,
         commit: $commit, tests: [{id: "cart", status: "passed"}]}' | debrief ingest -q -
}

spots() {
    debrief analyze --json "$@" | jq -c '.metrics["test-selection"].blind_spots
        | [.commits, .run_everything, .run_something, .run_nothing, .untested_changes]'
}

files_of() {
    findings "map(select(.rule == \"test-selection-$1\").data.files[]) | join(\" \")"
}

safety_net() {
    debrief analyze --json | jq -c '[.findings[] | select(.rule == "test-selection-no-full-run")
        | .status, .confidence, .data.changes[].branch]'
}

test_commits_are_counted_by_what_they_run() {
    shop
    change 02 Makefile
    change 03 src/cart/main.py
    change 04 src/pay/main.py
    change 05 README.md
    same '[4,1,1,2,1]' "$(spots)"
    same '[2,0,1,1,1]' "$(spots --since 2026-03-03T00:00Z --until 2026-03-04T12:00Z)"
    same src/pay/main.py "$(files_of untested-change)"
    same tests/test_smoke.py "$(files_of unreachable)"
}

test_a_blind_spot_that_was_closed_is_no_finding() {
    shop
    change 02 src/pay/main.py
    git rm -q tests/test_smoke.py
    change 03 tests/pay/test_pay.py
    same '[2,0,1,1,1]' "$(spots)"
    same '' "$(files_of untested-change)$(files_of unreachable)"
}

test_a_merge_after_targeted_runs_skips_the_safety_net() {
    shop
    git checkout -qb coupons
    record 02 targeted coupons
    change 03 src/cart/main.py
    same '[]' "$(safety_net)"
    record 03 targeted coupons
    git checkout -q main
    git merge -q coupons
    same '["open","suspected","coupons"]' "$(safety_net)"
    change 04 src/cart/main.py
    record 04 full main
    same '["resolved","confirmed","coupons"]' "$(safety_net)"
    record 05 full coupons
    same '[]' "$(safety_net)"
}

# proposes SOURCE TEST OTHER_FILE...: by the rule from init, the source selects just that test.
proposes() (
    cd "$(mktemp -d "$PLACE/repo.XXXXXX")" || exit
    change 01 "$@"
    debrief init -q
    holds debrief.yml 'Proposed from this repository'
    sed -i '/^# test_selection:/,$s/^# //' debrief.yml
    echo more >>"$1"
    git add "$1"
    same "$2" "$(debrief check tests -q)"
)

test_init_proposes_a_rule_that_fits_the_layout() {
    proposes apps/a/x.py tests/apps/a/test_y.py libs/b/x.py tests/libs/b/test_y.py
    proposes a/x.go a/y_test.go x.go y_test.go
    proposes a/src/main/java/X.java a/src/test/java/YTest.java b/src/{main/java/X,test/java/YTest}.java
    proposes src/main/java/a/X.java src/test/java/a/YTest.java src/{main/java/b/X,test/java/b/YTest}.java
    proposes src/a/x.py tests/a/test_y.py src/b/x.py tests/b/test_y.py
    proposes src/shop/a/x.py tests/a/test_y.py src/shop/b/x.py tests/b/test_y.py
    proposes src/shop/a.py tests/test_a.py src/shop/b.py tests/test_b.py
}

test_init_gives_an_example_where_nothing_fits() {
    change 01 main.py
    debrief init -q
    holds debrief.yml 'This is only an example'
}
