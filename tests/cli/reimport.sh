# shellcheck shell=bash
# What is stored already, or stored in another order, counts once.

# reply ID: a request of a Claude Code session that worked in /srv/till.
reply() {
    jq -nc --arg id "$1" '{type: "assistant", sessionId: "s", uuid: $id, cwd: "/srv/till",
        timestamp: "2026-03-01T10:00:00Z", message: {id: $id, role: "assistant", model: "m",
        content: [], usage: {input_tokens: 1, output_tokens: 1}}}'
}

stored() {
    sqlite3 .debrief/*.db 'SELECT project FROM run UNION ALL SELECT DISTINCT project FROM request' |
        paste -sd ' '
}

test_a_transcript_that_format_1_stored_keeps_its_project() {
    local here=${PWD##*/}
    reply a >s.jsonl
    # Format 1 put it where the file lies, and an upgrade marks the file's record as outdated.
    debrief ingest --quiet --project "$here" s.jsonl
    sqlite3 .debrief/*.db 'UPDATE files SET signature = 1'
    debrief ingest --quiet s.jsonl
    same "$here $here" "$(stored)"
    reply b >>s.jsonl
    debrief ingest --quiet s.jsonl
    same "$here $here" "$(stored)"
    rm -r .debrief
    debrief ingest --quiet s.jsonl
    same 'till till' "$(stored)"
}

test_a_draft_and_its_heir_are_one_new_fact_in_either_order() {
    local draft='{"type":"run","id":"draft"}'
    local heir='{"type":"run","id":"final","replaces":["draft"]}'
    same 1 "$(printf '%s\n' "$draft" "$heir" | debrief ingest --json --db a.db - | jq .facts_added)"
    same 1 "$(printf '%s\n' "$heir" "$draft" | debrief ingest --json --db b.db - | jq .facts_added)"
}
