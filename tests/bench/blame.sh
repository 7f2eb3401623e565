#!/usr/bin/env bash
# Usage: blame.sh BUILD
# Times the search for a culprit in a generated repository, and prints a Markdown table.
# A missed target is only reported; a wrong commit is a failure.
set -euo pipefail
export LC_ALL=C

readonly COMMITS=2500
readonly FILES=9000
readonly CULPRIT=1200
readonly START=1767225600 # 2026-01-01; commits follow by the hour

debrief=$(cd "${1:?usage: blame.sh BUILD}" && pwd -P)/debrief
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch

# Each commit changes three source files and a document, and every 25th adds a log of 1 MB. The
# limit is set from a name without the key, which makes the search read everything twice.
stream() {
    awk -v commits=$COMMITS -v files=$FILES -v culprit=$CULPRIT -v start=$START '
        function put(path, text) {
            printf "M 100644 inline %s\ndata %d\n%s\n", path, length(text), text
        }
        function repeat(text, doublings) {
            while (doublings-- > 0)
                text = text text
            return text
        }
        function source(file, version,    text) {
            text = repeat("def step_" file "(items):\n    return sum(items) + " version "\n", 7)
            if (file % 50 == 0)
                text = text "loop(max_turns=self.max_turns)\nretry(max_turns=" 3 + version % 4 ")\n"
            put("src/part" file % 90 "/module" file ".py", text)
        }
        BEGIN {
            srand(1)
            for (n = 0; n < commits; n++) {
                subject = n == culprit ? "culprit" : "change " n
                printf "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\n", start + n * 3600
                printf "data %d\n%s\n", length(subject), subject
                for (file = 0; n == 0 && file < files; file++)
                    source(file, 0)
                for (i = 0; i < 3; i++)
                    source(int(rand() * files), n)
                put("docs/page" n % 300 ".md", repeat("Set max_turns=50, says " n ".\n", 9))
                if (n % 25 == 0)
                    put("runs/" n ".log", repeat("INFO run " n " with max_turns=50\n", 15))
                if (n == 0 || n == culprit)
                    put("src/agent.py", "run(max_turns=" (n ? "self.round_limit" : 50) ")\n")
            }
        }'
}

# events IS_DATED
events() {
    jq -nc --argjson dated "$1" --argjson at $((START + CULPRIT * 3600)) '
        range(20) | (if . < 10 then 50 else 10 end) as $limit
        | {type: "run", id: "r\(.)", turns: ([30, $limit] | min), turn_limit: $limit,
           limit_hit: ($limit < 30)}
          + if $dated then {time: ($at + (. - 9.5) * 86400 | todate)} else {} end'
}

# measure NAME IS_DATED
measure() {
    local began subject
    rm -rf .debrief
    events "$2" >../events.jsonl
    "$debrief" ingest -q ../events.jsonl
    began=$(date +%s%N)
    subject=$("$debrief" analyze turn-limits --json |
        jq -r '.findings[] | select(.rule == "turn-limit-dropped") | .data.suspects[0].subject')
    echo "| $1 | $((($(date +%s%N) - began) / 1000000)) ms | 5000 ms |"
    [ "$subject" = culprit ] || {
        echo "blamed '$subject', not the culprit" >&2
        exit 1
    }
}

git init -q -b main "$scratch/repository"
cd "$scratch/repository"
stream | git fast-import --quiet
echo "| search in $COMMITS commits and $FILES files | time | target |"
echo '|---|---|---|'
measure 'dated runs' true
measure 'no window' false
