#!/usr/bin/env bash
# Usage: checkpoints.sh BUILD
# Times a plain run in a generated repository with 500 MB of Entire's checkpoints, and prints a
# Markdown table. A missed target is only reported; a wrong count is a failure.
set -euo pipefail
# shellcheck source=tests/bench/cpu.sh
. "$(dirname "$0")/cpu.sh"

readonly MEGABYTES=170 # of sessions; five growing copies of each make three times as much
readonly COPIES=5

stream() {
    local file size copy length id=0 time=1767225600
    for file in "$scratch"/projects/*/*.jsonl; do
        size=$(wc -c <"$file")
        for ((copy = 1; copy <= COPIES; copy++, id++, time += 600)); do
            length=$((size * copy / COPIES))
            printf 'commit refs/heads/main\ncommitter a <a@example.com> %d +0000\n' $time
            printf 'data <<END\nchange %d\n\nEntire-Checkpoint: %02x%010x\nEND\n' $id $((id % 256)) $id
            printf 'commit refs/remotes/origin/entire/checkpoints/v1\n'
            printf 'committer a <a@example.com> %d +0000\ndata 0\n' $time
            printf 'M 100644 inline %02x/%010x/0/metadata.json\ndata <<END\n' $((id % 256)) $id
            printf '{"session_id": "%s", "created_at": "%(%FT%TZ)T"}\nEND\n' "${file##*/}" $time
            printf 'M 100644 inline %02x/%010x/0/full.jsonl\ndata %d\n' $((id % 256)) $id $length
            head -c $length "$file"
        done
    done
}

# measure NAME TARGET
measure() {
    command time -f "| $1 | %e s | %U + %S s | %M KB | $2 |" -o "$scratch/row" \
        "$debrief" run --quiet >/dev/null
    cat "$scratch/row"
}

# The generator's subagents have no place in a checkpoint, so more is written than is used.
"${debrief%/*}/tests/bench/transcripts" "$scratch" $((MEGABYTES * 4)) /home/someone/shop >/dev/null
find "$scratch/projects" -mindepth 3 -delete
find "$scratch/projects" -name '*.jsonl' -printf '%s %p\n' | sort -k2 |
    awk -v most=$((MEGABYTES * 1000000)) 'sum >= most { print $2 } { sum += $1 }' | xargs -r rm
git init -q -b main "$scratch/shop"
cd "$scratch/shop"
stream | git -c pack.compression=1 fast-import --quiet --depth=0
git ls-tree -rl origin/entire/checkpoints/v1 | awk '/full.jsonl/ { count++; sum += $4 }
    END { printf "| %d checkpoints, %d MB | time | CPU | memory | target |\n", count, sum / 1e6 }'
echo '|---|---|---|---|---|'
measure 'first run' '15 s, 256 MB'
measure again '2 s'

"$debrief" ingest --quiet --db "$scratch/files.db" "$scratch/projects"
expected=$("$debrief" sql --json --db "$scratch/files.db" 'SELECT count(*) AS n FROM request')
[ "$("$debrief" sql --json 'SELECT sum(requests) AS n FROM commit_cost')" = "$expected" ] || {
    echo 'the commits were not charged each request once' >&2
    exit 1
}
