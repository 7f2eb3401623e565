# shellcheck shell=bash
# A repository stays one project when it moves or gets an origin, and its worktrees share a database.

# spend ID: records a run of ten dollars.
spend() {
    mkdir -p .claude
    echo '{"type":"run","id":"'"$1"'","time":"2026-03-01T00:00Z","cost_usd":10}' >>.claude/runs.jsonl
}

spent() {
    rows 'SELECT project, count(*) FROM run GROUP BY project' | paste -sd ' '
}

move_and_give_an_origin() {
    debrief ingest -q
    mv "$PLACE/shop" "$PLACE/moved"
    cd "$PLACE/moved" || return
    debrief ingest -q
    same 'shop|1' "$(spent)"
    git remote add origin https://example.org/team/webshop.git
    debrief ingest -q
    same 'webshop|1' "$(spent)"
    git remote set-url origin https://example.org/team/store.git
    debrief ingest -q
    git remote remove origin
    debrief ingest -q
    same 'store|1' "$(spent)"
}

test_a_repository_keeps_its_identity() {
    git init -q
    spend a
    move_and_give_an_origin
}

test_a_repository_keeps_its_identity_in_a_database_outside_it() {
    export DEBRIEF_DB=$PLACE/team.db
    spend a
    commit_at 2026-03-01T00:00:00Z First
    move_and_give_an_origin
}

test_a_name_in_the_config_takes_over_the_facts() {
    spend a
    commit_at 2026-03-01T00:00:00Z First
    debrief ingest -q
    echo 'project: store' >debrief.yml
    debrief ingest -q
    same 'store|1' "$(spent)"
}

test_exports_from_before_and_after_a_renaming_count_once() {
    spend a
    commit_at 2026-03-01T00:00:00Z First
    debrief ingest -q
    debrief export >"$PLACE/before"
    git remote add origin https://example.org/team/webshop.git
    debrief ingest -q
    debrief export >"$PLACE/after"
    echo '{"type":"run","id":"of-another-shop","project":"shop"}' >"$PLACE/other"
    for order in 'other before after' 'after other before'; do
        export DEBRIEF_DB="$PLACE/$order.db"
        for name in $order; do
            debrief ingest -q "$PLACE/$name"
        done
        same 'shop|1 webshop|1' "$(spent)"
    done
}

test_repositories_of_one_name_or_in_one_place_stay_apart() {
    local team
    export DEBRIEF_DB=$PLACE/team.db
    for team in red/api:one blue/api:two blue/web:two; do
        rm -rf "${PLACE:?}/${team#*:}"
        mkdir "$PLACE/${team#*:}"
        cd "$PLACE/${team#*:}" || return
        spend a
        commit_at 2026-03-01T00:00:00Z "Begin $team"
        git remote add origin "https://example.org/${team%:*}.git"
        debrief ingest -q
    done
    same 'api|1 blue/api|1 web|1' "$(spent)"
}

test_worktrees_share_the_database_of_the_main_checkout() {
    commit_at 2026-03-01T00:00:00Z First
    git worktree add -q ../side
    (cd ../side && spend a && debrief ingest -q && [ ! -e .debrief ])
    git worktree remove --force ../side
    same 'shop|1' "$(spent)"
    same '' "$(git status --porcelain)"
}

test_worktrees_of_a_bare_repository_share_one_too() {
    echo 'db: data/facts.db' >debrief.yml
    commit_at 2026-03-01T00:00:00Z First
    git clone -q --bare . ../bare.git
    git -C ../bare.git worktree add -q ../one
    git -C ../bare.git worktree add -q ../two
    (cd ../one && spend a && debrief ingest -q)
    same 'bare|1' "$(cd ../two && spent)"
}

test_a_database_that_a_worktree_has_is_taken_in() {
    commit_at 2026-03-01T00:00:00Z First
    git worktree add -q ../side
    spend a
    debrief ingest -q
    (cd ../side && spend a && spend b && debrief ingest -q --db .debrief/debrief.db)
    exits 0 debrief sql 'SELECT 1'
    holds "$ERR" 'which all worktrees share'
    git worktree remove --force ../side
    same 'shop|2' "$(spent)"
}

test_a_finding_stays_accepted_and_old_when_its_project_is_renamed() {
    git init -q
    append_event task 1-1 'epic: "1", status: "completed", tests_passed: false'
    exits 1 debrief run events.jsonl --format json --fail-on error --new-only
    echo "accepted: [{id: $(findings '.[0].id'), reason: known, until: 2999-01-01}]" >../accepted.yml
    git remote add origin https://example.org/team/webshop.git
    exits 0 debrief run events.jsonl --format json --fail-on error --new-only
    exits 1 debrief analyze --fail-on error
    exits 0 debrief analyze --fail-on error --config ../accepted.yml
}

test_a_report_folder_does_not_hide_the_records_in_it() {
    mkdir docs
    echo '{"type":"run","id":"a"}' >docs/runs.jsonl
    debrief run -q . --out docs --format markdown --now 2026-03-02
    same 'shop|1' "$(spent)"
    cp docs/report.md ../first.md
    debrief run -q . --out docs --format markdown --now 2026-03-02
    diff ../first.md docs/report.md
}
