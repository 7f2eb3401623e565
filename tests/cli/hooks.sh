# shellcheck shell=bash
# The git and Claude Code hooks that import short-lived files.

HOOKS=$ROOT/packaging/hooks
STATE=.claude/workflow-state.json
# So that a busy machine cannot make a test look before the import is done.
export DEBRIEF_HOOK_WAIT=30

# approve ID: a gate state that holds one verdict.
approve() {
    mkdir -p .claude
    echo "{\"step\": \"review\", \"ci_passed\": true,
           \"zen_review\": {\"status\": \"APPROVED\", \"continuation_id\": \"$1\"}}" >$STATE
}

# verdict AGENT
verdict() {
    mkdir -p .clavain/verdicts
    echo '{"type": "verdict", "status": "CLEAN", "findings_count": 0, "detail_path": "x.md",
           "summary": "fine", "timestamp": "2026-01-05T10:00:00Z"}' >".clavain/verdicts/$1.json"
}

approvals() {
    rows 'SELECT "group" FROM review ORDER BY 1' | paste -sd ' '
}

# shellcheck disable=SC2120 # it gets its paths through "exits"
commit() {
    git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m change "$@"
}

new_repository() {
    printf '%s\n' .claude .clavain >.gitignore
    commit_at 2026-01-01T00:00:00Z start
}

# Runs the recipes of the manual.
install_both() {
    new_repository
    hooks=$HOOKS sh -ec "$(awk '/^```/ { inside = !inside; next } inside' "$ROOT/docs/hooks.md")" >"$OUT"
    export CLAUDE_PROJECT_DIR=$PWD
}

# claude_hook [EVENT]: runs the command of the settings, with more input than a pipe holds.
claude_hook() {
    local command
    command=$(jq -r ".hooks.${1:-PostToolUse}[0].hooks[0].command" "$CLAUDE_PROJECT_DIR/.claude/settings.json")
    printf '{"tool_response": "%200000s"}' '' | sh -c "$command"
}

both_pass_in_silence() {
    local caller
    for caller in commit claude_hook; do
        exits 0 "$caller"
        same '' "$(cat "$OUT" "$ERR")"
    done
}

test_a_commit_keeps_the_verdicts_that_it_clears() {
    install_both
    approve first
    echo change >>.gitignore
    exits 0 commit .gitignore # git points GIT_INDEX_FILE at an index of its own
    approve second
    GIT_DIR=.git GIT_WORK_TREE=. exits 0 commit
    rm $STATE
    same 'first second' "$(approvals)"
    same '' "$(git status --porcelain)"
}

test_the_claude_hook_imports_from_any_folder_of_the_project() {
    mkdir 'my [shop]' && cd 'my [shop]' || return
    install_both
    mkdir src
    verdict 'fd safety'
    (cd src && claude_hook)
    verdict fd-quality
    (cd "$HOME" && claude_hook PostToolUseFailure)
    same $'fd safety\nfd-quality' "$(rows 'SELECT reviewer FROM review ORDER BY 1')"
    both_pass_in_silence
    same 2 "$(rows 'SELECT count(*) FROM review')"
}

test_a_project_without_such_files_gets_no_database() {
    install_both
    both_pass_in_silence
    [ ! -e .debrief ]
}

test_a_worktree_feeds_the_database_of_the_main_checkout() {
    install_both
    echo 'db: facts/all.db' >debrief.yml
    git worktree add -q ../feature
    (cd ../feature && approve committed && commit && approve edited && claude_hook)
    git worktree remove --force ../feature
    same 'committed edited' "$(approvals)"
    same shop "$(rows 'SELECT DISTINCT project FROM review')"
}

test_nothing_fails_without_debrief_or_the_script() {
    local tool
    install_both
    approve first
    mkdir ../tools
    for tool in bash sh git jq cat; do
        ln -s "$(command -v "$tool")" ../tools/
    done
    PATH=$PLACE/tools both_pass_in_silence
    holds .git/debrief-hook.log 'debrief: not found'
    rm .git/debrief-hook.sh .claude/hooks/debrief-hook.sh
    both_pass_in_silence
}

test_a_broken_config_or_database_is_only_logged() {
    install_both
    approve first
    echo 'sources: [' >debrief.yml
    both_pass_in_silence
    holds .git/debrief-hook.log debrief.yml
    rm debrief.yml
    mkdir .debrief
    seq 1000 >.debrief/debrief.db
    both_pass_in_silence
    holds .git/debrief-hook.log 'cannot open database'
}

test_a_half_written_file_is_read_once_it_is_whole() {
    install_both
    verdict fd-safety
    printf '{"step": "review", "ci_pa' >$STATE
    both_pass_in_silence
    same fd-safety "$(rows 'SELECT reviewer FROM review')"
    approve first
    both_pass_in_silence
    same 2 "$(rows 'SELECT count(*) FROM review')"
    same '' "$(cat .git/debrief-hook.log)"
}

test_a_locked_database_holds_nobody_up_and_loses_nothing() {
    local agent began
    install_both
    debrief ingest -q
    coproc sqlite3 .debrief/debrief.db
    echo 'BEGIN IMMEDIATE; SELECT 1;' >&"${COPROC[1]}"
    read -r <&"${COPROC[0]}"
    approve first
    for agent in a b c d; do
        verdict "$agent"
    done
    began=$SECONDS
    # The substitution would also wait for a process that kept the hook's output open.
    same '' "$(DEBRIEF_HOOK_WAIT=2 commit 2>&1)"
    rm -r $STATE .clavain
    approve second
    same '' "$(DEBRIEF_HOOK_WAIT='' claude_hook 2>&1)"
    [ $((SECONDS - began)) -lt 15 ] || fail "the hooks waited for the lock"
    same 0 "$(rows 'SELECT count(*) FROM review')"
    echo .quit >&"${COPROC[1]}"
    until [ "$(rows 'SELECT count(*) FROM review')" = 6 ]; do
        [ $((SECONDS - began)) -lt 40 ] || fail "lost: $(cat .git/debrief-hook.log)"
        sleep 0.1
    done
}

test_a_shell_hook_that_was_there_stays_in_place_and_decides() {
    new_repository
    git config core.hooksPath .githooks
    mkdir .githooks
    # shellcheck disable=SC2016 # for the hook to expand
    printf '%s\n' '#!/bin/sh -e' "rm $STATE" 'echo "$0 says no"; exit 1' >.githooks/pre-commit
    chmod +x .githooks/pre-commit
    "$HOOKS/install.sh" >"$OUT"
    "$HOOKS/install.sh" >"$OUT"
    same 1 "$(grep -c debrief .githooks/pre-commit)"
    approve first
    exits 1 commit
    holds "$ERR" '.githooks/pre-commit says no'
    same first "$(approvals)"
}

test_any_other_hook_that_was_there_runs_afterwards() {
    new_repository
    mkdir -p .git/hooks
    ln -s "$(type -P false)" .git/hooks/pre-commit
    "$HOOKS/install.sh" >"$OUT"
    approve first
    exits 1 commit
    same first "$(approvals)"
    rm .git/hooks/pre-commit.before-debrief
    exits 0 commit
}
