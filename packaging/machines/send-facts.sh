#!/bin/sh
# Usage: send-facts.sh, in a repository, by hand or from cron
# Pushes the facts that are new since the last sending to origin. Each database has a ref of its own
# under refs/debrief/, with a gzipped export for each sending. So senders never conflict, no branch
# changes, and a plain clone does not download the facts. What cannot be pushed goes next time.
set -eu
cd "$(git worktree list --porcelain | sed -n '1s/^worktree //p')"
debrief ingest --quiet --transcripts

# A random name, which lasts as long as the database.
[ -s .debrief/sender ] || od -An -N8 -tx1 /dev/urandom | tr -d ' \n' >.debrief/sender
ref=refs/debrief/$(cat .debrief/sender)
last=$(git rev-parse --quiet --verify "$ref" || true)

# The subject of each commit is the time of its export.
now=$(date -u +%Y-%m-%dT%H:%M:%SZ)
debrief export ${last:+--since "$(git show -s --no-show-signature --format=%s "$last")"} >.debrief/outbox
if [ -s .debrief/outbox ]; then
    blob=$(gzip -n <.debrief/outbox | git hash-object -w --stdin)
    tree=$({
        [ -z "$last" ] || git ls-tree "$last"
        printf '100644 blob %s\t%s\n' "$blob" "${now%T*}-$blob.jsonl.gz"
    } | sort -u | git mktree)
    commit=$(git commit-tree ${last:+-p "$last"} -m "$now" "$tree")
    git update-ref "$ref" "$commit" "$last"
    last=$commit
fi
rm .debrief/outbox
[ -z "$last" ] || git push --quiet --no-verify origin "$ref"
