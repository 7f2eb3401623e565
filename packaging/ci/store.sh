# shellcheck shell=bash
# The store: a git ref that does not expire, and that a plain clone does not download. It holds a
# gzipped export for each job, as NAME@HASH.jsonl.gz. Files are only added, and exports merge in any
# order, so jobs need not take turns.

STORE_REF=refs/debrief/ci
STORE_PUSH_TRIES=10

# store_fetch REMOTE: prints the store's commit, or nothing if there is no store yet.
store_fetch() {
    # A pattern, because it may match nothing.
    GIT_TERMINAL_PROMPT=0 git fetch -q --no-tags --prune "$1" "+$STORE_REF*:$STORE_REF*" &&
        git for-each-ref --format='%(objectname)' "$STORE_REF"
}

# store_read REMOTE NAME: prints the events that are kept under the name.
store_read() {
    local tip
    tip=$(store_fetch "$1") || return
    if [ -n "$tip" ] && [[ $'\n'$(git ls-tree --full-tree --name-only "$tip") == *$'\n'"$2@"* ]]; then
        git -C "$(git rev-parse --show-toplevel)" archive "$tip" "$2@*" | tar -xOf - | gzip -dc
    fi
}

# store_commit TIP ENTRIES: prints a commit that has these entries of a tree beside those of TIP.
store_commit() {
    local tree
    tree=$({
        [ -z "$1" ] || git ls-tree --full-tree "$1"
        echo "$2"
    } | sort -u | git mktree) &&
        git -c user.name=debrief -c user.email=debrief@invalid \
            commit-tree --no-gpg-sign ${1:+-p "$1"} -m 'Keep the facts of a job' "$tree"
}

# store_add REMOTE FILE...: each file is called NAME.jsonl.gz. Of two pushes at once git refuses
# one, which then starts again from the other.
store_add() {
    local file blob entries='' tip commit try
    for file in "${@:2}"; do
        blob=$(git hash-object -w --no-filters -- "$file") || return
        entries+="${entries:+$'\n'}100644 blob $blob"$'\t'"$(basename "$file" .jsonl.gz)@$blob.jsonl.gz"
    done
    for ((try = 1; try <= STORE_PUSH_TRIES; try++)); do
        tip=$(store_fetch "$1") && commit=$(store_commit "$tip" "$entries") &&
            GIT_TERMINAL_PROMPT=0 git push -q --no-verify "$1" "$commit:$STORE_REF" && return
        sleep "$((RANDOM % try)).$((RANDOM % 10))"
    done
    return 1
}
