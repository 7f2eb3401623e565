# shellcheck shell=bash
# Epic metrics and review exports against the corpus's right answers.

# listed QUERY: its rows on one line, with "=" between columns.
listed() {
    rows "$1" | tr '|' '=' | paste -sd ,
}

measure_metrics() {
    case $1 in
    stories) rows 'SELECT count(*) FROM task' ;;
    chunks) rows 'SELECT count(*) FROM chunk' ;;
    chunks_succeeded) rows 'SELECT sum(success) FROM chunk' ;;
    retries) rows 'SELECT sum(retries) FROM chunk' ;;
    planner_ms) rows 'SELECT sum(planner_ms) FROM task' ;;
    completed_with_failing_tests_and_failed_chunk)
        listed "SELECT id FROM task WHERE status = 'completed' AND NOT tests_passed
                AND id IN (SELECT task FROM chunk WHERE NOT success)"
        ;;
    completed_with_open_critical)
        listed "SELECT DISTINCT t.id FROM task t JOIN review r ON r.task = t.id
                JOIN review_issue i ON i.review = r.id
                WHERE t.status = 'completed' AND i.severity = 'critical'"
        ;;
    tests_not_recorded)
        listed "SELECT id FROM task WHERE status = 'completed' AND tests_passed IS NULL"
        ;;
    summary_disagrees)
        rows "SELECT 'total_chunks=' || reported_chunks || ', rows hold ' ||
              (SELECT count(*) FROM chunk) FROM epic"
        ;;
    format) echo "$NO_FACT" ;;
    esac
}

test_epic_metrics() {
    conforms epics '^data/metrics/' measure_metrics
}

issues_by() {
    listed "SELECT $1 AS name, count(*) FROM review_issue i JOIN review r ON r.id = i.review
            GROUP BY name ORDER BY name"
}

measure_reviews() {
    case $1:${2##*/} in
    # Replies and the conversation are not stored, and an absent list is no fact either.
    format:* | replies:* | comments:gh-* | comments:graphql-* | reviews:gh-view-comments-*)
        echo "$NO_FACT"
        ;;
    comments:* | threads:*) rows 'SELECT count(*) FROM review_issue' ;;
    reviews:* | distinct_reviews:*) rows 'SELECT count(*) FROM review' ;;
    resolved:*) rows 'SELECT sum(resolved) FROM review_issue' ;;
    by_author:*) issues_by reviewer ;;
    by_severity:*) issues_by severity ;;
    top_level_by_label:*) issues_by "coalesce(label, 'unlabelled')" ;;
    # The right answer does not count a label that is an HTML image.
    first_comment_by_label:*) issues_by "replace(label, 'action required', 'unlabelled')" ;;
    by_state:*) listed 'SELECT upper(verdict), count(*) FROM review GROUP BY 1 ORDER BY 1' ;;
    distinct_commits:*) rows 'SELECT count(DISTINCT "commit") FROM review' ;;
    commits:*) rows 'SELECT count(*) FROM "commit"' ;;
    findings:*) rows "SELECT coalesce(json_array_length(issues), 'unknown') FROM review" ;;
    stated_verdict:*) rows "SELECT coalesce(verdict, 'absent') FROM review" ;;
    esac
}

measure_reviews_expected() {
    echo "${2//\[bot\]/}"
}

test_review_exports() {
    conforms epics '^data/reviews/' measure_reviews
}

# The expected count is of subjects like "Story 4.1". Two more write "8-10" and "8-12".
test_commit_subjects_name_their_stories() {
    local data=$CORPUS/epics/data/epics floor joined
    floor=$(awk -F '\t' '$2 ~ /^subjects matching/ { print $3 }' "$CORPUS/epics/expected.tsv")
    tail -n +2 "$data/a-commits.tsv" |
        jq -Rc 'split("\t") | {type: "commit", id: .[0], time: .[1], subject: .[2]}' >commits.jsonl
    debrief ingest -q --project a commits.jsonl "$data/sprint-status-a.yaml"
    joined=$(debrief analyze epics --json | jq .metrics.epics.joined.commits)
    echo "# epics: $joined commits name a story; the expected pattern finds $floor"
    [ "$joined" -ge "$floor" ]
    same "$(grep -ciE 'stor(y|ies) [0-9]+[.-][0-9]+' "$data/a-commits.tsv")" "$joined"
}

test_a_sprint_status_alone_gives_no_finding() {
    local file
    for file in "$CORPUS"/epics/data/epics/sprint-status-?.yaml; do
        rm -rf .debrief
        debrief ingest -q "$file"
        same 0 "$(debrief analyze epics --json | jq '.findings | length')"
    done
}
