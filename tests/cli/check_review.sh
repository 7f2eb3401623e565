# shellcheck shell=bash
# `debrief check review`.

# answer ROUND REVIEWER VERDICT ISSUES [MEMBERS]: on pull request 5.
answer() {
    jq -nc "{type: \"review\", id: \"$1-$2\", time: \"2026-03-01T1$1:00Z\", subject: \"PR 5\",
        scope: \"pr\", iteration: $1, reviewer: \"$2\", verdict: \"$3\", issues: $4, ${5:-}}" \
        >>events.jsonl
}

# decides CODE DECISION [ARGUMENT...]
decides() {
    exits "$1" debrief check review --json "${@:3}"
    same "$2" "$(jq -r .metrics.reviews.decision "$OUT")"
}

# state VERDICT TIME: a gate's state with a commit's review, written at that time.
state() {
    mkdir -p .claude
    jq -n "{current_component: \"Cart\", step: \"review\", ci_passed: true,
        zen_review: {requested: true, continuation_id: \"$2\", status: \"$1\"}}" \
        >.claude/workflow-state.json
    touch -d "$2" .claude/workflow-state.json
}

test_no_review_is_not_an_approval() {
    exits 1 debrief check review
    holds "$OUT" "No review is on record"
    decides 1 none --override "Trust me"
}

test_a_pull_request_needs_both_reviewers() {
    answer 1 one approved '[]'
    decides 1 wait events.jsonl
    answer 1 two approved '[]'
    exits 0 debrief check review events.jsonl
    same 'PR 5 may be approved' "$(cat "$OUT")"
}

test_the_number_of_reviewers_comes_from_the_config() {
    answer 1 one approved '[]'
    echo 'reviews: {reviewers: 1}' >debrief.yml
    decides 0 approve events.jsonl
    answer 1 two error null
    decides 1 wait events.jsonl
}

test_findings_outweigh_a_stated_pass() {
    answer 1 one approved '[{severity: "high", summary: "Leak", file: "a.c", line: 4}]'
    answer 1 two approved '[]'
    exits 1 debrief check review events.jsonl
    holds "$OUT" "high: Leak (a.c:4)"
}

test_a_story_passes_with_minor_issues() {
    echo '{"type":"review","id":"r","task":"7-1","iteration":1,"issues":[{"severity":"medium"}]}' >events.jsonl
    decides 0 approve events.jsonl
}

test_it_escalates_after_round_three() {
    answer 1 one rejected '[]'
    answer 2 one rejected '[{severity: "critical", summary: "Drops orders"}]'
    decides 1 fix events.jsonl
    answer 3 one rejected '[{severity: "critical", summary: "Drops orders"}]'
    decides 1 escalate events.jsonl
    exits 1 debrief check review events.jsonl
    holds "$OUT" "architectural review"
}

test_only_low_issues_may_be_overridden_and_only_with_a_reason() {
    answer 1 one rejected null
    decides 1 refuse_override events.jsonl --override Wording
    answer 2 one rejected '[{severity: "medium"}]'
    decides 1 refuse_override events.jsonl --override Wording
    answer 3 one rejected '[{severity: "low"}]'
    decides 1 refuse_override events.jsonl --override ' '
    decides 0 override events.jsonl --override Wording
    answer 3 two rejected null
    decides 1 refuse_override events.jsonl --override Wording
}

test_a_round_that_is_asked_for_outdates_the_last_answer() {
    answer 1 one approved '[]'
    answer 1 two approved '[]'
    answer 2 one pending null
    decides 1 wait events.jsonl
}

test_a_pass_in_an_old_conversation_must_be_repeated() {
    answer 1 one rejected null 'continuation_id: "x"'
    answer 2 one approved '[]' 'continuation_id: "x"'
    answer 2 two approved '[]'
    decides 1 repeat events.jsonl
}

test_it_follows_a_gate_until_the_commit_uses_up_the_approval() {
    printf '%s\n' .claude .debrief >.gitignore
    commit_at 2026-03-01T09:00:00Z $'Start\n\nzen-mcp-review: approved'
    debrief ingest -q
    state NEEDS_REVISION 2026-03-01T10:00:00Z
    decides 1 fix
    state APPROVED 2026-03-01T10:00:20Z
    decides 0 approve
    commit_at 2026-03-01T11:00:00Z $'Add the cart\n\nzen-mcp-review: approved'
    decides 1 none
}

test_reviews_without_a_subject_are_judged_together() {
    answer 1 one rejected null 'subject: null, iteration: null'
    answer 2 two approved null 'subject: null, iteration: null'
    decides 1 fix events.jsonl
}

test_an_approved_plan_does_not_close_its_task() {
    jq -nc '{type: "task", id: "P1", status: "approved", amended: false},
        {type: "review", id: "r", task: "P1", iteration: 1, verdict: "approved"}' >events.jsonl
    debrief ingest -q events.jsonl
    exits 0 debrief check review
}

# clean AGENT TIME
clean() {
    mkdir -p .clavain/verdicts
    jq -n --arg time "$2" '{type: "verdict", status: "CLEAN", findings_count: 0, timestamp: $time}' \
        >".clavain/verdicts/$1.json"
}

test_an_answer_that_cannot_be_read_is_waited_for() {
    local text
    clean fd-style 2026-03-01T10:00:07Z
    for text in '' '{"status": "NEEDS_ATT' '\0\0\0'; do
        printf '%b' "$text" >.clavain/verdicts/fd-races.json
        decides 1 wait
        holds "$OUT" fd-races.json
        decides 1 wait --override 'In a hurry'
    done
    rm .clavain/verdicts/fd-races.json
    decides 0 approve
}

test_a_line_that_is_cut_off_after_the_approval_is_waited_for() {
    echo '{"type": "rev' >events.jsonl
    answer 1 one approved '[]'
    answer 1 two approved '[]'
    decides 0 approve events.jsonl
    printf '{"type": "review", "verdict": "rej' >>events.jsonl
    decides 1 wait events.jsonl
}

test_an_approval_covers_only_what_was_written_before_it() {
    touch old.py
    commit_at 2026-03-01T09:00:00Z first
    clean fd-style 2026-03-01T10:00:07Z
    touch -d 2026-03-01T09:30Z cart.py
    touch NOTES.md
    git add cart.py NOTES.md .clavain
    decides 0 approve --now 2026-03-01T10:05Z
    echo more >>cart.py
    git add cart.py
    decides 1 none
    holds "$OUT" 'older than the change to cart.py'
    git rm -qf cart.py old.py
    decides 0 approve --now 2026-03-01T10:05Z
    decides 1 none --now 2026-06-01
}

# ago WHEN: as in "3 hours".
ago() {
    date -u -d "$1 ago" +%FT%TZ
}

test_a_file_that_is_moved_in_is_new_whatever_its_mtime() {
    commit_at 2020-03-01T09:00:00Z first
    clean fd-style "$(ago '1 hour')"
    touch -d '1 year ago' "$PLACE/cart.py"
    mv "$PLACE/cart.py" .
    git add cart.py
    decides 1 none
    clean fd-style "$(ago '0 hours')"
    decides 0 approve
}

test_an_old_approval_covers_no_staged_code() {
    echo one >cart.py
    touch -d 2026-03-01T08:00Z cart.py
    commit_at 2026-03-01T09:00:00Z first
    clean fd-style 2026-03-01T10:00:07Z
    git update-index --cacheinfo "100644,$(echo two | git hash-object -w --stdin),cart.py"
    decides 1 none --now 2026-03-20
    git reset -q
    decides 0 approve --now 2026-03-20
}

test_every_approval_must_follow_the_staged_code() {
    commit_at 2026-03-01T09:00:00Z first
    clean fd-style 2026-03-01T10:00:07Z
    clean fd-races 2026-03-01T10:04:07Z
    touch -d 2026-03-01T10:02Z cart.py
    git add cart.py
    decides 1 none --now 2026-03-01T10:10Z
    clean fd-style 2026-03-01T10:05:07Z
    decides 0 approve --now 2026-03-01T10:10Z
}

test_an_approval_of_committed_work_does_not_hold_back_the_next() {
    clean fd-style 2026-03-01T08:00:07Z
    commit_at 2026-03-01T09:00:00Z first
    clean fd-races 2026-03-01T10:04:07Z
    touch -d 2026-03-01T10:02Z cart.py
    git add cart.py
    decides 0 approve --now 2026-03-01T10:10Z
}

test_an_index_without_its_verdict_is_waited_for() {
    local index=.clavain/quality-gates/fd-races.md
    clean fd-style "$(ago '0 hours')"
    mkdir -p "${index%/*}"
    printf '### Findings Index\n- P3 | P3-1 | "Cart" | A long name\n' >"$index"
    decides 1 wait
    holds "$OUT" fd-races.md
    echo 'Verdict: safe' >>"$index"
    decides 0 approve
}

test_a_verdict_that_is_still_being_written_is_waited_for() {
    clean fd-style "$(ago '0 hours')"
    touch .clavain/verdicts/notes.tmp
    decides 0 approve
    printf '{"status": "NEEDS' >.clavain/verdicts/fd-races.json.tmp
    decides 1 wait
    holds "$OUT" fd-races.json.tmp
    touch -d '3 days ago' .clavain/verdicts/fd-races.json.tmp
    decides 0 approve
}

test_each_worktree_is_judged_by_its_own_review() {
    commit_at 2026-03-01T09:00:00Z first
    git worktree add -q "$PLACE/linked"
    state APPROVED 2026-03-01T11:00:00Z
    debrief ingest -q
    (
        cd "$PLACE/linked" || exit
        decides 1 none
        state NEEDS_REVISION 2026-03-01T10:00:00Z
        decides 1 fix
        state APPROVED 2026-03-01T12:00:00Z
        decides 0 approve
    )
    state NEEDS_REVISION 2026-03-01T11:30:00Z
    decides 1 fix
}
