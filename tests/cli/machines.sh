# shellcheck shell=bash
# Several machines, their exports, and several projects in one report.

# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"

make_remote() {
    echo 'A shop' >README
    commit_at 2026-03-01T00:00:00Z 'Begin'
    git clone -q --bare . "$PLACE/shop.git"
}

# on MACHINE COMMAND...: runs it in the machine's own home folder and clone.
on() (
    export HOME=$PLACE/home-of-$1
    if [ ! -d "$HOME" ]; then
        git clone -q "$PLACE/shop.git" "$HOME/clone-of-$1"
        git config --global user.name test
        git config --global user.email test@example.com
    fi
    cd "$HOME/clone-of-$1" || exit
    "${@:2}"
)

import_whole() {
    write_every_format
    debrief ingest -q --strict logs state
}

# The logs are half grown, and the epic has not ended.
import_early() {
    local log
    write_every_format
    for log in logs/*; do
        sed -i "$(($(wc -l <"$log") / 2))q" "$log"
        touch -r state/live.json "$log"
    done
    rm state/metrics.json
    debrief ingest -q --strict logs state
}

ids() {
    debrief export "$@" | jq -r .id | paste -sd ' '
}

put() {
    printf '%s\n' "$@" | debrief ingest -q --strict -
}

test_overlapping_machines_merge_to_what_the_fullest_has() {
    local order machine
    make_remote
    on early import_early
    on late import_whole
    on runner import_whole
    for machine in early late runner; do
        on "$machine" debrief export >"$machine.jsonl"
    done
    [ "$(wc -l <early.jsonl)" -lt "$(wc -l <late.jsonl)" ]
    diff late.jsonl runner.jsonl
    for order in 'early late runner' 'runner late early' 'late early late early'; do
        rm -rf .debrief
        for machine in $order; do
            debrief ingest -q --strict - <"$machine.jsonl"
        done
        debrief export | diff late.jsonl -
    done
    same shop "$(jq -r .project late.jsonl | sort -u)"
}

test_a_state_file_seen_at_two_moments_ends_as_the_later() {
    make_remote
    on early eval 'borrow sprint_status write_story s.yaml 2026-03-02 review; debrief ingest -q s.yaml'
    on late eval 'borrow sprint_status write_story s.yaml 2026-03-05 done; debrief ingest -q s.yaml'
    on late debrief export | debrief ingest -q -
    on early debrief export | debrief ingest -q -
    same '1-1-login|done' "$(rows 'SELECT id, status FROM task')"
}

import_reads_outside_the_clone() {
    borrow transcripts eval "WORKED_IN='$PWD'; conversation
        call d 1700 Read '{\"file_path\":\"/home/of-laptop/notes.md\"}'" >../t.jsonl
    debrief ingest -q ../t.jsonl
}

test_an_export_names_no_home_folder_or_host() {
    make_remote
    on laptop import_reads_outside_the_clone
    on laptop import_whole
    on laptop debrief export >facts
    holds facts notes.md
    lacks facts "$PLACE"
    lacks facts of-laptop
    same 0 "$(jq -r '.. | strings' facts | grep -cxF "$(uname -n)")"
}

test_a_blank_text_is_the_same_after_an_export() {
    borrow transcripts eval "prompt; call a 1000 Read '{\"file_path\":\"/srv/shop\"}'" >t.jsonl
    debrief ingest -q t.jsonl
    debrief export | debrief ingest -q --strict - --db copy.db
    same 'call-a|' "$(rows 'SELECT id, target FROM operation')"
    diff <(debrief export) <(debrief export --db copy.db)
}

test_since_gives_what_arrived_or_changed_after_the_last_export() {
    put '{"type":"run","id":"sent","time":"2026-03-01"}' \
        '{"type":"task","id":"ends","time":"2026-03-01","status":"in_progress"}' \
        '{"type":"test_run","id":"grows","time":"2026-03-01","tests":[{"id":"a"}]}'
    debrief export --now 2026-03-10 >/dev/null
    put '{"type":"run","id":"sent","time":"2026-03-01"}' \
        '{"type":"run","id":"old","time":"2025-01-01"}' '{"type":"run","id":"undated"}' \
        '{"type":"task","id":"ends","time":"2026-03-01","end_time":"2026-03-02","status":"done"}' \
        '{"type":"test_run","id":"grows","time":"2026-03-01","tests":[{"id":"b"}]}'
    same 'ends grows old undated' "$(ids --since 1d --now 2026-03-11 | xargs -n 1 | sort | xargs)"
    same '' "$(ids --since 1d --now 2026-03-12)"
    put '{"type":"run","id":"holiday","time":"2026-03-13"}'
    same '' "$(ids --since 2026-03-19 --until 2026-03-20)"
    same holiday "$(ids --since 1d --now 2026-03-20)"
    same holiday "$(ids --since 1d --now 2026-03-20)"
}

test_a_first_export_with_since_says_what_it_leaves_out() {
    put '{"type":"task","id":"old","time":"2026-03-01"}' \
        '{"type":"task","id":"long","time":"2026-03-01","end_time":"2026-03-09"}'
    exits 0 debrief export --since 2026-03-05
    same long "$(jq -r .id "$OUT")"
    holds "$ERR" 'has not been exported before'
}

test_a_draft_that_was_sent_is_replaced_through_one_that_never_was() {
    put '{"type":"run","id":"first","time":"2026-03-01"}'
    debrief export --now 2026-03-10 >monday
    put '{"type":"run","id":"second","time":"2026-03-01","replaces":["first"]}' \
        '{"type":"run","id":"final","time":"2026-03-01","replaces":["second"]}'
    debrief export --since 1d --now 2026-03-11 >tuesday
    debrief ingest -q monday tuesday --db team.db
    same final "$(ids --db team.db)"
}

# note MACHINE ID: leaves an old run where debrief looks.
note() {
    on "$1" eval "mkdir -p .claude
        echo '{\"type\":\"run\",\"id\":\"$2\",\"time\":\"2026-03-01\"}' >>.claude/runs.jsonl"
}

test_the_scripts_get_facts_to_ci() {
    local machine job jobs=()
    make_remote
    on ci "$ROOT/packaging/machines/fetch-facts.sh"
    for machine in a b c; do
        note "$machine" "${machine}1"
        note "$machine" shared
        on "$machine" "$ROOT/packaging/machines/send-facts.sh" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
    on ci "$ROOT/packaging/machines/fetch-facts.sh"
    same 'a1 b1 c1 shared' "$(on ci ids --type run)"

    note a offline
    mv "$PLACE/shop.git" "$PLACE/away"
    exits 128 on a "$ROOT/packaging/machines/send-facts.sh"
    mv "$PLACE/away" "$PLACE/shop.git"
    on a "$ROOT/packaging/machines/send-facts.sh"
    note b b2
    on b "$ROOT/packaging/machines/send-facts.sh"
    on b "$ROOT/packaging/machines/send-facts.sh"
    for machine in ci ci-without-database; do
        on "$machine" "$ROOT/packaging/machines/fetch-facts.sh"
        same 'a1 b1 b2 c1 offline shared' "$(on "$machine" ids --type run)"
    done
    same '?? .claude/' "$(on a git status --porcelain)"
    same main "$(git -C "$PLACE/shop.git" branch --format='%(refname:short)')"
}

# The demo's facts as `shop`, a copy of its first two weeks as `bank`, and a healthy `blog`.
import_projects() {
    "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" >/dev/null
    debrief export --repo "$PLACE/demo/shop" | jq -c '.project = "shop"' >shop.jsonl
    jq -c 'select(.time < "2026-03-15") | .project = "bank"
        | if .type | IN("thread", "request", "operation", "compaction") then .id += "-b" else . end
        | reduce ("thread", "request", "child", "operation") as $key (.;
            if .[$key] and .type != "delegation_decision" then .[$key] += "-b" else . end)
        | if .type == "thread" and .parent then .parent += "-b" else . end' shop.jsonl >bank.jsonl
    echo '{"type":"run","id":"r","project":"blog","time":"2026-02-01T12:00Z","turns":3}' >blog.jsonl
    debrief ingest -q shop.jsonl bank.jsonl blog.jsonl
}

# shellcheck disable=SC2016 # a variable of jq
test_a_project_is_diagnosed_as_if_it_were_alone() {
    local project now=(--now 2026-03-22)
    import_projects
    for project in shop bank; do
        debrief ingest -q "$project.jsonl" --db "$project.db"
        debrief analyze --json "${now[@]}" --db "$project.db" >alone
        debrief analyze --json "${now[@]}" --project "$project" | diff alone -
        diff <(jq -c '.findings | sort_by(.id)[] | [.id, .severity, .status, .data]' alone) \
            <(findings "map(select(.project == \"$project\")) | sort_by(.id)[]
                        | [.id, .severity, .status, .data]" "${now[@]}")
    done
    same true "$(findings 'all(.project as $name | .title | contains($name + ": "))' "${now[@]}")"
    same '["bank","shop"]' "$(findings 'map(.project) | unique' "${now[@]}")"
}

test_the_report_opens_with_a_row_for_each_project() {
    local json=debrief-report/findings.json
    import_projects
    debrief report -q --now 2026-03-22 --format markdown,json
    holds debrief-report/report.md '2 of 3 projects need attention: '
    holds debrief-report/report.md '| blog | 1 | 2026-02-01 | none |'
    same "$(jq -c --argjson facts "$(wc -l <shop.jsonl)" '.findings
            | map(select(.project == "shop" and .status == "open" and .severity != "info"))
            | [$facts, length, .[0].id]' $json)" \
        "$(jq -c '.metrics.projects.projects[] | select(.project == "shop")
            | [.facts, .open_errors + .open_warnings, .worst_finding]' $json)"
    debrief report -q --now 2026-03-22 --format markdown,json --project bank
    lacks debrief-report/report.md 'By project'
    lacks debrief-report/report.md blog
}
