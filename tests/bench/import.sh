#!/usr/bin/env bash
# Usage: import.sh BUILD
# Times debrief's import of generated transcripts against ccusage, and prints a Markdown table.
# A missed target is only reported; wrong totals are a failure. BENCH_MB sets the corpus's size.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

readonly CCUSAGE_VERSION=20.0.24
readonly RUNS=5
readonly APPENDED_MB=14
readonly MEMORY_TARGET_MB=128
readonly MEGABYTES=${BENCH_MB:-1013}

sources=$(cd "$(dirname "$0")" && pwd)
build=$(cd "${1:?usage: import.sh BUILD}" && pwd -P)
bench=$build/bench
repository=$bench/repository
scratch=$bench/scratch
launcher=$bench/ccusage/node_modules/.bin/ccusage

say() {
    echo "$*" >&2
}

fail() {
    say "$*"
    exit 1
}

install_ccusage() {
    if [[ ! -x $launcher || $(isolated none "$launcher" --version) != *"$CCUSAGE_VERSION" ]]; then
        say "Installing ccusage $CCUSAGE_VERSION"
        npm install --prefix "$bench/ccusage" --no-package-lock --no-audit --no-fund \
            --ignore-scripts "ccusage@$CCUSAGE_VERSION" >&2
    fi
    native=$(find "$bench/ccusage/node_modules" -type f -path '*/@ccusage/*/bin/ccusage' -print -quit)
    [[ $native ]] || fail "ccusage has no native binary for this machine"
    # The package leaves this to its launcher.
    chmod +x "$native"
}

# The first two cores that this process may use, as a list for taskset.
two_cores() {
    local range
    for range in $(taskset -cp $$ | sed 's/.*: //; s/,/ /g'); do
        seq "${range%-*}" "${range#*-}"
    done | sed -n 1,2p | paste -sd ,
}

# isolated CORPUS COMMAND...: runs it with none of the user's transcripts or settings in reach.
isolated() {
    env -i PATH="$PATH" TZ=UTC HOME="$scratch/home" CODEX_HOME="$scratch/codex" \
        CLAUDE_CONFIG_DIR="$bench/$1" "${@:2}"
}

# generate CORPUS MEGABYTES [--one-file]: keeps a corpus that was made in the same way.
generate() {
    local folder=$bench/$1 recipe
    recipe="$* $repository $(cat "$sources"/*.[ch] | cksum)"
    if [[ -f $folder/recipe && $(<"$folder/recipe") == "$recipe" ]]; then
        return
    fi
    say "Generating $2 MB in $folder"
    rm -rf "$folder"
    mkdir -p "$folder"
    isolated "$1" "$build/tests/bench/transcripts" "$folder" "$2" "$repository" "${@:3}" \
        >"$folder/totals.json"
    echo "$recipe" >"$folder/recipe"
    # Otherwise the corpus would be written out during the first measured commit.
    sync -f "$folder"
}

# measure NAME CORPUS COMMAND...: adds its microseconds and peak kilobytes to those of NAME.
measure() {
    local name=$1 corpus=$2 start=${EPOCHREALTIME/./}
    isolated "$corpus" taskset -c "$cores" time -f %M -a -o "$scratch/$name.memory" "${@:3}" \
        >"$scratch/$name.out" || fail "This failed: ${*:3}"
    echo $((${EPOCHREALTIME/./} - start)) >>"$scratch/$name.time"
}

# measure_debrief NAME CORPUS COMMAND: each corpus has its own database.
measure_debrief() {
    measure "$1" "$2" "$build/debrief" "$3" --transcripts --quiet \
        --db "$scratch/$2.db" --out "$scratch/report"
}

# measure_first_import NAME CORPUS
measure_first_import() {
    rm -f "$scratch/$2.db"*
    measure_debrief "$1" "$2" ingest
}

# check_totals PROGRAM CORPUS JSON: every member of the JSON must equal the generator's.
check_totals() {
    local truth=$bench/$2/totals.json
    jq -e --argjson found "$3" '. + $found == .' "$truth" >/dev/null ||
        fail "$1 has wrong totals for the corpus '$2': $3 instead of $(<"$truth")"
}

# check_ccusage NAME
check_ccusage() {
    local found
    found=$(jq -c '.totals | {
        input_tokens: .inputTokens, cache_creation_tokens: .cacheCreationTokens,
        cache_read_tokens: .cacheReadTokens, output_tokens: .outputTokens
    }' "$scratch/$1.out")
    check_totals ccusage whole "$found"
}

# check_debrief CORPUS
check_debrief() {
    local found
    found=$(isolated "$1" "$build/debrief" sql --json --db "$scratch/$1.db" '
        SELECT count(*) AS requests,
               (SELECT count(*) FROM operation) AS tool_calls,
               sum(input_tokens) AS input_tokens,
               sum(cache_creation_tokens) AS cache_creation_tokens,
               sum(cache_read_tokens) AS cache_read_tokens,
               sum(output_tokens) AS output_tokens
        FROM request' | jq -c '.[0]')
    check_totals debrief "$1" "$found"
}

# One run of each measure, so that a busy moment of the machine slows all of them alike.
run_round() {
    measure native whole "$native" daily --json --offline
    check_ccusage native
    measure_first_import first whole
    check_debrief whole
    measure_debrief again whole ingest
    measure_debrief run whole run
    check_debrief whole
    measure launcher whole "$launcher" daily --json --offline
    check_ccusage launcher
    measure_first_import tenth tenth
    check_debrief tenth
}

# Holds back the last lines of one large file, imports it, and imports again once they are back.
run_one_file() {
    local file
    generate one-file $((MEGABYTES + APPENDED_MB)) --one-file
    file=$(find "$bench/one-file" -name '*.jsonl')
    tail -c "${APPENDED_MB}MB" "$file" | tail -n +2 >"$scratch/held-back"
    truncate -s "-$(stat -c %s "$scratch/held-back")" "$file"
    measure_first_import one-file one-file
    cat "$scratch/held-back" >>"$file"
    measure_debrief appended one-file ingest
    check_debrief one-file
}

# seconds NAME: the median.
seconds() {
    sort -n "$scratch/$1.time" |
        awk '{ times[NR] = $1 } END { printf "%.3f", times[int((NR + 1) / 2)] / 1e6 }'
}

# peak_mb NAME: the largest of all runs.
peak_mb() {
    sort -n "$scratch/$1.memory" | awk 'END { printf "%.1f", $1 * 1024 / 1e6 }'
}

# verdict VALUE LIMIT
verdict() {
    awk -v value="$1" -v limit="$2" 'BEGIN { print (value <= limit ? "ok" : "MISS") }'
}

# plain_row LABEL RESULT
plain_row() {
    echo "| $1 | $2 | | |"
}

# ratio_row LABEL NAME REFERENCE_LABEL REFERENCE_NAME LIMIT
ratio_row() {
    local ratio
    ratio=$(awk -v a="$(seconds "$2")" -v b="$(seconds "$4")" 'BEGIN { printf "%.3f", a / b }')
    echo "| $1 | $(seconds "$2") s, $ratio times $3 | at most $5 | $(verdict "$ratio" "$5") |"
}

# memory_row LABEL NAME
memory_row() {
    local peak
    peak=$(peak_mb "$2")
    echo "| $1 | $peak MB | at most $MEMORY_TARGET_MB MB | $(verdict "$peak" "$MEMORY_TARGET_MB") |"
}

print_results() {
    echo "$(lscpu | sed -n 's/^Model name: *//p' | head -n 1), cores $cores."
    jq -r '"\(.bytes / 1e6 | round) MB in \(.files) files: \(.lines) lines, "
        + "\(.requests) requests, \(.tool_calls) tool calls."' "$bench/whole/totals.json"
    echo "Wall time with a warm cache: the median of $RUNS runs, but one run for the single file."
    echo
    echo '| measure | result | target | verdict |'
    echo '|---|---|---|---|'
    plain_row "ccusage $CCUSAGE_VERSION, native" "$(seconds native) s, $(peak_mb native) MB"
    plain_row 'ccusage through its Node launcher' "$(seconds launcher) s"
    ratio_row 'first import' first ccusage native 0.45
    ratio_row 'import again, nothing changed' again ccusage native 0.05
    ratio_row 'whole run again' run ccusage native 0.35
    ratio_row 'ten times the input' first 'a tenth' tenth 12
    memory_row 'peak memory of the first import' first
    memory_row 'peak memory, all in a single file' one-file
    plain_row 'first import of the single file' "$(seconds one-file) s"
    plain_row "import after $APPENDED_MB MB are appended to it" "$(seconds appended) s"
    plain_row 'size of the database' "$(du -c --apparent-size -B MB "$scratch/whole.db"* |
        awk 'END { print $1 + 0 }') MB"
}

if [[ ! $MEGABYTES =~ ^[1-9][0-9]+$ ]]; then
    fail "BENCH_MB must be a whole number, 10 or more"
fi
cores=$(two_cores)
rm -rf "$scratch" "$bench/one-file"
mkdir -p "$scratch/home" "$scratch/codex" "$repository"
trap 'rm -rf "$bench/one-file"' EXIT
install_ccusage
cd "$repository"
isolated none git -c init.defaultBranch=main init --quiet

generate whole "$MEGABYTES"
generate tenth $((MEGABYTES / 10))
say "Warming the cache"
run_round
rm "$scratch"/*.time "$scratch"/*.memory
for round in $(seq "$RUNS"); do
    say "Round $round of $RUNS"
    run_round
done
run_one_file
print_results
