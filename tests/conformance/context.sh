# shellcheck shell=bash
# The context analyzer on real conversations.

test_six_subagents_show_as_two_fan_outs() {
    debrief run --quiet "$CORPUS/transcripts/data/claude/projects/v2.1.114-six-subagents" >"$OUT"
    # Three were started by request 5 of 17, and three by request 13.
    same '[[3,12],[3,4]]' \
        "$(jq -c '.metrics.context.fan_outs | map([.subagents, .requests])' debrief-report/findings.json)"
    holds debrief-report/index.html 'Largest fan-outs'
}

test_healthy_transcripts_get_no_context_finding() {
    debrief ingest --quiet "$CORPUS"/transcripts/data/{claude,codex,headless} 2>"$ERR"
    same '[]' "$(findings 'map(.title)' context)"
}

test_floods_agree_with_a_plain_query() {
    debrief ingest --quiet "$CORPUS/delegation/data/threads.jsonl.gz"
    same "$(rows "SELECT project, count(*), sum(tokens) FROM (
            SELECT project, sum(tokens) AS tokens FROM operation
            WHERE kind = 'delegate' AND background IS NOT 1 AND failed IS NOT 1
            GROUP BY request HAVING sum(tokens) >= 10000) GROUP BY project")" \
        "$(findings '.[] | "\(.subject[:1])|\(.data.floods)|\(.data.tokens)"' context)"
}
