#!/usr/bin/env bash
# Usage: gitlab-job.sh
# The script of gitlab-job.yml. debrief reads its own DEBRIEF_* variables.
set -euo pipefail

# shellcheck source=packaging/ci/common.sh
. "$(dirname "$0")/common.sh"

KEPT=.debrief/kept
REPORT=debrief-report
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

# A job has no summary page, so the artifact carries the warnings too.
warn() {
    mkdir -p $REPORT
    echo "WARNING: $*" | tee -a $REPORT/warnings.txt >&2
}

hide_from_git
get_debrief
fetch_history
take_database
diagnose "${DEBRIEF_PATHS:-}" '' --out $REPORT \
    --format "${DEBRIEF_FORMAT:-html,markdown,json},junit,gitlab"
if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
    keep_database || echo "The kept database stays as it was." >&2
fi
exit "$status"
