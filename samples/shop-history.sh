#!/bin/sh
# Gives the copy of the invented shop in the current folder its git history.
set -eu

# shellcheck source=samples/git.sh
. "$(dirname "$0")/git.sh"

# What a tool that keeps notes for the agent might append: 420 lines, one for each route.
route_list() {
    printf '\n## Routes\n\n<!-- BEGIN GENERATED: do not edit -->\n'
    for resource in accounts baskets carriers coupons invoices orders parcels payments products \
        refunds returns reviews shipments warehouses; do
        for part in events history labels notes settings status; do
            for method in GET POST PUT PATCH DELETE; do
                echo "- $method /api/$resource/{id}/$part"
            done
        done
    done
    echo '<!-- END GENERATED -->'
}

start_repository 'Shop team' team@shop.example
commit 2026-03-01T09:00:00Z 'Set up the nightly agent loop' agent debrief.yml CLAUDE.md
commit 2026-03-05T09:25:00Z 'epic-1: workflow metrics' docs/sprint-artifacts/epic-1-metrics.json

route_list >>CLAUDE.md
commit 2026-03-10T08:30:00Z 'List the routes in CLAUDE.md' CLAUDE.md

edit agent/limits.yml 's/timeout_minutes: 10/timeout_minutes: 15/'
commit 2026-03-11T11:00:00Z 'Give the reviewer more time' agent

# The culprit, between two harmless commits of the same day.
edit CLAUDE.md 's/whole number of cents/whole number of cents, never a float/'
commit 2026-03-16T10:15:00Z 'Rule out floats for money' CLAUDE.md
edit agent/limits.yml 's/max_turns: 60/max_turns: 20/'
commit 2026-03-16T16:40:00Z 'Use the same limits for both agents' agent
edit agent/limits.yml 's/timeout_minutes: 30/timeout_minutes: 40/'
commit 2026-03-16T17:20:00Z 'Allow for the slower carrier tests' agent

commit 2026-03-17T14:45:00Z 'epic-2: workflow metrics' docs/sprint-artifacts/epic-2-metrics.json
