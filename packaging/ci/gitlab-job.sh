#!/usr/bin/env bash
# Usage: gitlab-job.sh
# The script of gitlab-job.yml. debrief reads its own DEBRIEF_* variables.
set -euo pipefail

# shellcheck source=packaging/ci/common.sh
. "$(dirname "$0")/common.sh"

KEPT=.debrief/kept
REPORT=debrief-report
STORE=${DEBRIEF_STORE:-}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# A job has no summary page, so the artifact carries the warnings too.
warn() {
    mkdir -p $REPORT
    echo "WARNING: $*" | tee -a $REPORT/warnings.txt >&2
}

is_from_fork() {
    [ "${CI_MERGE_REQUEST_SOURCE_PROJECT_ID:-}" != "${CI_MERGE_REQUEST_PROJECT_ID:-}" ]
}

# A public or internal project can show its code to people who may not see its pipelines.
if [[ $STORE == origin && ${CI_PROJECT_VISIBILITY:-} != private ]]; then
    echo "DEBRIEF_STORE=origin needs a private project. Give the URL of a private repository." >&2
    exit 2
fi

trust_checkout
hide_from_git
get_debrief
fetch_history
take_database
take_store "$STORE" debrief
tell_what_is_lost
diagnose "${DEBRIEF_PATHS:-}" '' --out $REPORT \
    --format "${DEBRIEF_FORMAT:-html,markdown,json},junit,gitlab"
learnt=$WORK/paths.db
if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ] && keep_database; then
    learnt=$WORK/debrief.db
fi
if [ -n "$STORE" ] && ! is_from_fork && write_news "$learnt" "$WORK/debrief.jsonl.gz"; then
    store_add "$STORE" "$WORK/debrief.jsonl.gz" || {
        warn "The facts could not be pushed to DEBRIEF_STORE."
        status=3
    }
fi
exit "$status"
