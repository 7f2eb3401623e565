# shellcheck shell=bash
# What git itself says: commits, changes between versions, and unmerged epic branches.

METRICS=docs/sprint-artifacts/epic-1-metrics.json

# write_metrics ID=STATUS...: the metrics of epic 1 with these stories.
write_metrics() {
    mkdir -p "${METRICS%/*}"
    jq -n '{epic_id: "1", workflow_version: "2.2-chunked", stories: [$ARGS.positional[] |
            split("=") | {story_id: .[0], final_status: .[1], chunk_metrics: []}]}' \
        --args "$@" >"$METRICS"
}

facts_added() {
    debrief ingest --json "$@" | jq .facts_added
}

test_commits_are_read_with_their_files_and_markers() {
    write_metrics a=completed
    commit_at 2025-03-01T10:00:00Z 'Record the epic'
    echo x >cart.c
    commit_at 2025-03-01T11:00:00Z "$(printf '%s\n' 'code-review: tidy the cart' '' \
        '* Zen-MCP-Review: approved (two-phase)' '  continuation-id: Ab12' '' 'More prose.' \
        'continuation-id: Ab12' 'ZEN_REVIEW_OVERRIDE: the reviewer is down')"
    exits 0 debrief ingest
    same "$(git rev-parse HEAD)|code-review: tidy the cart|0|" \
        "$(rows 'SELECT id, subject, is_merge + 0, branch FROM "commit" ORDER BY time DESC LIMIT 1')"
    same '[["cart.c"],["continuation-id: Ab12","zen-mcp-review: approved (two-phase)","zen_review_override: the reviewer is down"]]' \
        "$(debrief export | jq -c 'select(.type == "commit" and .files == ["cart.c"]) | [.files, .review_markers]')"
    same 0 "$(facts_added)"
    commit_at 2025-03-01T12:00:00Z 'One more'
    same 1 "$(facts_added)"
}

test_without_workflow_files_only_markers_bring_commits() {
    commit_at 2025-03-01T10:00:00Z $'Start\n\npr-number: 4'
    same 0 "$(facts_added)"
    commit_at 2025-03-01T11:00:00Z $'Go on\n\ngemini-review: approved'
    echo '<testsuite name="s"><testcase name="t"/></testsuite>' >results.xml
    exits 0 debrief ingest results.xml
    same 0 "$(rows 'SELECT count(*) FROM "commit"')"
    same 2 "$(facts_added)"
}
