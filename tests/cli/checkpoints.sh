# shellcheck shell=bash
# Entire's checkpoints, in invented repositories.

# session ID REQUEST...: a Claude Code transcript whose requests cost $1 each.
session() {
    jq -nc --arg id "$1" --arg cwd "${AGENT_FOLDER:-/home/someone/elsewhere}" '
        $ARGS.positional[] | {sessionId: $id, cwd: $cwd, timestamp: "2026-03-01T10:00:0\(.)Z"} + (
            {type: "user", uuid: "u\(.)", message: {role: "user", content: "go on"}},
            {type: "assistant", uuid: "a\(.)", requestId: "req_\(.)",
             message: {id: "msg_\(.)", role: "assistant", model: "claude-haiku-4-5", content: [],
                       stop_reason: "end_turn", usage: {input_tokens: 0, output_tokens: 200000}}})
        ' --args "${@:2}"
}

# save REF PATH: commits standard input to the ref, without a checkout.
save() {
    local from=
    cat >.git/saved
    git rev-parse -q --verify "$1" >/dev/null && from="from $1^0"$'\n'
    {
        printf 'commit %s\ncommitter a <a@example.com> 1772359200 +0000\ndata 0\n%s' "$1" "$from"
        printf 'M 100644 %s %s\n' "$(git hash-object -w .git/saved)" "$2"
    } | git fast-import --quiet
}

# checkpoint N SESSION REQUEST...: the checkpoint aa000000000N, made at N o'clock.
checkpoint() {
    local ref=${REF:-refs/remotes/origin/entire/checkpoints/v1} folder=${FOLDER:-aa/000000000$1/0}
    session "${@:2}" | save "$ref" "$folder/full.jsonl"
    echo "{\"session_id\": \"$2\", \"created_at\": \"2026-03-02T0$1:00:00Z\"}" |
        save "$ref" "$folder/metadata.json"
}

# work N SUBJECT: the commit of that checkpoint.
work() {
    commit_at "2026-03-02T0$1:00:00Z" "$2"$'\n\n'"Entire-Checkpoint: aa000000000$1"
}

costs() {
    debrief ingest --quiet
    rows 'SELECT subject, requests, cost_usd + 0 FROM commit_cost JOIN "commit" USING (id) ORDER BY 1' |
        sed 's/\.0$//' | paste -sd' '
}

test_a_plain_run_reads_each_session_once_and_charges_its_commits() {
    work 1 one && checkpoint 1 chat 1 2
    work 2 two && checkpoint 2 chat 1 2 3
    work 3 same && checkpoint 3 chat 1 2 3
    exits 0 debrief run
    holds "$ERR" 'read 1 file'
    same 'one|2|2 two|1|1' "$(costs)"
    same "$(basename "$PWD")|3" "$(rows 'SELECT project, requests FROM session')"
    git show "$(rows 'SELECT DISTINCT source_file FROM request')" | cmp - <(session chat 1 2 3)
    exits 0 debrief ingest
    holds "$ERR" '0 new facts; 1 file unchanged'
    work 4 later && checkpoint 4 chat 1 2 3 4
    same 'later|1|1 one|2|2 two|1|1' "$(costs)"
}

test_the_agents_own_file_adds_nothing() {
    local AGENT_FOLDER=$PWD
    work 1 one && checkpoint 1 chat 1 2
    session chat 1 2 3 >.git/chat.jsonl
    debrief ingest --quiet .git/chat.jsonl
    same 'one|2|2' "$(costs)"
    same '1|3' "$(rows 'SELECT count(*), sum(requests) FROM session')"
}

test_a_rewound_or_forked_session_loses_and_repeats_nothing() {
    work 1 one && checkpoint 1 chat 1 2
    work 2 rewound && checkpoint 2 chat 1 3 4
    work 3 forked && checkpoint 3 a-fork 1 3 4 5
    same 'forked|1|1 one|2|2 rewound|2|2' "$(costs)"
}

test_a_ref_of_its_own_and_a_squash() {
    commit_at 2026-03-02T05:00:00Z \
        $'squash\n\n* a\n\nEntire-Checkpoint: aa0000000001\n\n* b\n\n  Entire-Checkpoint: aa0000000002\n\n---'
    REF=refs/heads/entire/checkpoints/v1 checkpoint 1 chat 1
    REF=refs/entire/checkpoints/02/aa0000000002 FOLDER=0 checkpoint 2 chat 1 2
    work 2 picked
    same 2 "$(debrief ingest --quiet && rows 'SELECT sum(requests) FROM commit_cost')"
}

test_chunks_are_one_transcript() {
    local ref=refs/remotes/origin/entire/checkpoints/v1
    work 1 one && checkpoint 1 chat 1
    work 2 two && checkpoint 2 chat 1
    session chat 1 | head -c -1 | save $ref aa/0000000002/0/full.jsonl
    session chat 2 3 | save $ref aa/0000000002/0/full.jsonl.001
    exits 0 debrief ingest --strict
    holds "$ERR" 'read 1 file'
    same 'one|1|1 two|2|2' "$(costs)"
}

test_a_missing_blob_gives_way_to_an_earlier_checkpoint_until_it_comes() {
    local blob
    work 1 one && checkpoint 1 chat 1
    work 2 two && checkpoint 2 chat 1 2
    blob=$(session chat 1 2 | git hash-object --stdin)
    rm -f ".git/objects/${blob:0:2}/${blob:2}"
    exits 0 debrief ingest
    holds "$ERR" 'skipped 1 checkpoint transcript that this clone'
    same 'one|1|1' "$(costs)"
    session chat 1 2 | git hash-object -w --stdin >/dev/null
    same 'one|1|1 two|1|1' "$(costs)"
}

test_broken_metadata_loses_no_request() {
    work 1 one && checkpoint 1 chat 1 2
    echo '{"session' | save refs/remotes/origin/entire/checkpoints/v1 aa/0000000001/0/metadata.json
    same 'one|2|2' "$(costs)"
}

test_sessions_belong_here_wherever_the_agent_worked() {
    git init -q "$HOME/other"
    work 1 one && AGENT_FOLDER=$HOME/other checkpoint 1 chat 1
    debrief ingest --quiet
    same "$(basename "$PWD")" "$(rows 'SELECT project FROM session')"
}

test_cost_reaches_stories_and_epics() {
    printf '%s\n' 'development_status:' '  epic-1: done' '  1-1-cart: done' '  1-2-pay: done' \
        >sprint-status.yaml
    work 1 'Story 1.1: cart' && checkpoint 1 chat 1 2
    work 2 'Story 1.2: pay' && checkpoint 2 chat 1 2 3
    work 3 'Tidy up' && checkpoint 3 chat 1 2 3 4
    debrief ingest --quiet
    same '[3,2,1]' "$(debrief analyze epics --json |
        jq -c '[.metrics.epics | .. | .cost_usd? | numbers + 0] | unique | reverse')"
    exits 0 debrief retro 1
    holds debrief-report/retro-1/report.md "Cost: **\$3.00**"
}
