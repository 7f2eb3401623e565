# shellcheck shell=bash
# Transcripts against their known answers.

# The answers leave out a subagent's records that its parent's file only echoes. debrief keeps them.
own_threads() {
    case $1 in
    */4d5611e5-241a-462a-8d15-5122611a9569.jsonl) echo "thread NOT LIKE '%/%'" ;;
    *) echo 1 ;;
    esac
}

# Its modelUsage also holds what the session had spent before the fork.
RUNNING_FORK=scripted/2.1.358/fork/stream.jsonl

LAST_RUN="FROM run ORDER BY path IS 'subagent', source_line DESC LIMIT 1"
MAIN_RUN="FROM run WHERE path = 'headless' ORDER BY source_line DESC LIMIT 1"

# Up to 2.1.119 a stream leaves out a child's last request, so the transcripts beside it are read too.
# In 2.0 they hold warm-up agents that no call started.
child_requests() {
    debrief ingest --quiet --db folder.db "${1%/*}"
    debrief sql --db folder.db "SELECT count(*) FROM request WHERE thread IN (SELECT child FROM operation)" |
        tail -n 1
    rm folder.db
}

measure() {
    local own
    own=$(own_threads "$2")
    case $1 in
    version) rows "SELECT ifnull(max(agent_version), '-') FROM thread" ;;
    bad_lines) rows 'SELECT sum(warnings) FROM files' ;;
    api_requests) rows "SELECT count(*) FROM request WHERE $own" ;;
    input_tokens | output_tokens | cache_*_tokens) rows "SELECT sum($1) FROM request WHERE $own" ;;
    peak_context)
        rows "SELECT max(input_tokens + cache_creation_tokens + cache_read_tokens) FROM request WHERE $own"
        ;;
    tool_calls) rows "SELECT count(*) FROM operation WHERE $own" ;;
    delegations) rows "SELECT count(*) FROM operation WHERE kind = 'delegate' AND $own" ;;
    compactions) rows 'SELECT count(*) FROM compaction' ;;
    outcome) if [[ $2 == *acompact* ]]; then echo "$NO_FACT"; else rows "SELECT outcome $LAST_RUN"; fi ;;
    recorded_limit) rows "SELECT turn_limit $LAST_RUN" ;;
    result_num_turns) rows "SELECT reported_turns $MAIN_RUN" ;;
    result_output_tokens) rows "SELECT main_output_tokens $MAIN_RUN" ;;
    model_usage_output_tokens)
        if [[ $2 == */$RUNNING_FORK ]]; then echo "$NO_FACT"; else rows "SELECT output_tokens $MAIN_RUN"; fi
        ;;
    true_main_requests) rows "SELECT count(*) FROM request WHERE thread NOT LIKE '%/%'" ;;
    true_child_requests) child_requests "$2" ;;
    true_limit) rows "SELECT ifnull(turn_limit, '$NO_FACT') $MAIN_RUN" ;;
    *) echo "$NO_FACT" ;;
    esac
}

measure_expected() {
    case $1:$2 in
    outcome:answered) echo success ;;
    outcome:unfinished) echo unknown ;;
    outcome:api_error) echo error ;;
    *) echo "$2" ;;
    esac
}

test_transcripts_match_their_answers() {
    DATA=data/ conforms transcripts . measure
}

# A stream with its transcript is one run, with all the child's requests, and the right ending.
test_scripted_runs_count_once_and_end_as_they_did() {
    local folder name hit
    for folder in "$CORPUS"/transcripts/data/scripted/*/*; do
        name=scripted/${folder#*/scripted/}/stream.jsonl
        rm -rf .debrief
        debrief ingest --quiet "$folder"
        hit=$([ "$(right_answer transcripts "$name" outcome)" = max_turns ] && echo 1 || echo 0)
        same "$name 1|$hit" "$name $(rows "SELECT count(*), sum(limit_hit) FROM run
            WHERE reported_turns IS NOT NULL")"
        same "$name $hit" "$name $(rows "SELECT total(limit_hit) FROM run WHERE path IS NOT 'subagent'")"
        [[ $name == */fork/* ]] || same "$name 1" "$name $(rows "SELECT count(*) FROM run WHERE path IS NOT 'subagent'")"
        [[ $name != */2.1.* ]] || same "$name $(right_answer transcripts "$name" true_main_requests)" \
            "$name $(rows 'SELECT turns FROM run WHERE reported_turns IS NOT NULL')"
    done
}

test_a_subagent_that_hit_its_own_limit_is_found() {
    debrief ingest --quiet "$CORPUS/transcripts/data/scripted/2.1.358/child-limit2"
    same '1|2' "$(rows "SELECT limit_hit, turn_limit FROM run WHERE path = 'subagent'")"
}

test_a_fork_reports_only_its_own_tokens() {
    debrief ingest --quiet "$CORPUS/transcripts/data/$RUNNING_FORK"
    same "$(right_answer transcripts "$RUNNING_FORK" result_output_tokens)" \
        "$(rows "SELECT output_tokens $MAIN_RUN")"
}

test_any_thread_count_gives_the_same_facts() {
    debrief ingest --quiet --threads 1 --db one.db "$CORPUS/transcripts/data"
    debrief ingest --quiet --threads 7 --db seven.db "$CORPUS/transcripts/data"
    cmp <(debrief export --db one.db) <(debrief export --db seven.db)
}

# The cuts fall inside lines, as they do in a file that is being written.
test_a_file_read_while_it_grows_gives_the_same_facts() {
    local file size
    for file in "$CORPUS"/transcripts/data/{claude/projects/*/*,codex/sessions/*/*/*/*}.jsonl; do
        size=$(wc -c <"$file")
        rm -f ./*.db
        for part in 1 2 3 4 5 6 7; do
            head -c $((size * part / 7)) "$file" >grown.jsonl
            debrief ingest --quiet --db grown.db grown.jsonl || [ "$part" -lt 7 ]
        done
        debrief ingest --quiet --db whole.db grown.jsonl
        diff <(debrief export --db grown.db | jq -c 'del(.observed, .observed_earlier, .replaces)') \
            <(debrief export --db whole.db | jq -c 'del(.observed, .observed_earlier, .replaces)') |
            head -4 || fail "$file"
    done
}
