# shellcheck shell=bash
# Multi-agent review output against the corpus's right answers.

# An index brings its agent's verdict along, so each question is put to the file's own review.
own() {
    rows "SELECT $1 FROM review ORDER BY record = 'verdict' LIMIT 1"
}

# Improvements are no issues, but the table lists those of an index among its severities.
by_severity() {
    rows "SELECT upper(label) || '=' || count(*) FROM review_issue GROUP BY label
          UNION ALL SELECT 'IMP=' || improvements FROM review WHERE record = 'index' AND improvements
          ORDER BY 1" | paste -sd ,
}

measure() {
    case $1 in
    format)
        own "CASE WHEN record = 'index' THEN 'findings-index'
                  WHEN record = 'verdict' THEN 'verdict-json' ELSE 'result of a run' END"
        ;;
    index_entries) own 'json_array_length(issues) + improvements' ;;
    findings) own "coalesce(json_array_length(issues), 'no findings array')" ;;
    by_severity) by_severity ;;
    stated_verdict | status) own "coalesce(verdict, 'absent')" ;;
    improvements) own improvements ;;
    agents_launched) own reviewers_launched ;;
    agents_completed) own reviewers_completed ;;
    declared_counts | counts_in_summary) own reported_counts ;;
    findings_count_field) own "coalesce(json_array_length(issues), 'unknown')" ;;
    tokens_spent_field) own "coalesce(tokens, 'unknown')" ;;
    timestamp) debrief export --type review | jq -r .time ;;
    *) echo "no way to measure $1" ;;
    esac
}

# Verdicts are stored in lower case, a 0 means unknown, and one importer reads both run results.
measure_expected() {
    case $1:$2 in
    stated_verdict:* | status:*) echo "${2,,}" ;;
    *_field:0) echo unknown ;;
    format:findings-json | format:run-verdict-json) echo 'result of a run' ;;
    *) echo "$2" ;;
    esac
}

test_each_file() {
    conforms epics '^data/verdicts/' measure
}

test_the_views_of_the_real_run_belong_together() {
    exits 0 debrief ingest --strict "$CORPUS/epics/data/verdicts/run"
    same '5|1|3|2' "$(rows 'SELECT count(*), count(DISTINCT subject), count(DISTINCT reviewer),
                                   count(DISTINCT "group") FROM review')"
}

test_unrelated_results_in_one_folder_stay_apart() {
    exits 0 debrief ingest --strict "$CORPUS/epics/data/verdicts"
    same '7|7' "$(rows "SELECT count(*), count(DISTINCT subject) FROM review
                        WHERE record IN ('merged', 'totals')")"
}
