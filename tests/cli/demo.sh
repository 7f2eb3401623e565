# shellcheck shell=bash
# The samples, and the files that are generated from the description of the facts.

test_demo_finds_what_was_planted_and_nothing_else() {
    exits 0 "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo"
    cd "$PLACE/demo/shop" || exit
    same 'turn-limit-dropped implementer
story-completed-in-name-only 2-2-carrier-webhooks
story-completed-in-name-only 2-3-tracking-page' \
        "$(jq -r '.findings[] | select(.severity != "info") | "\(.rule) \(.subject)"' \
            debrief-report/findings.json)"
    holds debrief-report/index.html '<svg'
    holds debrief-report/retro-2/report.md 'in epic 1'
    xmllint --noout debrief-report/charts/*.svg
}

test_generated_files_are_current() {
    describe reference | cmp - "$ROOT/docs/facts.md" || fail "run 'make docs'"
    describe schema | cmp - "$ROOT/src/schema/event.schema.json" || fail "run 'make docs'"
}

is_valid_event() {
    jsonschema --instance "$1" "$ROOT/src/schema/event.schema.json" >/dev/null 2>&1
}

test_the_schema_accepts_exports_and_rejects_wrong_events() {
    "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" >/dev/null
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
