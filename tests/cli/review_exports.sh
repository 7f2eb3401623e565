# shellcheck shell=bash
# Importing reviews that were exported from GitHub or printed by Codex.

REVIEW=5000000001

# comment ID BODY [MEMBERS]: an inline comment of the REST API, on one line.
comment() {
    jq -cn --arg body "$(printf '%b' "$2")" "{id: $1, pull_request_review_id: $REVIEW, body: \$body,
        user: {login: \"lint[bot]\"}, path: \"src/a.c\", line: null, original_line: 4,
        commit_id: \"bbbb222\", original_commit_id: \"aaaa111\", created_at: \"2026-01-05T10:00:00Z\",
        pull_request_url: \"https://example.com/repos/o/r/pulls/3\"} + {${3:-}}"
}

test_the_exports_of_one_review_merge() {
    { comment 1 'Leak'; comment 2 'Fixed' 'in_reply_to_id: 1'; } | jq -s . >comments.json
    echo "[{\"id\":$REVIEW,\"user\":{\"login\":\"lint[bot]\"},\"state\":\"COMMENTED\"}]" >reviews.json
    for node in PRR_kwDOAAERcM8AAAABKgXyAQ MDE3OlB1bGxSZXF1ZXN0UmV2aWV3NTAwMDAwMDAwMQ==; do
        echo "{\"reviews\":[{\"id\":\"$node\",\"author\":{\"login\":\"lint\"},\"state\":\"COMMENTED\"}]}"
    done >gh.json
    exits 0 debrief ingest --strict gh.json reviews.json
    same 'lint|commented|' "$(rows 'SELECT reviewer, verdict, issues FROM review')"
    exits 0 debrief ingest --strict comments.json
    same 'pr|pull request #3|aaaa111|' "$(rows 'SELECT scope, subject, "commit", iteration FROM review')"
    same '1|unknown|Leak|src/a.c|4' "$(rows 'SELECT id, severity, summary, file, line FROM review_issue')"
}

test_each_bot_marks_severity_in_its_own_way() {
    {
        comment 1 '![security-high](u) ![critical](u)\n\nOne'
        comment 2 '_⚠️ Potential issue_ | _🟠 Major_\n<details>\n<details>x</details>y</details>\n**Two**'
        comment 3 '<!-- {"a":\n1} -->\n🚩 **Three &amp; snake_case**'
        comment 4 '<img src="u" alt="Action required">\n\n1\\. Four'
        comment 5 '**<sub>![P0 Badge](u)</sub> Five**'
        comment 6 '### Six\n\n**Medium Severity**'
        comment 7 '[nitpick] See [seven](u)'
        comment 8 '~~~\nhigh\n~~~\nHigh load on List<T>'
    } >comments.json
    exits 0 debrief ingest --strict comments.json
    same 'critical|critical|One
high|major|Two
low|flag|Three & snake_case
high|action required|Four
critical|p0|Five
medium|medium|Six
low|nitpick|See seven
unknown||High load on List<T>' "$(rows 'SELECT severity, label, summary FROM review_issue ORDER BY id')"
}

test_pages_and_wrappings_change_nothing() {
    { comment 1 'One' | jq -s .; comment 2 'Two' | jq -s .; } >pages.json
    jq -s . pages.json >slurped.json
    jq -s '{result: add}' pages.json >wrapped.json
    { printf 'Comments:\n\n~~~json\n'; jq -s add pages.json; echo '~~~'; } | tr '~' '\140' >fenced.md
    for file in pages.json slurped.json wrapped.json fenced.md; do
        rm -rf .debrief
        exits 0 debrief ingest --strict "$file"
        same 2 "$(rows 'SELECT json_array_length(issues) FROM review')"
    done
}

test_threads_say_what_was_resolved() {
    jq -n '{author: {login: "ann"}, body: "Off by one"} as $first | {data: {repository: {pullRequest: {
        number: 8,
        reviews: {nodes: [{id: "r1", state: "CHANGES_REQUESTED", author: {login: "ann"},
                           comments: {nodes: [$first]}},
                          {id: "r2", state: "APPROVED", author: {login: "bob"}, comments: {nodes: []}}]},
        reviewThreads: {nodes: [
            {isResolved: true, path: "a.c", comments: {nodes: [$first, {body: "Done"}]}},
            {isResolved: false, comments: {nodes: [{author: {login: "cy"}, body: "Typo"}]}}]}}}}}' >q.json
    exits 0 debrief ingest --strict q.json
    same $'ann|1\nbob|0\ncy|1' "$(rows "SELECT reviewer, json_array_length(issues) FROM review
                                        WHERE subject = 'pull request #8' ORDER BY 1")"
    same $'Off by one|a.c|1\nTypo||0' "$(rows 'SELECT summary, file, resolved FROM review_issue ORDER BY 1')"
}

test_notices_and_talk_are_no_reviews() {
    jq -n '{url: "https://example.com/o/r/pull/3",
        reviews: [{id: "r1", author: {login: "copilot-pull-request-reviewer"}, state: "COMMENTED",
                   body: "Copilot was unable to review this pull request."}],
        comments: [{id: "c1", author: {login: "ann"}, body: "## Code review feedback addressed"},
                   {id: "c2", author: {login: "claude"}, body: "## Code Review\nFine."}],
        commits: [{oid: "aaaa111", messageHeadline: "Add a parser"}]}' >view.json
    exits 0 debrief ingest --strict view.json
    same 'claude|pull request #3|' "$(rows 'SELECT reviewer, subject, issues FROM review')"
    same 'aaaa111|Add a parser' "$(rows 'SELECT id, subject FROM "commit"')"
}

test_codex_reviews() {
    jq -n '{overall_correctness: "patch is incorrect", findings: [{title: "[P1] Check the size",
        code_location: {absolute_file_path: "/home/wilma/shop/a.c", line_range: {start: 7}}}]}' >r1.json
    jq '{result: .}' r1.json >r1-wrapped.json
    echo '{"verdict":"approve","findings":[],"next_steps":[]}' >r2.json
    echo '{"target":{"mode":"branch"},"codex":{"status":0,"stdout":"Fine."}}' >r3.json
    echo '{"target":{"mode":"branch"},"codex":{"status":1,"stdout":""}}' >r4.json
    exits 0 debrief ingest --strict r*.json
    same $'|\napprove|0\npatch is incorrect|1' \
        "$(rows 'SELECT verdict, json_array_length(issues) FROM review ORDER BY 1')"
    same 'high|p1|Check the size|~/shop/a.c|7' \
        "$(rows 'SELECT severity, label, summary, file, line FROM review_issue')"
}

test_similar_json_stays_unrecognised() {
    echo '{"reviews":[{"author":"ann","rating":5,"body":"Good kettle"}],"comments":[]}' >shop.json
    echo '[{"user":"ann","state":"approved","submitted_at":"2026-01-05","body":"Taxi"}]' >claims.json
    echo '{"verdict":"guilty","findings":[],"next_steps":[]}' >court.json
    for file in shop.json claims.json court.json; do
        exits 3 debrief ingest "$file"
    done
}

test_overwritten_and_deleted_exports_are_read_from_git() {
    mkdir .claude
    comment 1 'One' >.claude/pr_comments.json
    commit_at 2026-01-05T10:00:00Z 'First round'
    comment 2 'Two' 'pull_request_review_id: 6' >.claude/pr_comments.json
    commit_at 2026-01-05T11:00:00Z 'Second round'
    rm .claude/pr_comments.json
    commit_at 2026-01-05T12:00:00Z 'Tidy'
    exits 0 debrief ingest
    same 2 "$(rows 'SELECT count(*) FROM review')"
}

codex_result() {
    echo '{"verdict": "approve", "findings": [], "next_steps": []}'
}

test_equal_codex_reviews_are_told_apart_by_their_flags_in_any_order() {
    local order name
    local -A flags=([bare]='' [one]='--commit aaaa111' [two]='--commit bbbb222 --time 2026-01-05'
        [three]='--commit bbbb222 --time 2026-01-06')
    for order in 'bare one two three' 'three two one bare'; do
        rm -rf .debrief
        for name in $order; do
            codex_result >"$name.json"
            # shellcheck disable=SC2086 # several words
            debrief ingest "$name.json" ${flags[$name]}
        done
        same 'aaaa111 bbbb222 bbbb222' "$(rows 'SELECT "commit" FROM review ORDER BY 1' | paste -sd ' ')"
    done
}

test_a_review_that_was_left_lying_or_checked_out_again_is_no_new_review() {
    codex_result >codex-review.json
    debrief ingest codex-review.json --commit aaaa111
    debrief ingest codex-review.json --commit bbbb222
    commit_at 2026-03-01T00:00:00Z 'keep the review'
    touch -d 2026-03-02 codex-review.json
    debrief ingest codex-review.json --commit cccc333
    same aaaa111 "$(rows 'SELECT "commit" FROM review')"
}

# page ID HAS_NEXT: as gh prints it, with no line end.
page() {
    jq -cjn "{data: {repository: {pullRequest: {number: 3, reviews: {totalCount: 2,
        pageInfo: {hasNextPage: $2}, nodes: [{databaseId: $1, state: \"APPROVED\", author: {login: \"a\"}}]}}}}}"
}

test_pages_in_a_row_are_read_and_missing_ones_are_told() {
    page 1 true >first.json
    page 2 false >last.json
    cat first.json last.json >both.json
    exits 0 debrief ingest --strict both.json
    lacks "$ERR" pages
    same 2 "$(rows 'SELECT count(*) FROM review')"
    for file in first.json last.json; do
        exits 0 debrief ingest $file
        holds "$ERR" "the 'reviews' of pull request #3 have more pages than this file holds"
    done
}
