#!/usr/bin/env bash
# Usage: hook.sh BUILD
# Times the import of one small, changed file into a well-filled database, alone and through the
# hook, and prints a Markdown table. A missed target is only reported; a lost verdict is a failure.
set -euo pipefail
export LC_ALL=C

readonly COMMITS=3000
readonly FILES=2000
readonly RUNS=200000
readonly REPEATS=41
readonly START=1767225600 # 2026-01-01; commits follow by the hour
readonly STATE=.claude/workflow-state.json
readonly VERDICT=.clavain/verdicts/fd-safety.json

hook=$(cd "$(dirname "$0")/../.." && pwd)/packaging/hooks/debrief-hook.sh
PATH=$(cd "${1:?usage: hook.sh BUILD}" && pwd -P):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch DEBRIEF_HOOK_WAIT=60

stream() {
    awk -v commits=$COMMITS -v files=$FILES -v start=$START '
        function put(file, version) {
            printf "M 100644 inline src/part%d/module%d.py\ndata <<END\n%d\nEND\n", file % 50, file, version
        }
        BEGIN {
            for (n = 0; n < commits; n++) {
                printf "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\n", start + n * 3600
                printf "data <<END\nchange %d\n\nzen-mcp-review: approved\nEND\n", n
                for (file = 0; n == 0 && file < files; file++)
                    put(file, 0)
                put(n * 7 % files, n)
            }
        }'
}

events() {
    jq -nc --argjson runs $RUNS --argjson start $START '
        range($runs) | {type: "run", id: "r\(.)", turns: (. % 50), time: ($start + . * 50 | todate)}'
}

# A gate remembers its last 100 commits.
write_state() {
    echo "{\"step\": \"review\", \"ci_passed\": true, \"commit_history\": $history,
           \"zen_review\": {\"status\": \"APPROVED\", \"continuation_id\": \"c$serial\"}}" >$STATE
}

commit_and_write_state() {
    git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m "change $serial"
    write_state
}

write_verdict() {
    echo "{\"type\": \"verdict\", \"status\": \"NEEDS_ATTENTION\", \"findings_count\": 0,
           \"detail_path\": \"fd-safety.md\", \"summary\": \"P1x$serial: some\",
           \"timestamp\": \"$((2026 + serial))-01-05T10:00:00Z\"}" >$VERDICT
}

reviews() {
    debrief sql --quiet "SELECT count(*) FROM review WHERE record = 'verdict'"
}

# quantile FILE FRACTION: of its seconds, in milliseconds.
quantile() {
    sort -n "$1" | awk -v rank="$2" '{ all[NR] = $1 } END { printf "%d ms", all[int((NR - 1) * rank) + 1] * 1000 + 0.5 }'
}

# measure NAME CHANGE COMMAND...
measure() {
    local TIMEFORMAT='%3R %3U %3S' before i cpu
    before=$(reviews)
    : >../times
    for ((i = 0; i < REPEATS; i++)); do
        serial=$((serial + 1))
        "$2"
        { time "${@:3}"; } 2>>../times
    done
    [ $(($(reviews) - before)) = $REPEATS ] || {
        echo "$1: not every verdict was stored" >&2
        exit 1
    }
    awk '{ print $2 + $3 }' ../times >../cpu
    # The hook does not wait for debrief as its child, so the shell cannot count that time.
    [ "$3" = "$hook" ] && cpu='' || cpu=$(quantile ../cpu 0.5)
    echo "| $1 | $(quantile ../times 0.5) | $(quantile ../times 0.9) | $cpu | 30 ms |"
}

git init -q -b main "$scratch/repository"
cd "$scratch/repository"
stream | git fast-import --quiet
git reset -q --hard
mkdir -p .claude .clavain/verdicts
history=$(git rev-list --reverse -100 HEAD | jq -Rnc '[inputs]')
serial=0
write_state
events >../events.jsonl
debrief ingest --quiet ../events.jsonl .claude

echo "| one changed file; $COMMITS commits, $RUNS runs | median | 90th percentile | CPU | target |"
echo '|---|---|---|---|---|'
measure 'ingest, a verdict' write_verdict debrief ingest --quiet $VERDICT
measure 'ingest, a gate state' write_state debrief ingest --quiet $STATE
measure 'ingest, a gate state after a commit' commit_and_write_state debrief ingest --quiet $STATE
measure 'the whole hook, a gate state' write_state "$hook"
