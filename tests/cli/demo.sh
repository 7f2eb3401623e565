# shellcheck shell=bash
# The samples, and the files that are generated from the description of the facts.

enter_demo() {
    exits 0 "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" shop
    cd "$PLACE/demo/shop" || exit
}

test_demo_finds_what_was_planted_and_nothing_else() {
    enter_demo
    same 'turn-limit-dropped implementer
story-completed-in-name-only 2-2-carrier-webhooks
test-selection-miss invoices.test_invoices
work-failed rate_limit
compaction-window invented-shop
story-completed-in-name-only 2-3-tracking-page
context-instructions-large CLAUDE.md' \
        "$(jq -r '.findings[] | select(.severity != "info") | "\(.rule) \(.subject)"' \
            debrief-report/findings.json)"
    holds debrief-report/index.html '<svg'
    holds debrief-report/retro-2/report.md 'in epic 1'
    xmllint --noout debrief-report/charts/*.svg
}

test_demo_shows_each_kind_of_waste_and_the_sessions_behind_it() {
    enter_demo
    same '["cache-rebuilds","compaction-window","start-context-grew","tool-error-recurs"]' \
        "$(jq -c '[.findings[] | select(.analyzer == "waste").rule] | sort' \
            debrief-report/findings.json)"
    holds debrief-report/index.html 'Context of migration-'
    same '["idle","idle"] python' "$(debrief show migration-03 --json |
        jq -r '"\([.cache_rebuilds[].cause]) \(.tool_errors[0].program)"')"
}

test_demo_builds_both_projects_and_names_pages_that_exist() {
    exits 0 "$ROOT/samples/demo.sh" "$BUILD/debrief" demo
    same 'demo/library/debrief-report/retro-3/index.html
demo/shop/debrief-report/index.html' "$(awk '$1 == "Open" { print $2 }' "$OUT")"
    holds demo/library/debrief-report/retro-3/index.html 'Since the last retrospective'
    holds demo/shop/debrief-report/index.html '<svg'
}

test_demo_names_the_commit_that_check_limits_would_have_stopped() {
    enter_demo
    same "$(git rev-parse HEAD~2) agent/limits.yml:3" \
        "$(jq -r '.findings[0].data.suspects[] | "\(.commit) \(.file):\(.line)"' \
            debrief-report/findings.json)"
    exits 1 debrief check limits --range HEAD~3..HEAD~2
    holds "$OUT" 'from 60 to 20 at agent/limits.yml:3; 84%'
    exits 0 debrief check limits --range HEAD~2..HEAD
}

test_demo_conversations_import_cleanly_and_are_priced() {
    enter_demo
    exits 0 debrief ingest --strict --db "$PLACE/strict.db" telemetry
    same '["headless","interactive","subagent"] 0' \
        "$(jq -r '.metrics.usage | "\([.by_origin[].origin] | sort) \(.totals.unpriced_tokens)"' \
            debrief-report/findings.json)"
    holds debrief-report/report.md '## Tokens and cost'
}

test_demo_conversations_hold_what_the_readme_says() {
    enter_demo
    same 75 "$(rows "SELECT count(*) FROM thread WHERE origin = 'interactive'")"
    same 17 "$(rows 'SELECT count(*) FROM operation o
        JOIN thread t ON t.id = o.child AND t.parent = o.thread')"
    same 'chat-54|5' "$(rows "SELECT thread, count(*) FROM operation WHERE kind = 'delegate'
        GROUP BY request HAVING count(*) > 1")"
    same 'chat-46|db/schema.sql|9' "$(rows "SELECT thread, target, count(*) FROM operation
        WHERE kind = 'read' GROUP BY thread, target HAVING count(*) > 1")"
    same 6 "$(rows 'SELECT count(*) FROM compaction WHERE tokens_before BETWEEN 155000 AND 165000')"
    same 435 "$(grep -c '' CLAUDE.md)"
}

test_generated_files_are_current() {
    describe reference | cmp - "$ROOT/docs/facts.md" || fail "run 'make docs'"
    describe rules | cmp - "$ROOT/docs/rules.md" || fail "run 'make docs'"
    describe schema | cmp - "$ROOT/schema/event.schema.json" || fail "run 'make docs'"
}

is_valid_event() {
    jsonschema --instance "$1" "$ROOT/schema/event.schema.json" >/dev/null 2>&1
}

test_the_schema_accepts_exports_and_rejects_wrong_events() {
    "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" shop >/dev/null
    debrief export --repo "$PLACE/demo/shop" >all.jsonl
    for type in run review chunk; do
        grep -m 1 "^{\"type\":\"$type\"" all.jsonl >event.json
        is_valid_event event.json || fail "rejected: $(cat event.json)"
    done
    for event in '{"type":"run"}' '{"type":"run","id":"a","outcome":"fine"}'; do
        echo "$event" >event.json
        ! is_valid_event event.json || fail "accepted: $event"
    done
}
