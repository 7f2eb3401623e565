# shellcheck shell=bash
# Naming the commit that lowered a turn limit.

# runs DAY TURNS LIMIT [COMMIT]: eight runs of the coder in March 2026.
runs() {
    jq -nc --arg day "$1" --argjson turns "$2" --argjson limit "$3" --arg commit "${4:-}" '
        range(8) | {type: "run", id: "\($day)-\(.)", time: "2026-03-\($day)T10:00Z", order: .,
            role: "coder", turns: $turns, turn_limit: $limit, limit_hit: ($turns >= $limit),
            commit: (if $commit == "" then null else $commit end)}' >>"$PLACE/events.jsonl"
}

# The limit falls from 40 to 8 between 10 and 20 March.
drop() {
    runs 10 25 40 "${1:-}"
    runs 20 8 8 "${2:-}"
    debrief ingest -q --strict "$PLACE/events.jsonl"
}

# put FILE LINE...
put() {
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "${@:2}" >"$1"
}

# on DAY SUBJECT
on() {
    commit_at "2026-03-$1T12:00:00Z" "$2"
}

dropped() {
    findings "map(select(.rule == \"turn-limit-dropped\"))[0] | $1" "${@:2}"
}

suspects() {
    dropped '.data.suspects | map("\(.subject) \(.file):\(.line) \(.old) > \(.new)")
        | join("; ") | if . == "" then "none" else . end' "$@"
}

leftovers() {
    dropped '.data.leftovers | map("\(.file):\(.line)")'
}

lowered_literal() {
    put agent.py 'run(max_turns=40)'
    on 01 Start
    put agent.py 'run(max_turns=8)'
    on "${1:-15}" Tidy
}

test_a_flag_in_a_workflow_is_blamed_and_its_fix_is_not() {
    local file=.github/workflows/agent.yml
    put $file 'with:' '  claude_args: "--max-turns 40"'
    on 01 Start
    put $file 'with:' '  claude_args: "--max-turns 8"'
    on 15 Tidy
    drop
    same "Tidy $file:2 40 > 8" "$(suspects)"
    same $'- --max-turns 8\n+ --max-turns 40' "$(dropped .snippet)"
    dropped '.cause, .fix, .evidence' >"$OUT"
    holds "$OUT" "Commit $(git rev-parse --short=7 HEAD) "'(“Tidy”, 2026-03-15)'
    holds "$OUT" "The line to change is $file:2."
    put $file 'with:' '  claude_args: "--max-turns 40"'
    on 21 'Fix the max turns regression'
    same "Tidy $file:2 40 > 8" "$(suspects)"
    same "$(git rev-parse HEAD)" "$(dropped .data.fix_commit)"
}

test_a_renamed_constant_is_blamed() {
    put agent.py 'MAX_TURNS = 40' 'run(max_turns=MAX_TURNS)'
    on 01 Start
    put agent.py '' 'BUDGET = 8' 'run(max_turns=BUDGET)'
    on 15 Rename
    drop
    same 'Rename agent.py:2 40 > 8' "$(suspects)"
}

test_a_constant_without_the_key_is_followed_into_its_file() {
    put sizes.py 'PAGE_SIZE = 40' 'AGENT_BUDGET = 40'
    put agent.py 'run(max_turns=sizes.AGENT_BUDGET)'
    on 01 Start
    put sizes.py 'PAGE_SIZE = 40' 'AGENT_BUDGET = 8'
    on 14 Save
    put sizes.py 'PAGE_SIZE = 8' 'AGENT_BUDGET = 8'
    on 15 Paginate
    drop
    same 'Save sizes.py:2 40 > 8' "$(suspects)"
    same '["agent.py:1"]' "$(leftovers)"
}

test_a_changed_default_is_blamed() {
    put agent.ts 'query({ maxTurns: options.maxTurns ?? 40 });'
    on 01 Start
    sed -i s/40/8/ agent.ts
    on 15 Tidy
    drop
    same 'it lowers the default from 40 to 8, just as the runs show' \
        "$(dropped '.data.suspects[0].reason')"
}

test_a_cap_is_blamed_though_the_old_value_stays() {
    put agent.py 'def go(max_turns=40):' '    run(max_turns=max_turns)'
    on 01 Start
    put agent.py 'def go(max_turns=40):' '    max_turns = min(max_turns, 8)' \
        '    run(max_turns=max_turns)'
    on 15 Guard
    drop
    same 'Guard agent.py:2 null > min(max_turns, 8)' "$(suspects)"
}

test_a_removed_argument_that_uncovers_a_default_is_blamed() {
    put agent.py 'def go(task, max_turns=8):' '    pass'
    put main.py 'go(task, max_turns=40)'
    on 01 Start
    put main.py 'go(task)'
    on 15 Simplify
    drop
    same 'Simplify main.py:1 40 > null' "$(suspects)"
}

test_moves_raises_tests_and_documents_are_no_suspects() {
    put agent.py 'run(max_turns=40)'
    put other.py 'run(max_turns=3)'
    put tests/test_agent.py 'run(max_turns=40)'
    put docs/setup.yml 'max_turns: 40'
    on 01 Start
    git mv agent.py runner.py
    on 12 Move
    put limits.py 'AGENT_TURNS = 40'
    put runner.py 'run(max_turns=limits.AGENT_TURNS)'
    on 13 Extract
    put other.py 'run(max_turns=8)'
    on 14 Raise
    sed -i s/40/8/ tests/test_agent.py docs/setup.yml
    on 15 'Lower max_turns from 40 to 8'
    drop
    same none "$(suspects)"
    dropped .cause >"$OUT"
    holds "$OUT" 'No commit found'
    holds "$OUT" '--all-refs'
}

test_another_roles_limit_counts_less() {
    put agents.yml 'coder:' '  max_turns: 40' 'reviewer:' '  max_turns: 40'
    on 01 Start
    sed -i 2s/40/8/ agents.yml
    on 14 Coder
    sed -i 4s/40/8/ agents.yml
    on 15 Reviewer
    drop
    same 'Coder agents.yml:2 40 > 8' "$(suspects)"
}

test_an_earlier_drop_that_was_mended_is_no_suspect() {
    lowered_literal 03
    put agent.py 'run(max_turns=40)'
    on 05 Mend
    drop
    same none "$(suspects)"
}

test_a_commit_long_after_the_drop_is_no_suspect() {
    lowered_literal 28
    drop
    same none "$(suspects)"
}

test_an_old_branch_that_was_merged_in_the_window_is_searched() {
    put agent.py 'run(max_turns=40)'
    commit_at 2026-01-01T00:00:00Z Start
    git checkout -qb topic
    put agent.py 'run(max_turns=8)'
    commit_at 2026-01-02T00:00:00Z Tidy
    git checkout -q main
    git -c user.name=test -c user.email=test@example.com merge -q --no-ff --no-commit topic
    on 15 Merge
    drop
    same 'Tidy agent.py:1 40 > 8' "$(suspects)"
}

test_the_commits_that_runs_record_beat_their_times() {
    lowered_literal 28
    drop "$(git rev-parse HEAD~)" "$(git rev-parse HEAD)"
    same 'Tidy agent.py:1 40 > 8' "$(suspects)"
}

test_a_range_replaces_the_window() {
    lowered_literal 28
    on 29 Later
    drop
    same 'Tidy agent.py:1 40 > 8' "$(suspects --range HEAD~2..)"
    same 'Tidy agent.py:1 40 > 8' "$(suspects --range ..HEAD~)"
    same none "$(suspects --range HEAD~..HEAD)"
    dropped .data.blame_note --range nowhere..HEAD >"$OUT"
    holds "$OUT" "no revision 'nowhere'"
}

test_the_edge_of_a_shallow_clone_is_not_blamed() {
    lowered_literal
    on 16 Later
    git clone -q --depth 2 "file://$PWD" ../clone
    cd ../clone || return
    drop
    same none "$(suspects)"
    dropped .data.blame_note >"$OUT"
    holds "$OUT" 'this clone is shallow'
    holds "$OUT" 'git fetch --unshallow'
}

test_without_a_repository_it_says_so() {
    drop
    same none "$(suspects)"
    dropped .data.blame_note >"$OUT"
    holds "$OUT" 'no repository'
}

test_a_use_that_the_fix_left_alone_is_a_leftover() {
    put agent.py 'def first(self):' '    run(max_turns=self.call_max_turns)' \
        'def second(self):' '    run(max_turns=40)'
    put loop.py 'agent = Agent(folder)'
    on 01 Start
    sed -i s/40/self.call_max_turns/ agent.py
    put loop.py 'agent = Agent(folder, call_max_turns=self.rounds)'
    on 15 Unify
    drop
    same 'Unify agent.py:4 40 > self.call_max_turns' "$(suspects)"
    same '["agent.py:2","agent.py:4"]' "$(leftovers)"
    sed -i 4s/self.call_max_turns/40/ agent.py
    same '["agent.py:2"]' "$(leftovers)"
    on 21 'Mend one'
    same '["agent.py:2"]' "$(leftovers)"
    sed -i s/self.call_max_turns/40/ agent.py
    on 22 'Mend the other'
    same '[]' "$(leftovers)"
}

test_a_constant_that_moved_and_was_renamed_is_blamed() {
    put limits.ts 'export const TURN_BUDGET = 40;'
    put agent.ts 'query({ maxTurns: TURN_BUDGET });'
    on 01 Start
    rm limits.ts
    put config.ts 'export const AGENT_STEPS = 8;'
    put agent.ts 'query({ maxTurns: AGENT_STEPS });'
    on 15 Rename
    drop
    same 'Rename config.ts:1 40 > 8' "$(suspects)"
}

test_a_value_that_moved_into_the_configuration_is_no_suspect() {
    put agent.py 'run(max_turns=40)'
    on 01 Start
    put agent.py 'run(max_turns=config["max_turns"])'
    put config.yml 'coder:' '  max_turns: 40' 'reviewer:' '  max_turns: 8'
    on 12 Extract
    drop
    same none "$(suspects)"
    sed -i s/40/8/ config.yml
    on 15 Save
    same 'Save config.yml:2 40 > 8' "$(suspects)"
}

test_a_swap_to_the_outer_limit_is_blamed() {
    put config.py 'SDK_MAX_TURNS = 40' 'MAX_ROUNDS = 8'
    put agent.py 'run(max_turns=SDK_MAX_TURNS)'
    on 01 Start
    put agent.py 'run(max_turns=self.max_turns)'
    on 15 Unify
    drop
    same 'Unify agent.py:1 SDK_MAX_TURNS > self.max_turns' "$(suspects)"
}

test_a_renamed_file_and_front_matter_are_followed() {
    put .claude/agents/coder.md --- 'maxTurns: 40' --- 'Use maxTurns: 3 for nothing.'
    on 01 Start
    rm .claude/agents/coder.md
    put .claude/agents/worker.md --- 'maxTurns: 8' ---
    on 15 Rename
    drop
    same 'Rename .claude/agents/worker.md:2 40 > 8' "$(suspects)"
}

test_a_parameter_that_keeps_the_value_is_no_suspect() {
    put agent.py 'def go():' '    run(max_turns=40)'
    on 01 Start
    put agent.py 'def go(turns: int = 40):' '    run(max_turns=turns)'
    on 12 Extract
    drop
    same none "$(suspects)"
    sed -i s/40/8/ agent.py
    on 15 Save
    same 'Save agent.py:1 40 > 8' "$(suspects)"
}

test_one_line_to_change_is_named_once_and_spelt_as_its_file_has_it() {
    put loop.sh 'MAX_TURNS=40' "claude --max-turns \$MAX_TURNS"
    on 01 Start
    sed -i 's/40/8/' loop.sh
    on 15 Tidy
    drop
    same 'Set the limit back to 40. The line to change is loop.sh:1.' "$(dropped .fix | sed -n 1p)"
    same $'- MAX_TURNS=8\n+ MAX_TURNS=40' "$(dropped .snippet)"
}

test_turning_a_limit_off_is_a_fix_and_not_a_fault() {
    put agent.yml 'agent:' '  step_limit: 40'
    put other.yml 'step_limit: 40'
    on 01 Start
    put other.yml 'step_limit: 0'
    on 14 Lift
    put agent.yml 'agent:' '  step_limit: 8'
    on 15 Tidy
    drop
    same 'Tidy agent.yml:2 40 > 8' "$(suspects)"
    same $'- step_limit: 8\n+ step_limit: 40' "$(dropped .snippet)"
    put agent.yml 'agent:' '  step_limit: 0'
    on 21 Mend
    same "$(git rev-parse HEAD)" "$(dropped .data.fix_commit)"
}
