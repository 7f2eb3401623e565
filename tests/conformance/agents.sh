# shellcheck shell=bash
# Further agents' transcripts against their known answers, which have one row a file.

TOTALS="SELECT count(*), sum(input_tokens), sum(cache_read_tokens), sum(output_tokens),
    (SELECT count(*) FROM operation) FROM request"
LAST_OUTCOME="SELECT outcome FROM run ORDER BY path IS 'subagent', time DESC, source_line DESC LIMIT 1"

# A pattern for the outcome that goes with a format's own word for an ending.
outcome_for() {
    case $1 in
    '') echo 'success|unknown' ;;
    error*) echo error ;;
    turn_aborted) echo interrupted ;;
    shutdown:routine | finish:stop) echo success ;;
    *) echo "no outcome is known for '$1'" ;;
    esac
}

# Checks each row whose file lies in that folder, in a database of its own.
agent_conforms() {
    local file requests input cached output calls ending outcome checked=0
    while IFS='|' read -r file requests input cached output calls ending; do
        rm -rf .debrief
        debrief ingest --quiet "$CORPUS/agents/$file"
        same "$file $requests|$input|$cached|$output|$calls" "$file $(rows "$TOTALS")"
        same "$file 0 warnings" "$file $(rows 'SELECT sum(warnings) FROM files') warnings"
        outcome=$(rows "$LAST_OUTCOME")
        [[ $outcome =~ ^($(outcome_for "$ending"))$ ]] || fail "$file: '$outcome' for '$ending'"
        checked=$((checked + 1))
    done < <(grep "^data/$1/" "$CORPUS/agents/expected.tsv" | tr '\t' '|')
    [ "$checked" -gt 0 ]
}

test_gemini_cli_matches_its_answers() {
    agent_conforms gemini-cli
}

test_gemini_cli_streams_end_as_they_did() {
    debrief ingest --quiet "$CORPUS"/agents/data/scripted/gemini-*.jsonl
    same 'error|auth| max_turns|turn_limit|3 error|unknown|' \
        "$(rows 'SELECT outcome, cause, turn_limit FROM run ORDER BY source_file' | paste -sd ' ')"
    same '3200|4800|400' "$(rows 'SELECT sum(input_tokens), sum(cache_read_tokens), sum(output_tokens) FROM run')"
    same '8|4' "$(rows 'SELECT count(*), sum(failed) FROM operation')"
}

test_copilot_cli_matches_its_answers() {
    agent_conforms copilot-cli
}

test_opencode_matches_its_answers() {
    agent_conforms opencode
}

test_entire_checkpoints_match_their_answers() {
    agent_conforms entire
}
