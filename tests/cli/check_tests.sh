# shellcheck shell=bash
# debrief check tests.

# edit FILE...: changes or adds the files, and stages them.
edit() {
    local file
    for file; do
        mkdir -p "$(dirname "$file")"
        echo line >>"$file"
    done
    git add -- "$@"
}

shop() {
    git init -q -b main
    cat >debrief.yml <<'YAML'
test_selection:
  modules: [{match: '^(tests/)?(apps/[^/]+)/', module: '\2'}]
  also: [{when: '^apps/([^/]+)/', run: '^tests/integration/\1/'}]
  full_on: ['^libs/']
YAML
    edit apps/{cart,pay}/main.py libs/money.py tools/sync.py tests/apps/cart/{conftest,test_cart}.py \
        tests/apps/pay/test_pay.py tests/integration/cart/test_flow.py tests/fixtures/test_sample.py
    commit_at 2026-02-01T00:00:00Z first
}

EVERYTHING='tests/apps/cart/test_cart.py tests/apps/pay/test_pay.py tests/integration/cart/test_flow.py'

selects() {
    exits 0 debrief check tests "${@:2}"
    same "$1" "$(paste -sd ' ' "$OUT")"
}

test_it_applies_the_rule_to_the_staged_change_or_a_range() {
    shop
    edit apps/cart/main.py
    selects 'tests/apps/cart/test_cart.py tests/integration/cart/test_flow.py'
    same 'apps/cart/main.py changed in its module, apps/cart' \
        "$(debrief check tests --json | jq -r '.tests[0].reason')"
    git rm -q tests/apps/cart/test_cart.py
    selects tests/integration/cart/test_flow.py
    commit_at 2026-02-02T00:00:00Z second
    selects ''
    selects tests/integration/cart/test_flow.py --range HEAD~1..HEAD
}

test_it_selects_everything_when_asked_or_in_doubt() {
    shop
    selects "$EVERYTHING" --scope full
    selects "$EVERYTHING" --range gone..HEAD --quiet
    holds "$ERR" "selected everything: unknown revision 'gone'"
    edit libs/money.py
    selects "$EVERYTHING"
    rm debrief.yml
    selects "$EVERYTHING"
    holds "$ERR" 'no test_selection rule'
    rm -rf .git
    selects "$EVERYTHING"
    holds "$ERR" 'there is no git repository'
}

test_only_code_needs_a_test() {
    shop
    edit libs/README.md
    selects ''
    edit apps/new/main.py
    git rm -qf libs/README.md
    exits 1 debrief check tests
    same '' "$(cat "$OUT")"
    holds "$ERR" 'no test found for the change to apps/new/main.py'
}

test_a_docs_folder_does_not_make_a_file_documentation() {
    local file
    shop
    for file in doc/lexer.go docs/tables.sql docs/api/openapi.yaml docs/stories/seed.py; do
        edit "$file"
        selects "$EVERYTHING"
        holds "$ERR" "$file changed, and no rule accounts for it"
        git reset -q --hard
    done
    edit doc/notes.txt docs/{guide.md,index.html,sprint-status.yaml,sprint-artifacts/1-1.context.xml}
    selects ''
}

test_untested_code_is_named_beside_tested_code() {
    shop
    edit apps/{new,pay}/main.py
    selects tests/apps/pay/test_pay.py --quiet
    same "debrief: no test is known for 'apps/new/main.py'" "$(cat "$ERR")"
    exits 1 debrief check tests --strict --json
    same '["apps/new/main.py"]' "$(jq -c .untested_files "$OUT")"
}

test_a_file_that_no_rule_accounts_for_runs_everything() {
    local file
    shop
    for file in uv.lock setup.py conftest.py db/001.sql tests/apps/shared/rates.json; do
        edit "$file" apps/pay/main.py
        selects "$EVERYTHING"
        holds "$ERR" "$file changed, and no rule accounts for it"
        selects "$EVERYTHING" --recommended
        git reset -q --hard
    done
    edit tools/sync.py
    selects "$EVERYTHING"
    holds "$ERR" "no test is known for 'tools/sync.py'"
    git reset -q --hard
    git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),engine"
    git -c user.name=test -c user.email=test@example.com commit -qm 'Add a submodule'
    selects "$EVERYTHING" --range HEAD~1..HEAD
}

test_it_knows_the_conventions_of_common_languages() {
    git init -q -b main
    edit a/cart_test.go a/testdata/x_test.go b/cart.spec.ts node_modules/x/x.test.js \
        spec/{cart_spec,spec_helper}.rb src/main/java/spec/KeySpec.java \
        src/test/java/{AbstractTest,CartTest}.java test/{cart,helpers}.js test/{pay,lib}.sh
    selects 'a/cart_test.go b/cart.spec.ts spec/cart_spec.rb src/test/java/CartTest.java test/cart.js test/pay.sh'
}

test_the_recommendation_learns_from_full_runs() {
    shop
    edit checks/ledger.py
    commit_at 2026-02-02T00:00:00Z second
    jq -nc 'range(3) | {type: "test_run", id: "r\(.)", branch: "b\(.)", scope: "full",
        time: "2026-03-01T00:00Z", changed_files: ["tools/sync.py"],
        tests: [{id: "ledger", file: "checks/ledger.py", status: "failed"},
                {id: "gone", file: "checks/gone.py", status: "failed"}]}' | debrief ingest -q -
    edit tools/sync.py
    selects checks/ledger.py --recommended
    selects "checks/ledger.py $EVERYTHING" --scope full
}
