#!/usr/bin/env bash
# Usage: fuzz.sh BUILD TARGET SECONDS
# Runs one libFuzzer target. What it learns, and its log, stay in BUILD/runs/TARGET for the next run.
# SECONDS is wall time.
#
# No target has a file system, a repository or gnuplot. So none covers the pairing of neighbouring
# files, resuming a transcript, git history, the layout of charts, or the keys of debrief.yml.
# `report` manages under 30 executions a second, so give it the most time.
#
# To keep a crash as a test, shrink its input into the seeds:
#   build/fuzz/fuzzers/TARGET -minimize_crash=1 -max_total_time=30 \
#       -exact_artifact_path=tests/fuzz/inputs/TARGET/fault-NAME build/fuzz/runs/TARGET/crash-HASH
#
# A new target needs a file in targets/ that defines fuzz_one, a folder in inputs/ and a line below.
set -euo pipefail

build=$1 target=$2 seconds=$3
run=$build/runs/$target
formats=ingest/formats

# The sources whose words the target's input is made of.
case $target in
scan) sources=(base/span.c schema/list.c) ;;
documents) sources=(base/{json_mend,document_yaml}.c) ;;
text) sources=(base/{text,number,pasted,timestamp*,path}.c) ;;
shell) sources=("$formats"/transcript/{shell,test_}*) ;;
repository) sources=(analyze/{culprit/{tokens,expression,mentions,names}.c,policy/story_names.c} ingest/git/commits.c) ;;
svg) sources=(report/chart/canvas.c) ;;
transcripts) sources=("$formats"/transcript) ;;
copilot) sources=("$formats"/transcript/copilot*) ;;
opencode) sources=("$formats"/transcript/opencode*) ;;
action_log) sources=("$formats"/transcript/{action_log.c,claude*}) ;;
checkpoints) sources=(ingest/git/{checkpoints,commits}.c) ;;
gemini) sources=("$formats"/transcript/{gemini*,tool_error.c}) ;;
junit) sources=("$formats"/junit) ;;
workflows) sources=("$formats"/{guardkit,gate,epic_*,sprint_status.c}) ;;
markdown) sources=("$formats"/{review,verdicts,tasks}) ;;
report) sources=(schema/fact_types.c analyze/policy/status.c) ;;
*) echo "fuzz.sh: no sources are listed for '$target'" >&2 && exit 2 ;;
esac

mkdir -p "$run/inputs"
{
    cat tests/fuzz/syntax.dict
    grep -rhv '^#include' "${sources[@]}" | grep -oE '"([^"\\]|\\.)*"' |
        LC_ALL=C grep -xE '"[[:print:]]{2,40}"' | grep -v '[\%]' | sort -u
} >"$run/words.dict"

TIMEFORMAT='CPU seconds: %0U + %0S'
export UBSAN_OPTIONS=print_stacktrace=1
# Leaks are looked for once, at the end: doing so after each input takes longer than the input.
if ! { time "$build/fuzzers/$target" -max_total_time="$seconds" -timeout=25 -detect_leaks=0 \
    -print_final_stats=1 -dict="$run/words.dict" -artifact_prefix="$run/" \
    "$run/inputs" "tests/fuzz/inputs/$target"; } >"$run/log" 2>&1; then
    grep -v '^#[0-9]' "$run/log" | tail -n 60 >&2
    echo "$target: failed; all is in $run/log" >&2
    exit 1
fi
echo "$target: no fault in $(sed -n 's/^stat::number_of_executed_units: *//p' "$run/log") executions;" \
    "$(tail -n 1 "$run/log")"
