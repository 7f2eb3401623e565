# shellcheck shell=bash
# The culprit of the incident, in an invented repository with the shape of the real one.

INCIDENT=$CORPUS/guardkit/data/incident

# invoker SITE_A [SITE_B [CONSTANT]]
invoker() {
    cat >app/invoker.py <<END
${3:-}
class Invoker:
    def __init__(self, folder, max_turns_per_agent: int = 30):
        self.max_turns_per_agent = max_turns_per_agent

    def call_with_role(self, role):
        return Options(
            max_turns=$1,
        )
END
    [ -z "${2:-}" ] || cat >>app/invoker.py <<END

    def call_task_work(self):
        options = Options(
            max_turns=$2,
        )
        logger.info(f"Max turns: {options.max_turns}")
END
}

# orchestrator [ARGUMENT]
orchestrator() {
    local name
    cat >app/orchestrator.py <<END
class Orchestrator:
    def __init__(self, max_turns: int = 5):
        self.max_turns = max_turns
        self.display = Display(max_turns=self.max_turns)
END
    for name in start resume retry; do
        printf '\n    def %s(self):\n        self.invoker = Invoker(self.folder%s)\n' \
            "$name" "${1:-}" >>app/orchestrator.py
    done
}

# add_logs NUMBER...: only where the logs are to be committed.
add_logs() {
    local number
    for number; do
        [ -z "${COMMITS_LOGS:-}" ] || cp "$INCIDENT/$number"-*.log docs/reviews
    done
}

history_to_culprit() {
    mkdir -p app tests docs/reviews
    echo 'An agent loop.' >README.md
    commit_at 2025-12-20T10:00:00Z Start
    orchestrator
    echo '@click.option("--max-turns", default=5)' >app/cli.py
    commit_at 2025-12-23T10:00:00Z 'Add the loop'
    invoker self.max_turns_per_agent
    commit_at 2026-01-01T10:00:00Z 'Add the invoker'
    git checkout -qb feature
    invoker self.max_turns_per_agent 50
    echo 'check(max_turns=50)' >tests/test_invoker.py
    commit_at 2026-01-10T10:00:00Z 'Handle paths'
    add_logs 1
    commit_at 2026-01-23T20:37:00Z 'Keep a log'
    echo 'check(max_turns=10)' >tests/test_loop.py
    echo 'max_turns=10' >docs/loop.md
    commit_at 2026-01-24T10:00:00Z 'Test the loop'
    echo 'route_directly(task, max_turns=self.max_turns)' >app/routes.py
    commit_at 2026-01-25T09:33:00Z 'Add the direct route'
    add_logs 2
    commit_at 2026-01-25T10:33:00Z 'Report direct failures'
    invoker self.max_turns_per_agent self.max_turns_per_agent
    orchestrator ', max_turns_per_agent=self.max_turns'
    sed -i s/50/30/ tests/test_invoker.py
    add_logs 3
    commit_at 2026-01-25T11:45:00Z 'Apply a regression fix'
    CULPRIT=$(git rev-parse HEAD)
}

whole_history() {
    history_to_culprit
    invoker SDK_MAX_TURNS SDK_MAX_TURNS 'SDK_MAX_TURNS = 50'
    add_logs 4 5 6
    commit_at 2026-01-25T13:48:00Z 'Further max turns regression fix'
    FIX=$(git rev-parse HEAD)
    add_logs 7
    commit_at 2026-01-25T14:31:00Z 'Keep the last log'
}

squash() {
    git checkout -q main
    git checkout -q feature -- .
    commit_at 2026-01-25T21:41:00Z 'Land the feature'
}

dropped() {
    findings "map(select(.rule == \"turn-limit-dropped\"))[0].data | $1" "${@:2}"
}

names_the_culprit() {
    same "$CULPRIT app/invoker.py:13 $FIX 0" "$(dropped '[(.suspects[] | .commit,
        "\(.file):\(.line)"), .fix_commit, (.leftovers | length)] | join(" ")' "$@")"
}

test_undated_logs_lead_to_the_culprit() {
    whole_history
    cp -r "$INCIDENT" ../logs
    debrief ingest -q ../logs
    names_the_culprit
    squash
    same '[]' "$(dropped .suspects)"
    names_the_culprit --all-refs
}

test_committed_logs_lead_to_the_culprit() {
    COMMITS_LOGS=yes whole_history
    debrief ingest -q docs/reviews
    names_the_culprit
    squash
    same '[]' "$(dropped .suspects)"
    names_the_culprit --all-refs
    names_the_culprit --range main..feature
}

test_logs_that_came_with_the_squash_do_not_blame_it() {
    COMMITS_LOGS=yes whole_history
    squash
    debrief ingest -q docs/reviews
    same '[]' "$(dropped .suspects)"
    dropped .blame_note >"$OUT"
    holds "$OUT" --all-refs
    names_the_culprit --all-refs
}

test_the_uncommitted_partial_fix_leaves_the_direct_site() {
    history_to_culprit
    invoker self.max_turns_per_agent 50
    mkdir ../logs
    cp "$INCIDENT"/[1-6]-*.log ../logs
    debrief ingest -q ../logs
    same '["app/invoker.py:8"]' "$(dropped '.leftovers | map("\(.file):\(.line)")')"
}
