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
    debrief ingest --json | jq .facts_added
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

changes() {
    rows "SELECT fact, field, old, new, substr(time, 9, 2) FROM change WHERE fact_type = 'task'
          ORDER BY time, \"order\", fact" | paste -sd ' '
}

statuses() {
    rows 'SELECT id, status FROM task ORDER BY id' | paste -sd ' '
}

test_versions_give_changes_once() {
    write_metrics a=failed b=failed
    commit_at 2025-03-01T10:00:00Z first
    exits 0 debrief ingest
    same '' "$(changes)"
    write_metrics a=completed c=skipped
    commit_at 2025-03-02T10:00:00Z second
    exits 0 debrief ingest
    local expected='a|status|failed|completed|02 b|id|failed||02 c|id||skipped|02'
    same "$expected" "$(changes)"
    same "$(git rev-parse HEAD)" "$(rows 'SELECT DISTINCT "commit" FROM change')"
    same 'a|01 b|01 c|02' "$(rows 'SELECT id, substr(time, 9, 2) FROM task ORDER BY id' | paste -sd ' ')"
    debrief export >"$PLACE/facts.jsonl"
    git clone -q . "$PLACE/copy/shop"
    cd "$PLACE/copy/shop" || exit
    exits 0 debrief ingest
    same "$expected" "$(changes)"
    same 0 "$(debrief ingest --json "$PLACE/facts.jsonl" | jq .facts_added)"
}

test_a_rewritten_duration_is_a_change() {
    write_metrics a=completed
    for end in 10:20 12:00; do
        jq --arg time "2025-03-01T$end:00Z" '.start_time = "2025-03-01T10:00:00Z" | .end_time = $time' \
            "$METRICS" >"$OUT"
        cp "$OUT" "$METRICS"
        commit_at 2025-03-02T10:00:00Z "until $end"
    done
    exits 0 debrief ingest
    same 'epic|1|2025-03-01T10:20:00Z|2025-03-01T12:00:00Z' \
        "$(rows "SELECT fact_type, fact, old, new FROM change WHERE field = 'end_time'")"
}

test_an_uncommitted_change_counts_once() {
    write_metrics a=failed
    commit_at 2025-03-01T10:00:00Z first
    write_metrics a=skipped
    touch -d 2025-02-03T10:00:00Z "$METRICS"
    exits 0 debrief ingest
    same 'a|status|failed|skipped|03 a|skipped' "$(changes) $(statuses)"
    write_metrics a=completed
    touch -d 2025-03-04T10:00:00Z "$METRICS"
    exits 0 debrief ingest "$METRICS"
    same 'a|status|failed|completed|04' "$(changes)"
    commit_at 2025-03-05T10:00:00Z second
    exits 0 debrief ingest
    same 'a|status|failed|completed|05' "$(changes)"
}

test_moves_and_broken_versions_lose_no_change() {
    METRICS=old/place.json write_metrics a=failed
    commit_at 2025-03-01T10:00:00Z first
    METRICS=old/place.json write_metrics a=skipped
    commit_at 2025-03-02T10:00:00Z second
    git mv old/place.json old/epic-1-metrics.json
    commit_at 2025-03-03T10:00:00Z rename
    rm -r old
    write_metrics a=failed
    commit_at 2025-03-04T10:00:00Z 'move and edit'
    echo '{"epic_id": ' >"$METRICS"
    commit_at 2025-03-05T10:00:00Z broken
    write_metrics a=completed
    commit_at 2025-03-06T10:00:00Z mended
    exits 0 debrief ingest
    same 'a|status|failed|skipped|02 a|status|skipped|failed|04 a|status|failed|completed|06' "$(changes)"
}

test_the_newest_version_holds_whatever_the_clock_says() {
    for status in skipped failed completed; do
        write_metrics "a=$status"
        commit_at 2025-03-01T10:00:00Z "$status"
    done
    git checkout -q -b side HEAD~1
    write_metrics a=skipped
    commit_at 2025-03-02T10:00:00Z 'a later version that the merge drops'
    git checkout -q main
    git -c user.name=test -c user.email=test@example.com merge -q -s ours --no-commit side
    commit_at 2025-03-03T10:00:00Z merge
    exits 0 debrief ingest
    same 'a|completed' "$(statuses)"
    same 'a|status|skipped|failed|01 a|status|failed|completed|01 a|status|failed|skipped|02' "$(changes)"
    same merge "$(rows 'SELECT subject FROM "commit" WHERE is_merge')"
}

test_a_rebase_doubles_no_change() {
    write_metrics a=failed
    commit_at 2025-03-01T10:00:00Z first
    write_metrics a=completed
    commit_at 2025-03-02T10:00:00Z second
    exits 0 debrief ingest
    git -c user.name=test -c user.email=test@example.com commit -q --amend --no-edit
    exits 0 debrief ingest
    same 'a|status|failed|completed|02' "$(changes)"
    same "$(git rev-parse HEAD)" "$(rows 'SELECT "commit" FROM change')"
}

test_unmerged_epic_branches_are_read() {
    commit_at 2025-03-01T10:00:00Z start
    git branch epic-0
    git checkout -q -b epic-1
    write_metrics a=failed
    commit_at 2025-03-02T10:00:00Z metrics
    git checkout -q -b spike main
    write_metrics z=failed
    commit_at 2025-03-02T11:00:00Z 'no epic branch'
    git checkout -q main
    git clone -q . "$PLACE/copy/shop"
    exits 0 debrief ingest
    same 'a|failed' "$(statuses)"
    same 0 "$(facts_added)"
    git checkout -q epic-1
    write_metrics a=completed
    commit_at 2025-03-03T10:00:00Z fixed
    git checkout -q main
    same 1 "$(debrief ingest --json | jq .versions_read)"
    same 'a|status|failed|completed|03 a|completed' "$(changes) $(statuses)"
    same 'start| metrics|epic-1 fixed|epic-1' \
        "$(rows 'SELECT subject, branch FROM "commit" ORDER BY time' | paste -sd ' ')"
    cd "$PLACE/copy/shop" || exit
    exits 0 debrief ingest
    same 'a|failed epic-1' "$(statuses) $(rows 'SELECT max(branch) FROM "commit"')"
}

test_an_epic_branch_does_not_undo_what_head_did() {
    write_metrics a=failed b=failed
    commit_at 2025-03-01T10:00:00Z first
    git branch epic-1
    write_metrics a=completed b=failed
    commit_at 2025-03-02T10:00:00Z 'a is done'
    git checkout -q epic-1
    write_metrics a=failed b=completed
    commit_at 2025-03-03T10:00:00Z 'b is done'
    git checkout -q main
    exits 0 debrief ingest
    same 'a|completed b|completed' "$(statuses)"
}

test_a_shallow_clone_invents_nothing_and_is_read_again_when_deepened() {
    write_metrics a=failed
    commit_at 2025-03-01T10:00:00Z first
    write_metrics a=completed
    commit_at 2025-03-02T10:00:00Z second
    git clone -q --depth 1 "file://$PWD" "$PLACE/copy"
    cd "$PLACE/copy" || exit
    exits 0 debrief ingest
    same 'second||0' "$(changes)$(rows 'SELECT subject, files, is_root FROM "commit"')"
    git fetch -q --unshallow
    exits 0 debrief ingest
    same 'a|status|failed|completed|02' "$(changes)"
    same first "$(rows 'SELECT subject FROM "commit" WHERE is_root')"
}

test_files_outside_bring_the_commits_of_the_named_repository() {
    commit_at 2025-03-01T10:00:00Z first
    METRICS=$PLACE/records/epic-1-metrics.json write_metrics a=completed
    cd "$PLACE/records" || exit
    exits 0 debrief ingest --repo "$PLACE/shop" --db "$PLACE/facts.db" epic-1-metrics.json
    same 'shop|first' "$(DEBRIEF_DB=$PLACE/facts.db rows 'SELECT project, subject FROM "commit"')"
}

test_long_histories_and_large_commits_are_read_whole() {
    git init -q -b main
    awk 'function commit(ref, n) {
             printf "commit refs/heads/%s\ncommitter a <a@example.com> %d +0000\ndata 2\nc\n", ref, 1767225600 + n
         }
         function put(path, text) { printf "M 100644 inline %s\ndata %d\n%s\n", path, length(text), text }
         BEGIN {
             commit("main", 0)
             put("sprint-status.yaml", "development_status:\n  epic-0: done\n")
             for (n = 1; n <= 1100; n++) put("src/" n, "x")
             for (n = 1; n < 10100; n++) commit("main", n)
             for (n = 1; n <= 55; n++) {
                 commit("epic-" n, 20000 + n)
                 print "from refs/heads/main"
                 put("sprint-status.yaml", "development_status:\n  epic-" n ": done\n")
             }
         }' | git fast-import --quiet
    git reset -q --hard
    exits 0 debrief ingest --strict sprint-status.yaml
    same '10100|1101' "$(rows 'SELECT count(*), max(json_array_length(files)) FROM "commit"')"
    exits 0 debrief ingest --strict
    same 56 "$(rows 'SELECT count(*) FROM epic')"
}

test_a_repository_that_cannot_be_opened_is_named_until_it_can() {
    write_metrics a=completed
    commit_at 2025-03-01T10:00:00Z first
    cp .git/config "$PLACE/config"
    printf '[core]\nrepositoryformatversion = 1\n[extensions]\nnovelty = true\n' >>.git/config
    exits 0 debrief ingest
    holds "$ERR" "the history of 'shop' was not read"
    exits 0 debrief report --format md --out "$PLACE/report"
    holds "$PLACE/report/report.md" 'cannot open the repository'
    cp "$PLACE/config" .git/config
    exits 0 debrief run --format md --out "$PLACE/report"
    lacks "$PLACE/report/report.md" 'cannot open the repository'
}

test_a_partial_clone_gives_its_commits_and_invents_no_change() {
    for status in failed skipped completed; do
        write_metrics "a=$status"
        commit_at 2025-03-01T10:00:00Z "$status"
    done
    git config uploadpack.allowFilter true
    for filter in blob:none tree:0; do
        git clone -q --filter=$filter "file://$PLACE/shop" "$PLACE/$filter/shop"
        cd "$PLACE/$filter/shop" || exit
        exits 0 debrief ingest
        holds "$ERR" 'partial clone'
        same '3 a|completed' "$(rows 'SELECT count(*) FROM "commit"') $(changes)$(statuses)"
    done
}
