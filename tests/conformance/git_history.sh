# shellcheck shell=bash
# Commits and changes, from histories that are rebuilt out of the corpus, against its right answers.

# shellcheck source=/dev/null
. "$ROOT/tests/conformance/lib/sprint_a.sh"

# A file's first version gives no changes, so its stories are found by their time.
done_by_previous_status() {
    rows "SELECT previous, count(*) FROM (
              SELECT coalesce(old, '-') AS previous FROM change
              WHERE fact_type = 'task' AND new = 'done'
              UNION ALL
              SELECT '-' FROM task
              WHERE status = 'done' AND time = (SELECT min(time) FROM \"commit\")
                  AND id NOT IN (SELECT fact FROM change WHERE fact_type = 'task'))
          GROUP BY 1 ORDER BY 1" | tr '|' = | paste -sd ,
}

test_commits_of_a_real_project() {
    local table=data/epics/a-commits.tsv
    build_sprint_a
    exits 0 debrief ingest
    same "$(right_answer epics $table commits)" "$(rows 'SELECT count(*) FROM "commit"')"
    same "$(right_answer epics $table 'subjects matching (?i)stor(y|ies) N.N')" \
        "$(rows 'SELECT subject FROM "commit"' | grep -ciE 'stor(y|ies) [0-9]+\.[0-9]+')"
}

test_status_changes_of_a_real_project() {
    local table=data/epics/a-status-changes.tsv first left_out
    build_sprint_a
    exits 0 debrief ingest
    same "$(right_answer epics $table 'story changes to done, by previous status')" \
        "$(done_by_previous_status)"

    # Row by row. Neither the first version nor the status of a retrospective gives a change.
    first=$(sed -n '2s/\t.*//p' "$CORPUS/epics/$table")
    tail -n +2 "$CORPUS/epics/$table" | grep -vE "^$first|-retrospective"$'\t' |
        while IFS=$'\t' read -r _ time key from to; do
            echo "$(date -ud "$time" +%FT%TZ)|${key#epic-}|$from|$to"
        done | sort >"$PLACE/expected"
    rows "SELECT time, fact, coalesce(old, '-'), coalesce(new, '-') FROM change" | sort >"$OUT"
    diff "$PLACE/expected" "$OUT"
    left_out=$(grep -cE "^$first|-retrospective"$'\t' "$CORPUS/epics/$table")
    same "$(right_answer epics $table rows)" "$(($(wc -l <"$OUT") + left_out))"
    echo "# epics ($table): $(wc -l <"$OUT") rows match, $left_out are no change fact"
}

# The right answers go by an item's written id. To debrief a reworded item is one removed and one
# added, so these are paired by that id.
count_by_label() {
    rows "SELECT count(*) FROM (
              SELECT max(c.old) AS old, max(c.new) AS new FROM change c JOIN task t ON t.id = c.fact
              WHERE c.field IN ('id', 'status') AND t.label IS NOT NULL GROUP BY t.label)
          WHERE $1"
}

test_a_task_list_before_and_after_the_loop() {
    local pair='data/tasks/before-loop.md -> data/tasks/after-loop.md' fact condition
    mkdir docs
    cat "$CORPUS/epics/data/tasks/before-loop.md" >docs/TASKS.md
    commit_at 2025-03-01T10:00:00Z before
    cat "$CORPUS/epics/data/tasks/after-loop.md" >docs/TASKS.md
    commit_at 2025-03-02T10:00:00Z after
    exits 0 debrief ingest
    while read -r fact condition; do
        same "$fact $(right_answer epics "$pair" "$fact")" "$fact $(count_by_label "$condition")"
    done <<'END'
open_to_done old = 'open' AND new = 'done'
open_to_skipped old = 'open' AND new = 'skipped'
new_id_already_done old IS NULL AND new = 'done'
ids_removed new IS NULL
done_to_open old = 'done' AND new = 'open'
END
}

test_the_epics_of_sprint_a_have_the_stories_of_its_last_version() {
    local totals='.metrics.epics.epics | map(select(.stories > 0) | [.id, .completed, .stories]) | sort'
    debrief ingest -q --db last.db "$CORPUS/epics/data/epics/sprint-status-a.yaml"
    build_sprint_a
    debrief ingest -q
    same "$(debrief analyze --json --db last.db epics | jq -c "$totals")" \
        "$(debrief analyze --json epics | jq -c "$totals")"
}
