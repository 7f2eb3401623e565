# shellcheck shell=bash
# History that is amended, squashed, renamed or checked out again counts once, and stays newest.

export GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.com
export GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.com

# write_sprint KEY=STATUS...
write_sprint() {
    {
        printf 'development_status:\n  epic-1: in-progress\n'
        printf '  %s\n' "${@/=/: }"
    } >sprint-status.yaml
}

# on DAY COMMAND...: runs git on that day of March.
on() {
    GIT_AUTHOR_DATE=2025-03-$1T10:00:00Z GIT_COMMITTER_DATE=2025-03-$1T10:00:00Z git "${@:2}"
}

# sprint_on DAY KEY=STATUS...: commits the file, with the day as subject.
sprint_on() {
    [ -d .git ] || [ -f .git ] || git init -q -b main
    write_sprint "${@:2}"
    git add sprint-status.yaml
    on "$1" commit -q -m "$1"
}

import() {
    exits 0 debrief ingest "$@"
}

subjects() {
    rows 'SELECT subject FROM "commit" ORDER BY time, subject' | paste -sd ' '
}

statuses() {
    rows 'SELECT id, status FROM task ORDER BY id' | paste -sd ' '
}

changes() {
    rows 'SELECT fact, old, new, substr(time, 9, 2) FROM change ORDER BY time, fact' | paste -sd ' '
}

test_an_amended_commit_is_dropped_with_what_it_changed_and_can_return() {
    sprint_on 01 1-1-a=backlog 1-2-b=backlog
    sprint_on 02 1-1-a=done 1-2-b=backlog
    import
    local first
    first=$(git rev-parse HEAD)
    write_sprint 1-1-a=backlog 1-2-b=review
    on 03 commit -qa --amend -m mended
    import
    same '01 mended' "$(subjects)"
    same '1-1-a|backlog 1-2-b|review 1-2-b|backlog|review|02' "$(statuses) $(changes)"
    git reset -q --hard "$first"
    import
    same '01 02 1-1-a|backlog|done|02' "$(subjects) $(changes)"
    same '1-1-a|done 1-2-b|backlog' "$(statuses)"
}

test_exports_drop_an_amended_commit_in_either_order() {
    sprint_on 01 1-1-a=backlog
    sprint_on 02 1-1-a=done
    import
    debrief export >"$PLACE/before.jsonl"
    on 03 commit -q --amend -m mended
    import
    debrief export >"$PLACE/after.jsonl"
    cd "$PLACE" || exit
    for order in 'before after' 'after before'; do
        rm -rf .debrief
        for name in $order; do
            import --project shop "$name.jsonl"
        done
        same '01 mended 1-1-a|backlog|done|02' "$(subjects) $(changes)"
    done
}

test_a_rebased_commit_is_dropped_after_git_has_pruned_it() {
    sprint_on 01 1-1-a=backlog
    sprint_on 02 1-1-a=done
    import
    on 03 commit -q --amend --no-edit
    git reflog expire --expire=now --all
    git gc -q --prune=now
    import
    same '01 02' "$(subjects)"
}

test_commits_that_lie_elsewhere_still_count() {
    export DEBRIEF_DB=$PLACE/facts.db
    sprint_on 01 1-1-a=backlog
    git clone -q . "$PLACE/other/shop"
    (cd "$PLACE/other/shop" && on 02 commit -q --allow-empty -m machine && import)
    git worktree add -q --detach "$PLACE/tree"
    (cd "$PLACE/tree" && on 03 commit -q --allow-empty -m worktree && import)
    git checkout -q -b side
    on 04 commit -q --allow-empty -m branch
    import
    git checkout -q main
    on 05 commit -q --allow-empty -m draft
    import
    on 06 commit -q --allow-empty --amend -m final
    import
    same '01 machine worktree branch final' "$(subjects)"
}

test_commits_beyond_a_shallow_edge_still_count() {
    sprint_on 01 1-1-a=backlog
    git clone -q --depth 1 "file://$PWD" "$PLACE/copy/shop"
    sprint_on 02 1-1-a=review
    sprint_on 03 1-1-a=done
    cd "$PLACE/copy/shop" || exit
    import
    git fetch -q --depth 1
    git reset -q --hard origin/main
    import
    same '01 03' "$(subjects)"
}

test_a_squash_repeats_no_change_and_the_steps_outlive_their_branch() {
    sprint_on 01 1-1-a=backlog
    git checkout -q -b work
    sprint_on 02 1-1-a=review 1-2-b=backlog
    sprint_on 03 1-1-a=done 1-2-b=done
    import
    local steps
    steps=$(changes)
    git checkout -q main
    git merge -q --squash work >/dev/null
    on 04 commit -q -m squash
    import
    same "$steps" "$(changes)"
    git branch -q -D work
    import
    same "01 squash $steps" "$(subjects) $(changes)"
    sprint_on 05 1-1-a=pending 1-2-b=done
    import
    same '1-1-a|pending 1-2-b|done' "$(statuses)"
    sprint_on 06 1-1-a=done 1-2-b=done
    import
    same "$steps 1-1-a|done|pending|05 1-1-a|pending|done|06" "$(changes)"
}

test_a_renamed_story_stays_one_with_its_past() {
    sprint_on 01 1-1-login=backlog 1-2-cart=backlog 1-3-tax=done
    sprint_on 02 1-1-login=review 1-2-cart=backlog 1-3-tax=done
    import
    sprint_on 03 1-1-user-login=done 1-2-search=backlog 1-4-cart=backlog 1-3-tax=done
    import
    same '1-1-user-login|01 1-2-search|03 1-3-tax|01 1-4-cart|01' \
        "$(rows 'SELECT id, substr(time, 9, 2) FROM task ORDER BY id' | paste -sd ' ')"
    same 'review done' "$(rows "SELECT new FROM change WHERE fact = '1-1-user-login'
                                AND field = 'status' ORDER BY time" | paste -sd ' ')"
    sprint_on 04 1-1-login=done 1-2-search=backlog 1-4-cart=backlog 1-3-refunds=backlog
    import
    local expected='1-1-login|done 1-2-search|backlog 1-3-refunds|backlog 1-3-tax|done 1-4-cart|backlog'
    local past
    past=$(changes)
    same "$expected" "$(statuses)"
    import sprint-status.yaml --branch again
    same "$expected $past" "$(statuses) $(changes)"
    rm -r .debrief
    import
    same "$expected $past" "$(statuses) $(changes)"
}

test_attempts_follow_a_renamed_story() {
    sprint_on 01 1-1-login=review
    sprint_on 02 1-1-sign-in=review
    append_event attempt try 'task: "1-1-login", status: "failed"'
    import sprint-status.yaml events.jsonl
    exits 0 debrief analyze epics --json
    holds "$OUT" 1-1-sign-in
    lacks "$OUT" 1-1-login
}

test_a_merge_beats_a_side_that_changed_a_status_and_changed_it_back() {
    sprint_on 01 1-1-a=backlog
    git checkout -qb story
    sprint_on 02 1-1-a=done
    git checkout -q main
    sprint_on 03 1-1-a=drafted
    sprint_on 04 1-1-a=backlog
    on 05 merge -q --no-edit story
    import
    same 'done' "$(rows 'SELECT status FROM task')"
}

test_what_comes_later_under_a_storys_old_key_reaches_the_story() {
    sprint_on 01 1-1-login=review
    sprint_on 02 1-1-sign-in=review
    import
    append_event task 1-1-login 'test_attempts: 3'
    import events.jsonl
    same '1-1-sign-in|3' "$(rows 'SELECT id, test_attempts FROM task')"
}

test_a_story_is_renamed_also_where_no_commit_shows_it() {
    sprint_on 01 1-1-login=backlog
    import
    write_sprint 1-1-sign-in=drafted
    import
    same 1-1-sign-in "$(rows 'SELECT id FROM task')"
    git rm -q -f --cached sprint-status.yaml
    on 02 commit -q -m 'Stop tracking it'
    write_sprint 1-1-sign-in-form=drafted
    import
    same 1-1-sign-in-form "$(rows 'SELECT id FROM task')"
}

test_a_reworded_commit_is_dropped_although_git_has_forgotten_it() {
    sprint_on 01 1-1-a=backlog
    sprint_on 02 1-1-a=done
    import
    on 03 commit -q --amend -m 'Finish the story'
    git reflog expire --expire=now --all
    git gc -q --prune=now
    import
    same '01 Finish the story' "$(rows 'SELECT subject FROM "commit" ORDER BY 1' | paste -sd ' ')"
}

test_an_old_branch_undoes_no_newer_status() {
    sprint_on 01 1-1-a=backlog 1-2-b=backlog 1-3-c=backlog
    git branch old
    sprint_on 02 1-1-a=done 1-2-b=backlog 1-3-c=backlog
    import
    git checkout -q old
    import
    same '1-1-a|done 1-2-b|backlog 1-3-c|backlog' "$(statuses)"
    sprint_on 03 1-1-a=backlog 1-2-b=review 1-3-c=backlog
    write_sprint 1-1-a=backlog 1-2-b=review 1-3-c=review
    echo 'last_updated: 2025-03-09' >>sprint-status.yaml
    import
    same '1-1-a|done 1-2-b|review 1-3-c|review' "$(statuses)"
    git checkout -q sprint-status.yaml
    import
    same '1-1-a|done 1-2-b|review 1-3-c|backlog' "$(statuses)"
}

test_worktrees_keep_each_others_uncommitted_changes() {
    export DEBRIEF_DB=$PLACE/facts.db
    sprint_on 01 1-1-a=backlog 1-2-b=backlog
    git worktree add -q "$PLACE/tree"
    write_sprint 1-1-a=done 1-2-b=backlog
    import
    cd "$PLACE/tree" || exit
    import
    write_sprint 1-1-a=backlog 1-2-b=review
    import
    same '1-1-a|done 1-2-b|review 2' "$(statuses) $(rows 'SELECT count(*) FROM change')"
    write_sprint 1-1-a=done 1-2-b=review
    import
    same 2 "$(rows 'SELECT count(*) FROM change')"
}

# A comment in each version keeps the importer from taking its shortcut.
test_flipped_statuses_give_what_reading_each_version_gives() {
    for kind in plain commented; do
        git init -q -b main "$PLACE/$kind/shop"
        cd "$PLACE/$kind/shop" || exit
        local day=10
        for step in backlog,backlog review,backlog done,review done,Done done,done review,done; do
            write_sprint "1-1-a=${step%,*}" "1-2-b=${step#*,}"
            [ $kind = plain ] || echo "# day $day" >>sprint-status.yaml
            commit_at "2025-03-$((++day))T10:00:00Z" "$day"
        done
        import
        debrief export | jq -c 'select(.type != "commit") | del(.commit)' >"$PLACE/$kind.jsonl"
    done
    same 5 "$(rows 'SELECT count(*) FROM change')"
    diff "$PLACE/plain.jsonl" "$PLACE/commented.jsonl"
}
