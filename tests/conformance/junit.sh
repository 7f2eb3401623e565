# shellcheck shell=bash
# JUnit reports of real runners against their known counts.

test_junit_cases_match_the_table() {
    local file
    tail -n +2 "$CORPUS/tests/expected.tsv" >expected
    cut -f 1 expected | while read -r file; do
        printf '%s\t' "$file"
        "$BUILD/tests/conformance/junit_cases" "$CORPUS/tests/data/junit/$file"
    done >actual
    diff expected actual
    echo "# tests (junit): $(wc -l <actual) rows match"
}

test_junit_reports_with_cases_become_one_run() {
    local file cases
    while IFS=$'\t' read -r file cases _; do
        rm -rf .debrief
        debrief ingest "$CORPUS/tests/data/junit/$file" >"$OUT" 2>"$ERR" || true
        case $cases in
        - | 0) same "$file 0" "$file $(rows 'SELECT count(*) FROM test_run')" ;;
        *) same "$file 1" "$file $(rows 'SELECT count(*) FROM test_run')" ;;
        esac
    done < <(tail -n +2 "$CORPUS/tests/expected.tsv")
}
