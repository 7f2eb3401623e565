# shellcheck shell=bash
# Inputs for the tests that span all formats and fact types.

# borrow TEST_FILE COMMAND...: runs a command that another test file defines.
borrow() (
    # shellcheck disable=SC1090 # each is checked on its own
    . "$ROOT/tests/cli/$1.sh"
    "${@:2}"
)

# Writes a file of each format. Those in logs/ are of the kinds that grow.
write_every_format() {
    mkdir -p logs state
    borrow events every_type >logs/events.jsonl
    borrow transcripts eval "WORKED_IN='$PWD'; conversation" >logs/claude.jsonl
    borrow transcripts eval "WORKED_IN='$PWD'; rollout" >logs/codex.jsonl
    borrow guardkit cart_log >logs/guardkit.log
    borrow guardkit_feature write_feature state/feature.yaml
    borrow gate state "unified_review: {history: [$(borrow gate round 1 10 APPROVED c1)]}" >state/gate.json
    borrow epic_metrics write_chunked state/metrics.json
    borrow epic_metrics write_live_state state/live.json
    borrow sprint_status write_sprint state/sprint.yaml
    borrow junit write_passing state/junit.xml
    borrow review_exports comment 1 Leak >state/comments.json
    borrow verdicts verdict state/verdict.json 'P0x1: Login'
    printf '%s\n' '# Shop tasks' '- [x] Add the cart' '- [ ] Ship it' >state/tasks.md
    touch -d 2026-03-10T00:00:00Z logs/* state/*
}

# random_events SEED COUNT: events of every type and field, with few enough ids, times and values
# that they often meet and disagree.
random_events() {
    jq -nc --argjson seed "$1" --argjson count "$2" -f "$ROOT/tests/random_events.jq" \
        --slurpfile schema "$ROOT/schema/event.schema.json"
}

# documented PAGE TEXT: the fenced block of the page in docs/ that holds the text.
documented() {
    awk -v text="$2" '/^```/ { if (inside && index(block, text)) { printf "%s", block; found = 1 }
                               inside = !inside; block = ""; next }
                      { block = block $0 "\n" }
                      END { exit !found }' "$ROOT/docs/$1"
}
