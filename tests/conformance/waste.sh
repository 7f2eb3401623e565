# shellcheck shell=bash
# The waste analyzer on real conversations.

test_cache_rebuilds_match_the_reference() {
    debrief ingest --quiet "$CORPUS/delegation/data/threads.jsonl.gz"
    # The rows of the reference's first table: the project, three counts, and the lost tokens.
    same "$(grep -E '^\| [A-Z] \|( [0-9,]+ \|){4}' "$CORPUS/delegation/waste.md" |
        tr -d ' ,' | cut -d '|' -f 2-6)" \
        "$(debrief analyze waste --json | jq -r '.metrics.waste.projects | sort_by(.project)[]
            | [.project, (.cache_rebuilds | (.by_cause | .idle, .prefix_changed, .model_switch
                | .count // 0), .tokens)] | join("|")')"
}

test_short_transcripts_get_no_waste_warning() {
    debrief ingest --quiet "$CORPUS"/transcripts/data/{claude,codex,headless} 2>"$ERR"
    same '[]' "$(findings 'map(select(.severity != "info") | .title)' waste)"
}
