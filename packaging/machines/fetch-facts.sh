#!/bin/sh
# Usage: fetch-facts.sh, in CI before "debrief run" or "debrief nightly"
# Imports all that send-facts.sh has ever sent, so a lost database gets everything back.
set -eu
cd "$(git rev-parse --show-toplevel)"
git fetch --quiet origin '+refs/debrief/*:refs/debrief/*'
inbox=$(git rev-parse --git-dir)/debrief-inbox
for ref in $(git for-each-ref --format='%(refname)' refs/debrief); do
    mkdir -p "$inbox"
    git archive "$ref" | tar -xf - -C "$inbox"
done
[ ! -d "$inbox" ] || debrief ingest --quiet "$inbox"
