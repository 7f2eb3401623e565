# shellcheck shell=bash
# The causes of real GuardKit logs, and the verdict on each log.

analyze_alone() {
    rm -rf .debrief
    debrief ingest -q "$CORPUS/guardkit/$1" 2>"$ERR"
    debrief analyze --json >"$OUT"
}

test_causes() {
    local file cause detail
    while IFS=$'\t' read -r file cause detail; do
        analyze_alone "$file"
        jq -e --arg cause "$cause" --arg detail "$detail" \
            'any(.metrics.failures.items[]; .cause == $cause and (.detail // "" | test($detail)))' \
            "$OUT" >/dev/null || fail "$file: no $cause with '$detail'"
    done < <(tail -n +2 "$CORPUS/guardkit/causes.tsv")
}

test_a_failed_log_gets_no_all_clear_and_a_healthy_one_no_warning() {
    local file outcome warnings
    while read -r file outcome; do
        analyze_alone "$file"
        warnings=$(jq '[.findings[] | select(.rule | test("^(work|story)-failed$"))
                        | select(.severity != "info")] | length' "$OUT")
        if [[ $outcome == *completed ]]; then
            same "$file 0" "$file $warnings"
        elif [[ $outcome == *failed ]] || grep -qF "$file" "$CORPUS/guardkit/causes.tsv"; then
            jq -e '.verdict | test("^(One|[0-9]+) problem")' "$OUT" >/dev/null ||
                fail "$file: $(jq .verdict "$OUT")"
        fi
    done < <(awk -F '\t' '$1 ~ /[.]log$/ && $2 == "outcome" { print $1, $3 }' \
        "$CORPUS/guardkit/expected.tsv")
}
