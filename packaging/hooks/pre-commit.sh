#!/bin/sh
"$(git rev-parse --git-common-dir)/debrief-hook.sh" 2>/dev/null || true
# The hook that was here before still decides on the commit.
[ ! -x "$0.before-debrief" ] || exec "$0.before-debrief" "$@"
