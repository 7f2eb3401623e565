#!/bin/sh
# Usage: install.sh
# Adds debrief's pre-commit hook to the enclosing repository, and keeps any hook that it has.
set -eu

here=$(dirname "$0")
git_folder=$(git rev-parse --git-common-dir)
hook=$(git rev-parse --git-path hooks)/pre-commit

is_own_shell_script() {
    [ -x "$hook" ] && [ ! -L "$hook" ] && head -n 1 "$hook" | grep -Eq '^#!.*[/ ](ba|da|k|z)?sh( |$)'
}

install -m 755 "$here/debrief-hook.sh" "$git_folder/debrief-hook.sh"
mkdir -p "$(dirname "$hook")"
if grep -qs debrief-hook.sh "$hook"; then
    echo "'$hook' already calls debrief"
elif is_own_shell_script; then
    # It stays in place, because hook managers go by their script's name and folder.
    joined=$(head -n 1 "$hook" && grep debrief-hook.sh "$here/pre-commit.sh" && tail -n +2 "$hook")
    printf '%s\n' "$joined" >"$hook"
    echo "added a line to '$hook'"
else
    if [ -e "$hook" ] || [ -L "$hook" ]; then
        if [ -e "$hook.before-debrief" ]; then
            echo "'$hook.before-debrief' is in the way, so '$hook' was left as it is" >&2
            exit 1
        fi
        mv "$hook" "$hook.before-debrief"
        echo "moved your hook to '$hook.before-debrief', where it still runs"
    fi
    install -m 755 "$here/pre-commit.sh" "$hook"
    echo "wrote '$hook'"
fi
