#!/usr/bin/env bash
# Usage: test_results.sh BUILD
# Imports generated test runs, and prints a Markdown table. RUNS=N sets their number; the targets
# are for 1000. A missed target is only reported; a lost result is a failure.
set -euo pipefail
export LC_ALL=C

readonly RUNS=${RUNS:-1000}
readonly TESTS=10000

debrief=$(cd "${1:?usage: test_results.sh BUILD}" && pwd -P)/debrief
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch

# events RUNS TESTS_PER_EVENT: the tests are not in name order, and one in 500 fails.
events() {
    awk -v runs="$1" -v part="$2" -v tests=$TESTS '
        function name(test,    file, id) {
            file = sprintf("tests/service%d/test_module_%d.py", test % 37, test / 20)
            id = sprintf("%s::test_handles_the_request_case_%d", file, test)
            return sprintf("{\"id\":\"%s\",\"file\":\"%s\",", id, file)
        }
        function status() {
            return rand() < 0.002 ? "\"failed\",\"error_signature\":\"AssertionError\"" : "\"passed\""
        }
        function event(run, first,    test) {
            printf "{\"type\":\"test_run\",\"id\":\"run-%d\",\"scope\":\"full\",\"tests\":[", run
            for (test = first; test < first + part; test++) {
                printf "%s%s", (test > first ? "," : ""), names[test]
                printf "\"status\":%s,\"duration_ms\":%d}", status(), exp(rand() * 9)
            }
            print "]}"
        }
        BEGIN {
            srand(1)
            for (test = 0; test < tests; test++)
                names[test] = name(test)
            for (run = 0; run < runs; run++)
                for (first = 0; first < tests; first += part)
                    event(run, first)
        }'
}

# measure NAME TARGET COMMAND...
measure() {
    local began
    began=$(date +%s%N)
    "${@:3}" >output
    echo "| $1 | $((($(date +%s%N) - began) / 1000000)) ms | $2 |"
}

# expect COUNT: as what the last measured command printed.
expect() {
    [ "$(cat output)" = "$1" ] || {
        echo "counted $(cat output), not $1" >&2
        exit 1
    }
}

# measure_cpu NAME TARGET COMMAND...
measure_cpu() {
    local TIMEFORMAT='%3U %3S'
    { time "${@:3}" >output 2>&3; } 3>&2 2>seconds
    echo "| $1 | $(awk '{ print ($1 + $2) * 1000 }' seconds) ms of CPU | $2 |"
}

# One changed module, in a repository of the tests that events names.
check_tests() {
    git init -q shop
    cd shop
    events 100 $TESTS >../million.jsonl
    mkdir -p src/service0 tests/service{0..36}
    head -n 1 ../million.jsonl | grep -o '"file":"[^"]*' | cut -d '"' -f 4 | sort -u | xargs touch
    printf '%s\n' "test_selection: {modules: [{match: '^(src|tests)/([^/]+)/', module: '\\2'}]}" >debrief.yml
    git add .
    git -c user.name=bench -c user.email=bench@example.com commit -qm start
    echo 'N = 1' >src/service0/core.py
    git add src
    "$debrief" ingest -q - <../million.jsonl
    measure_cpu 'check tests on a million results' '300 ms' "$debrief" check tests -q
    diff <(sort output) <(find tests/service0 -type f | sort)
    measure_cpu 'the same with --recommended' '300 ms' "$debrief" check tests -q --recommended
}

cd "$scratch"
events "$RUNS" $TESTS >runs.jsonl
events 1 10 >parts.jsonl
echo "| $RUNS runs of $TESTS tests | measured | target |"
echo '|---|---|---|'
measure import '60000 ms' "$debrief" ingest -q runs.jsonl
echo "| database | $(($(cat .debrief/debrief.db* | wc -c) / 1000000)) MB | 200 MB |"
measure 'list the runs' '' "$debrief" sql -q "SELECT count(*) FROM test_run WHERE scope = 'full'"
expect "$RUNS"
measure 'count the results in SQL' '' "$debrief" sql -q 'SELECT count(*) FROM test_result'
expect $((RUNS * TESTS))
measure "import one run in $((TESTS / 10)) parts" '' "$debrief" ingest -q --db parts.db parts.jsonl
"$debrief" sql -q --db parts.db 'SELECT count(*) FROM test_result' >output
expect $TESTS
check_tests
