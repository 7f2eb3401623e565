# shellcheck shell=bash
# Records of types that no importer knows.

answer() {
    jq -nc --arg id "$1" '{type: "assistant", sessionId: "s", timestamp: "2026-03-02T10:00:00Z",
        message: {id: $id, model: "m", usage: {input_tokens: 1},
                  content: [{type: "text", text: ("x" * 70000)}]}}'
}

test_unknown_types_are_summed_in_one_line() {
    { answer a && printf '{"type":"%s"}\n' novel rare novel; } >a.jsonl
    { answer b && echo '{"type":"novel"}'; } >b.jsonl
    exits 0 debrief ingest --strict --json a.jsonl b.jsonl
    holds "$ERR" "unknown types: claude-code 'novel' (3), claude-code 'rare' (1)"
    same 1 "$(grep -c novel "$ERR")"
    same '{"format":"claude-code","type":"novel","count":3,"files":2}' \
        "$(jq -c '.unknown_records[0]' "$OUT")"
}

test_a_grown_file_counts_each_record_once() {
    { answer a && answer b && echo '{"type":"novel"}' && answer c && echo '{"type":"novel"}'; } >t.jsonl
    debrief ingest --quiet t.jsonl
    answer d >>t.jsonl
    same 2 "$(debrief ingest --json t.jsonl | jq '.unknown_records[0].count')"
}

test_many_long_types_are_bounded_and_hide_no_warning() {
    {
        answer a
        jq -nc 'range(100) | {type: "\(.)\u001b[2J\("long" * 500)"}'
        printf '%s\n' 'Killed' '{"type":"user","sessionId":"s","timestamp":"soon"}'
    } >t.jsonl
    exits 0 debrief ingest --json t.jsonl
    holds "$ERR" 'not a whole JSON record'
    holds "$ERR" "'timestamp'"
    lacks "$ERR" $'\e'
    same '[11,100,40]' \
        "$(jq -c '.unknown_records | [length, (map(.count) | add), (map(.type | length) | max)]' "$OUT")"
}
