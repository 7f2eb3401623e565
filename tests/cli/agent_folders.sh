# shellcheck shell=bash
# Where --transcripts looks, and what it leaves shut.

# session FILE ID [FOLDER]: one of Copilot CLI. A format is told by content, wherever it lies.
session() {
    mkdir -p "$(dirname "$1")"
    cat >"$1" <<END
{"type":"session.start","data":{"sessionId":"$2","context":{"cwd":"${3:-$PWD}"}}}
{"type":"assistant.message","data":{"model":"m","outputTokens":1},"timestamp":"2026-03-09T10:00:00Z"}
END
}

threads() {
    rows 'SELECT id FROM thread ORDER BY id' | paste -sd ' '
}

test_only_this_repositorys_session_files_are_read() {
    local file
    git init -q
    session ~/.copilot/session-state/a/events.jsonl a
    session ~/.copilot/session-state/b.jsonl b
    session ~/.gemini/tmp/shop/chats/session-c.jsonl c
    session ~/.gemini/tmp/shop/chats/session-d.json d
    session ~/.gemini/tmp/shop/chats/c/e.jsonl e
    session ~/.local/share/opencode/opencode.db f
    session ~/.copilot/session-state/far/events.jsonl far /srv/other
    for file in .copilot/{config.json,session-state/a/{plan.md,files/events.jsonl}} \
        .gemini/{oauth_creds.json,tmp/shop/logs.json} .local/share/opencode/{auth.json,log/x.jsonl}; do
        session ~/"$file" shut
    done
    debrief ingest --quiet --strict --transcripts 2>"$ERR"
    same 'a b c d e f' "$(threads)"
    same '' "$(cat "$ERR")"
}

test_variables_move_the_folders() {
    git init -q
    session ~/.copilot/session-state/unused/events.jsonl unused
    session ~/'a,[1]'/session-state/a/events.jsonl a
    session ~/b/.gemini/tmp/shop/chats/session-b.jsonl b
    session ~/c/opencode/opencode-beta.db c
    session ~/d.db d
    COPILOT_HOME=~/'a,[1]' GEMINI_CLI_HOME=~/b XDG_DATA_HOME=~/c OPENCODE_DB=~/d.db \
        debrief ingest --quiet --transcripts
    same 'a b c d' "$(threads)"
}

test_the_config_asks_once_and_a_person_can_decline() {
    git init -q
    session ~/.copilot/session-state/a/events.jsonl a
    session named.jsonl named
    debrief ingest --quiet named.jsonl
    echo 'transcripts: true' >debrief.yml
    DEBRIEF_TRANSCRIPTS=false debrief ingest --quiet
    same named "$(threads)"
    debrief ingest --quiet
    same 'a named' "$(threads)"
}
