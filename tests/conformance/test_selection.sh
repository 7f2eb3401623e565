# shellcheck shell=bash
# Three projects' test histories against the reference figures.

HISTORY=$CORPUS/tests/data/history

# scores NAME REPLAY LEAST_CAUGHT FAILING
scores() {
    debrief ingest -q "$HISTORY/$1.jsonl.gz"
    debrief analyze test-selection --json --config "$HISTORY/$1.yml" | jq '.metrics["test-selection"]' >metrics
    same "$2" "$(jq -c '.replay | [.failing_runs, .caught_runs, .failures, .caught_failures, .flaky,
        (.selection_rate * 10000 | round)]' metrics)"
    same "[true,$4,true]" \
        "$(jq -c ".recommended | [.caught_runs >= $3, .failing_runs, .selection_rate <= 0.25]" metrics)"
    jq -r --arg name "$1" '.recommended |
        "# \($name): the recommendation catches \(.caught_runs) of \(.failing_runs) at \(.selection_rate)"' metrics
}

test_spark() {
    scores spark '[90,67,822,175,1,2169]' 41 47
}

test_commons_math() {
    scores commons-math '[106,101,127,119,0,803]' 40 43
}

test_jsoup() {
    scores jsoup '[93,84,110,94,0,2746]' 33 38
}
