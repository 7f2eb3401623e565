#!/usr/bin/env bash
# Usage: debrief-hook.sh [FOLDER...]
# Imports the files that a workflow is about to overwrite, from the checkouts that hold the folders.
# It prints nothing and always succeeds. What went wrong last is in .git/debrief-hook.log.
exec </dev/null >/dev/null 2>&1
shopt -s nullglob

# Files, because debrief searches git's whole history for a folder.
short_lived=(
    {.claude,.ai_workflow}/{workflow,task}-state.json
    '.clavain/verdicts/*.json'
    '.clavain/quality-gates/*.'{md,json,verdict}
)

# Sets $top to the top of the checkout that holds the folder, or to the folder if none does.
find_top() {
    cd "$1" || return
    top=$PWD
    while [ -n "$top" ] && [ ! -e "$top/.git" ]; do
        top=${top%/*}
    done
    top=${top:-$PWD}
    cd "$OLDPWD" || return
}

add_files() {
    local IFS='' pattern file
    for pattern in "${short_lived[@]}"; do
        for file in "$1"/$pattern; do
            [ -f "$file" ] && files+=("$file")
        done
    done
}

# A linked worktree is short-lived too, so its facts go to the main checkout's database.
import() {
    local git_folder=$home/.git log
    if [ -f "$git_folder" ]; then
        git_folder=$(cd "$home" && cd "$(git rev-parse --git-common-dir)" && pwd)
        [ "${git_folder##*/}" = .git ] && home=${git_folder%/*}
    fi
    log=$git_folder/debrief-hook.log
    [ -w "$git_folder" ] && true >>"$log" || log=/dev/null
    # While one thread waits for a locked database, the other reads the files before they go.
    exec debrief ingest --quiet --threads 2 --repo "$home" "${files[@]}" >"$log" 2>&1
}

# Git sets these for its hooks, and they would outlast the commit.
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE CDPATH

home=
files=()
for folder in "${@:-.}"; do
    if find_top "$folder" && [ "$top" != "$home" ]; then
        home=${home:-$top}
        add_files "$top"
    fi
done
[ ${#files[@]} -gt 0 ] || exit 0

# The read ends when the import does, or after this long; the import then goes on alone.
seconds=0.25
[ "${BASH_VERSINFO[0]}" -ge 4 ] || seconds=1
read -r -t "${DEBRIEF_HOOK_WAIT:-$seconds}" < <(import 3>&1)
exit 0
