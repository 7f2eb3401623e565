# shellcheck shell=bash
# Importing JUnit XML.

REPORTS=target/surefire-reports

# write_suite FILE SUITE: the cases come from standard input.
write_suite() {
    mkdir -p "$(dirname "$1")"
    {
        echo "<testsuites><testsuite name='$2' tests='99' timestamp='${STAMP:-2026-01-05T08:00:00}'>"
        cat
        echo '</testsuite></testsuites>'
    } >"$1"
}

# write_class NAME SECONDS [OUTCOME]
write_class() {
    mkdir -p $REPORTS
    cat >"$REPORTS/TEST-shop.$1.xml" <<END
<testsuite name="shop.$1">
  <properties><property name="user.home" value="/home/private"/></properties>
  <testcase classname="shop.$1\$Inner" name="works" time="$2">${3:-}</testcase>
</testsuite>
END
}

write_passing() {
    write_suite "$1" pytest <<<'<testcase classname="tests.test_cart" name="test_sum"/>'
}

create() {
    local file
    for file; do
        mkdir -p "$(dirname "$file")"
        touch "$file"
    done
}

results() {
    rows "SELECT json_extract(value, '$.$1') FROM test_run, json_each(tests)
          ORDER BY json_extract(value, '$.id')" | paste -sd ' '
}

runs() {
    rows "SELECT json_array_length(tests) AS size, scope FROM test_run ORDER BY 1, 2" | paste -sd ' '
}

test_junit_equal_cases_merge() {
    write_suite junit.xml cart <<'END'
<testcase classname="C" name="a" time="1,200.5"><failure/></testcase>
<testcase classname="C" name="a" time="0,25"/>
<testcase classname="C" name="b" time="-1"><failure/></testcase>
<testcase classname="C" name="b"><error/></testcase>
<testcase classname="C" name="c" time="1"><flakyFailure type="Timeout"/></testcase>
<testcase classname="C" name="d" time="0" status="disabled"/>
<testcase classname="C" name="e" time="0"><skipped message="Unable to find executable"/></testcase>
END
    debrief ingest --strict junit.xml
    same 'failed failed flaky skipped error' "$(results status)"
    same '1200750  1000 0 0' "$(results duration_ms)"
}

test_junit_pytest_attempts_are_not_passes() {
    write_suite junit.xml pytest <<'END'
<testcase classname="t" name="a"/><testcase classname="t" name="a"><failure/></testcase>
<testcase classname="t" name="b"/><testcase classname="t" name="b"/>
END
    debrief ingest junit.xml
    same 'failed flaky' "$(results status)"
}

test_junit_another_browser_is_no_retry() {
    cat >junit.xml <<'END'
<testsuites>
<testsuite name="till.spec.ts" hostname="firefox"><testcase classname="till.spec.ts" name="pays"><failure/></testcase></testsuite>
<testsuite name="till.spec.ts" hostname="webkit"><testcase classname="till.spec.ts" name="pays"/></testsuite>
</testsuites>
END
    debrief ingest junit.xml
    same failed "$(results status)"
}

test_junit_pytest_is_known_under_another_suite_name() {
    cat >junit.xml <<'END'
<testsuites name="pytest tests"><testsuite name="till">
<testcase classname="t" name="a"/><testcase classname="t" name="a"/><testcase classname="t" name="a"><failure/></testcase>
<testcase classname="t" name="b"/><testcase classname="t" name="b"/>
</testsuite></testsuites>
END
    debrief ingest junit.xml
    same 'failed flaky' "$(results status)"
}

test_junit_go_and_gradle_repeat_a_case_to_retry_it() {
    write_suite go.xml till <<'END'
<properties><property name="go.version" value="go1.24"/></properties>
<testcase classname="a" name="TestPay"><failure/></testcase><testcase classname="a" name="TestPay"/>
END
    cat >gradle.xml <<'END'
<testsuite name="b.Till">
<testcase classname="b.Till" name="[1] 0"><failure/></testcase><testcase classname="b.Till" name="[1] 0"/>
<testcase classname="b.Till" name="pays()"><failure/></testcase><testcase classname="b.Till" name="pays()"/>
</testsuite>
END
    debrief ingest go.xml gradle.xml
    same 'flaky failed flaky' "$(results status)"
}

test_junit_node_tells_cases_apart_by_their_suites() {
    create test/till.test.js
    commit_at 2026-01-01T00:00:00Z start
    cat >junit.xml <<'END'
<testsuites>
<testsuite name="cart"><testsuite name="add"><testcase classname="test" name="works"/></testsuite></testsuite>
<testsuite name="tax"><testsuite name="add"><testcase classname="test" name="works"><failure/></testcase></testsuite></testsuite>
<testcase classname="test" name="/ci/test/till.test.js"><failure/></testcase>
</testsuites>
END
    debrief ingest junit.xml
    same 'passed failed failed' "$(results status)"
    same '  test/till.test.js' "$(results file)"
}

test_junit_a_suite_that_did_not_load_is_an_error() {
    cat >junit.xml <<'END'
<testsuites>
<testsuite name="a.test.js" tests="0" errors="1"/>
<testsuite name="b.test.js" errors="1"><error message="cannot find module"/></testsuite>
<testsuite name="c.test.js"><testcase name="works"/></testsuite>
<testsuite name="d.test.js" tests="0" errors="0"/>
</testsuites>
END
    debrief ingest junit.xml
    same 'error error passed' "$(results status)"
    echo '<testsuites errors="1"><testsuite><testcase name="works"/></testsuite></testsuites>' >totals.xml
    debrief ingest --json totals.xml >"$OUT"
    holds "$OUT" 'names no failed test'
}

test_junit_several_roots_and_control_bytes() {
    local group
    for group in cart till; do
        printf '<?xml version="1.0"?>\n<testsuites><testsuite name="%s"><testcase name="t">' $group
        printf '<failure><![CDATA[\033[31m\0\351]]>&#27;</failure></testcase></testsuite></testsuites>\n'
    done >junit.xml
    debrief ingest --strict junit.xml
    same 'cart::t till::t' "$(results id)"
}

test_junit_entities_are_not_expanded() {
    echo hidden >note.txt
    cat >junit.xml <<'END'
<!DOCTYPE testsuite [<!ENTITY a "expanded"><!ENTITY b SYSTEM "note.txt">]>
<testsuite name="s"><testcase classname="C" name="&a;&b;&lt;"/></testsuite>
END
    debrief ingest junit.xml
    same 'C::&a;&b;<' "$(results id)"
}

test_junit_tests_are_mapped_to_files() {
    create tests/test_cart.py web/cart.test.js a/util_test.py b/util_test.py test/TillTest.php
    mkdir -p till
    printf 'package till\nfunc TestPay(t *testing.T) {}\n' >till/pay_test.go
    echo 'cmocka_unit_test(test_io); cmocka_run_group_tests_name("cart", t)' >tests/cart.c
    echo 'cmocka_unit_test(test_io); cmocka_run_group_tests_name("till", t)' >tests/till.c
    commit_at 2026-01-05T07:00:00Z tests
    rm tests/test_cart.py
    create tests/test_new.py
    write_suite junit.xml till <<'END'
<testcase classname="T" name="a" file="/home/private/ci/test/TillTest.php"/>
<testcase classname="example.com/shop/till" name="TestPay/cash"/>
<testcase classname="tests.test_cart.TestSum" name="a[/home/private/x]"/>
<testcase classname="tests.test_new" name="a"><failure message="secret 12"/></testcase>
<testcase name="test_io"/>
<testcase classname="util_test" name="a"/>
<testcase classname="web\cart.test.js" name="a"/>
END
    debrief ingest junit.xml --commit "$(git rev-parse --short HEAD)"
    same 'test/TillTest.php till/pay_test.go tests/test_cart.py tests/test_new.py tests/till.c  web/cart.test.js' \
        "$(results file)"
    same "$(git rev-parse HEAD)|" "$(rows 'SELECT "commit", changed_files FROM test_run')"
    debrief export >"$OUT"
    lacks "$OUT" private
    lacks "$OUT" secret
}

test_junit_classes_of_a_folder_are_one_run() {
    create src/test/java/shop/{Cart,Till}Test.java
    commit_at 2026-01-05T07:00:00Z tests
    write_class CartTest 0.1
    write_class TillTest 0.2 '<failure/>'
    debrief ingest --scope full
    debrief ingest
    cp -r $REPORTS "$PLACE/copy"
    debrief ingest --scope full "$PLACE/copy"
    same '2|full' "$(runs)"
    same 'src/test/java/shop/CartTest.java src/test/java/shop/TillTest.java' "$(results file)"
}

test_junit_classes_left_from_a_full_run_stay_with_it() {
    write_class CartTest 0.1
    write_class TillTest 0.2
    debrief ingest --scope full
    write_class CartTest 0.3
    debrief ingest --scope targeted
    debrief ingest
    same '1|targeted 2|full' "$(runs)"
}

test_junit_a_pause_ends_a_run() {
    write_class CartTest 0.1
    write_class TillTest 0.2
    touch -d '1 hour ago' $REPORTS/*
    write_class TaxTest 0.3
    debrief ingest
    same '1| 2|' "$(runs)"
}

test_junit_an_overwritten_report_is_a_new_run() {
    write_passing junit.xml
    debrief ingest
    debrief ingest --scope full
    same '1|full' "$(runs)"
    STAMP=2026-01-05T08:00:09 write_passing junit.xml
    debrief ingest --scope targeted
    same '1|full 1|targeted' "$(runs)"
}

test_junit_side_files_describe_runs() {
    write_passing out/quick.xml
    STAMP=2026-01-05T08:00:09 write_passing out/all.xml
    echo '{"commit": "abc1", "scope": "full"}' >out/debrief-run.json
    echo '{"commit": "abc1", "scope": "targeted", "changed_files": ["cart.py"]}' \
        >out/quick.xml.debrief-run.json
    debrief ingest --strict out
    same $'abc1|targeted|["cart.py"]\nabc1|full|' \
        "$(rows 'SELECT "commit", scope, changed_files FROM test_run ORDER BY time')"
    echo '{"scope": "most"}' >out/debrief-run.json
    exits 3 debrief ingest out/all.xml
    holds "$ERR" "'scope' is neither full nor targeted"
}

test_junit_commit_comes_from_a_property_before_ci() {
    write_passing junit-1.xml
    STAMP=2026-01-06T08:00:00 write_suite junit-2.xml s <<'END'
<properties><property name="commit" value="bbbb"/></properties><testcase classname="C" name="a"/>
END
    GITHUB_ACTIONS=true GITHUB_SHA=aaaa GITHUB_REF_NAME=main debrief ingest
    STAMP=2026-01-07T08:00:00 write_passing junit-3.xml
    GITLAB_CI=true CI_COMMIT_SHA=cccc CI_COMMIT_REF_NAME=cart debrief ingest
    same $'aaaa|main|\nbbbb||\ncccc|cart|' \
        "$(rows 'SELECT "commit", branch, scope FROM test_run ORDER BY time')"
}

test_junit_a_truncated_report_stores_nothing() {
    write_passing whole.xml
    head -n 2 whole.xml >junit.xml
    exits 3 debrief ingest junit.xml
    holds "$ERR" junit.xml
    holds "$ERR" 'line 2: the report is truncated'
    same '' "$(runs)"
}

test_junit_a_broken_class_holds_back_its_run() {
    local size
    write_class CartTest 0.1
    for size in 60 0; do
        write_class TillTest 0.2
        truncate -s $size $REPORTS/TEST-shop.TillTest.xml
        exits 3 debrief ingest --strict
        holds "$ERR" 'its test run is incomplete'
        same '' "$(runs)"
    done
    write_class TillTest 0.2
    debrief ingest --strict
    same '2|' "$(runs)"
}

test_junit_reports_are_found_in_modules_only() {
    create packages/web/package.json node_modules/dep/package.json
    write_passing packages/web/junit.xml
    write_passing node_modules/dep/junit.xml
    write_passing tests/samples/junit.xml
    debrief ingest --json >"$OUT"
    same packages/web/junit.xml "$(rows 'SELECT source_file FROM test_run')"
    lacks "$OUT" node_modules
    lacks "$OUT" samples
}

test_junit_equal_undated_runs_are_told_apart_by_their_flags_in_any_order() {
    local order name
    local -A flags=([bare]='' [vague]='--commit aaaa111' [late]='--commit aaaa111 --time 2026-01-06'
        [early]='--commit aaaa111 --time 2026-01-05' [other]='--commit bbbb222')
    for name in "${!flags[@]}"; do
        echo '<testsuite name="pytest"><testcase classname="t" name="a"/></testsuite>' >"$name.xml"
    done
    for order in 'bare vague early late other' 'other late early vague bare' 'other bare early vague late'; do
        rm -rf .debrief
        for name in $order; do
            # shellcheck disable=SC2086 # several words
            debrief ingest "$name.xml" ${flags[$name]}
        done
        same 'aaaa111|1 aaaa111|1 bbbb222|1' \
            "$(rows 'SELECT "commit", json_array_length(tests) FROM test_run ORDER BY 1' | paste -sd ' ')"
        same 3 "$(rows 'SELECT count(*) FROM test_lists')"
    done
}

test_junit_flags_that_come_later_part_a_run_from_its_equal() {
    echo '<testsuite name="pytest"><testcase classname="t" name="a"/></testsuite>' | tee a.xml >b.xml
    debrief ingest b.xml --commit bbbb222
    debrief ingest a.xml
    debrief ingest a.xml --commit aaaa111
    same '1| 1|' "$(runs)"
}
