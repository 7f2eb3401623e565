# shellcheck shell=bash
# debrief check limits.

# past_runs DAY LIMIT: twelve runs of the coder in March 2026, which need 18 to 35 turns.
past_runs() {
    jq -nc --arg day "$1" --argjson limit "$2" '
        [22, 31, 18, 27, 35, 24, 29, 20, 33, 26, 23, 30] | to_entries[]
        | {type: "run", id: "\($day)-\(.key)", time: "2026-03-\($day)T10:00Z", order: .key,
           role: "coder", turns: ([.value, $limit] | min), turn_limit: $limit,
           outcome: (if .value > $limit then "max_turns" else "success" end)}' >>"$PLACE/events.jsonl"
    debrief ingest -q --strict "$PLACE/events.jsonl"
}

# change FILE TEXT SED_SCRIPT: commits the text, and stages what the script makes of it.
change() {
    mkdir -p "$(dirname "$1")"
    printf '%b\n' "$2" >"$1"
    commit_at 2026-02-01T00:00:00Z first
    sed -i "$3" "$1"
    git add "$1"
}

test_it_judges_a_staged_change() {
    printf 'import sdk\nsdk.run(max_turns=50)\n' >agent.py
    commit_at 2026-02-01T00:00:00Z first
    past_runs 01 50
    exits 0 debrief check limits
    holds "$OUT" 'the staged change lowers no turn limit'
    sed -i 's/50/25/' agent.py
    git add agent.py
    exits 1 debrief check limits
    holds "$OUT" 'this lowers max_turns from 50 to 25 at agent.py:2; 58% of 12 past runs needed more'
    sed -i 's/25/40/' agent.py
    git add agent.py
    exits 0 debrief check limits
    holds "$OUT" 'from 50 to 40 at agent.py:2; 0% of 12 past runs needed more'
    sed -i 's/40/min(50, 10)/' agent.py
    git add agent.py
    exits 1 debrief check limits --json
    same '["turn-limit-lowered",50,10]' "$(jq -c '.findings[0] | [.rule, .data.old_limit, .data.new_limit]' "$OUT")"
}

test_it_judges_only_what_a_branch_changed() {
    printf 'max_turns: 20\n' >agent.yml
    commit_at 2026-02-01T00:00:00Z first
    git branch harmless
    printf 'max_turns: 50\n' >agent.yml
    commit_at 2026-02-02T00:00:00Z raise
    past_runs 01 50
    exits 0 debrief check limits --range main..harmless
    git checkout -q -b lower
    printf 'max_turns: 15\n' >agent.yml
    mkdir tests && echo 'max_turns = 1' >tests/test_agent.py
    commit_at 2026-02-03T00:00:00Z lower
    exits 1 debrief check limits --range main..
    same 1 "$(grep -c '^this ' "$OUT")"
    exits 2 debrief check limits --range main..nowhere
    holds "$ERR" "unknown revision 'nowhere'"
}

test_without_history_it_says_so() {
    exits 2 debrief check limits
    change agent.yml 'claude_args: --max-turns 50' 's/50/15/'
    commit_at 2026-02-02T00:00:00Z lower
    exits 0 debrief check limits --range HEAD~1..HEAD
    holds "$OUT" 'no past runs are known to judge it by'
    [ ! -e .debrief ] || fail 'a check made a database'
    exits 2 debrief check limit
    holds "$ERR" "did you mean 'limits'"
}

test_a_change_that_runs_have_met_is_still_judged() {
    change agent.py 'a(max_turns=50)\nb(max_turns=9)' 's/50/15/'
    past_runs 01 50
    past_runs 02 15
    exits 1 debrief check limits
    holds "$OUT" 'from 50 to 15 at agent.py:1; 100% of 24 past runs needed more'
}

test_another_role_may_have_a_lower_limit() {
    change roles.yml 'reviewer:\n  max_turns: 50\ncoder:\n  max_turns: 50' '2s/50/10/'
    past_runs 01 50
    exits 0 debrief check limits
    holds "$OUT" 'no past runs are known to judge it by'
    change .claude/agents/translator.md '---\nmaxTurns: 50\n---' 's/50/10/'
    exits 0 debrief check limits
    change .claude/agents/coder.md '---\nmaxTurns: 50\n---' 's/50/10/'
    exits 1 debrief check limits
}

test_a_limit_that_was_off_is_lowered_by_any_number() {
    change coder.yml 'step_limit: 0' 's/0/15/'
    past_runs 01 500
    printf 'turn_limits: {settings: [{file: coder.yml}]}\n' >debrief.yml
    exits 1 debrief check limits
    holds "$OUT" 'this sets step_limit to 15 at coder.yml:1'
}

test_a_constant_is_reported_once_at_its_own_line() {
    change agent.py 'BUDGET = 50\na(max_turns=BUDGET)\nb(max_turns=BUDGET)' 's/50/15/'
    past_runs 01 50
    exits 1 debrief check limits --json
    same '["agent.py:1"]' "$(jq -c '.findings | map(.subject)' "$OUT")"
}

test_a_number_that_moves_into_a_parameter_is_one_change() {
    change agent.py 'def go():\n    run(max_turns=50)' 's/=50/=max_turns/; s/go()/go(max_turns=50)/'
    past_runs 01 50
    exits 0 debrief check limits
    holds "$OUT" 'lowers no turn limit'
    sed -i 's/50/15/' agent.py
    git add agent.py
    exits 1 debrief check limits --json
    same '[[50,15]]' "$(jq -c '.findings | map(.data | [.old_limit, .new_limit])' "$OUT")"
}

test_an_inner_limit_that_is_fed_from_the_outer_is_stopped() {
    printf '%s\n' 'class Loop:' '    def __init__(self, max_turns=5):' \
        '        self.max_turns = max_turns' '        self.caller = Caller()' >loop.py
    change caller.py 'run(max_turns=50)' 's/50/self.call_max_turns/'
    past_runs 01 50
    exits 0 debrief check limits
    holds "$OUT" 'its value cannot be told from the change'
    sed -i 's/Caller()/Caller(call_max_turns=self.max_turns)/' loop.py
    git add loop.py
    exits 1 debrief check limits
    holds "$OUT" 'from 50 to 5 at caller.py:1, by default, through self.max_turns at loop.py:4'
}

test_a_removed_limit_is_told_and_passes() {
    change agent.py 'run(prompt, max_turns=50)' 's/, max_turns=50//'
    exits 0 debrief check limits
    holds "$OUT" 'this removes max_turns, which was 50, at agent.py:1'
    change agent.yml 'max_turns: 40' 's/40/0/'
    exits 0 debrief check limits --json
    same '[["turn-limit-removed",40]]' "$(jq -c '.findings | map([.rule, .data.old_limit])' "$OUT")"
    change job.py 'MAX_TURNS = 30\nrun(max_turns=MAX_TURNS)\nrun()' 1,2d
    exits 0 debrief check limits
    same 1 "$(grep -c '^this removes' "$OUT")"
}

test_a_limit_that_only_moves_is_not_removed() {
    change job.py 'MAX_TURNS = 30\nrun(max_turns=MAX_TURNS)' '1d; s/MAX_TURNS/30/'
    exits 0 debrief check limits
    holds "$OUT" 'lowers no turn limit'
}

test_where_it_cannot_tell_it_says_so_and_only_strict_fails() {
    local line
    change agent.py 'run(max_turns=50)' s/50/5/
    exits 0 debrief check limits --quiet
    holds "$OUT" 'cannot tell'
    exits 1 debrief check limits --strict
    past_runs 01 50
    for line in 'run(max_turns=budget())' 'run()'; do
        echo "$line" >agent.py
        git add agent.py
        exits 0 debrief check limits
        holds "$OUT" 'cannot tell'
        exits 1 debrief check limits --strict
    done
    echo 'run(max_turns=40)' >agent.py
    git add agent.py
    exits 0 debrief check limits --strict
}

test_it_reads_every_kind_of_index() {
    local setup
    mkdir other
    touch other/test_file.py
    change app/agent.yml 'max_turns: 50' ''
    past_runs 01 50
    for setup in 'config feature.manyFiles true' 'update-index --split-index' \
        'sparse-checkout set --sparse-index app'; do
        rm -rf "$PLACE/clone"
        git clone -q . "$PLACE/clone"
        # shellcheck disable=SC2086 # several words
        git -C "$PLACE/clone" $setup
        echo 'max_turns: 9' >"$PLACE/clone/app/agent.yml"
        git -C "$PLACE/clone" add app
        exits 1 debrief check limits --repo "$PLACE/clone" --db .debrief/debrief.db
        holds "$OUT" 'from 50 to 9'
        exits 0 debrief check tests --repo "$PLACE/clone" --json
        same 'app/agent.yml other/test_file.py' "$(jq -r '"\(.changed_files[0]) \(.tests[0].path)"' "$OUT")"
    done
}

test_in_a_hook_of_a_linked_worktree_it_sees_what_commit_all_stages() {
    change agent.yml 'max_turns: 50' ''
    past_runs 01 50
    mkdir -p .git/hooks
    printf '#!/bin/sh\nexec debrief check limits --db "%s"\n' "$PWD/.debrief/debrief.db" >.git/hooks/pre-commit
    chmod +x .git/hooks/pre-commit
    git worktree add -q "$PLACE/linked"
    echo 'max_turns: 9' >"$PLACE/linked/agent.yml"
    exits 1 git -C "$PLACE/linked" -c user.name=test -c user.email=test@example.com commit -am Lower
    holds "$ERR" 'from 50 to 9'
}

test_in_a_repository_that_cannot_be_opened_it_cannot_tell() {
    git init -q --object-format=sha256
    exits 0 debrief check limits
    holds "$OUT" 'cannot tell what changes'
    exits 1 debrief check limits --strict
}

# padded LINES TEXT: the text after so many comments of 50 bytes.
padded() {
    seq -f '# %047g' "$1"
    echo "$2"
}

test_it_reads_a_large_file() {
    change agent.yml "$(padded 30000 'max_turns: 50')" 's/: 50$/: 9/'
    past_runs 01 50
    exits 1 debrief check limits
    holds "$OUT" 'from 50 to 9 at agent.yml:30001'
}

test_it_reads_utf16() {
    past_runs 01 50
    for encoding in UTF-16 UTF-16BE; do
        printf '# run\r\nclaude --max-turns 50\r\n' | iconv -t $encoding >run.ps1
        commit_at 2026-02-01T00:00:00Z first
        printf '# run\r\nclaude --max-turns 9\r\n' | iconv -t $encoding >run.ps1
        git add run.ps1
        exits 1 debrief check limits
        holds "$OUT" 'from 50 to 9 at run.ps1:2'
    done
}

test_it_cannot_tell_of_a_huge_file_that_names_a_limit() {
    change agent.yml 'max_turns: 50' ''
    past_runs 01 50
    padded 100000 'max_turns: 50' >agent.yml
    git add agent.yml
    exits 0 debrief check limits
    holds "$OUT" 'cannot tell what changes in agent.yml: too large to read'
    exits 1 debrief check limits --strict --json
    same 0 "$(jq '.findings | length' "$OUT")"
}

test_lock_files_binaries_and_huge_files_without_a_limit_are_no_doubt() {
    change agent.yml 'max_turns: 50' ''
    past_runs 01 50
    padded 100000 'max_turns: 5' | tee yarn.lock >pnpm-lock.yaml
    padded 100000 'retries: 5' >table.yml
    { head -c 5000000 /dev/zero && echo 'max_turns=5'; } >tool
    git add yarn.lock pnpm-lock.yaml table.yml tool
    exits 0 debrief check limits --strict
    holds "$OUT" 'lowers no turn limit'
}
