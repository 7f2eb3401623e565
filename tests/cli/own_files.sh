# shellcheck shell=bash
# debrief replaces and removes only what it wrote.

ALL=html,md,json,github,sarif,junit,gitlab

failed_story() {
    append_event epic 1 'status: "completed"'
    append_event task 1-1 'epic: "1", status: "completed", tests_passed: false'
    debrief ingest -q events.jsonl
}

test_no_format_replaces_a_file_of_the_users() {
    local name count=0
    failed_story
    debrief report -q --format $ALL --out ours >"$OUT"
    debrief report -q --format $ALL --out ours >"$OUT"
    while read -r name; do
        rm -rf docs
        mkdir -p "docs/$(dirname "$name")"
        echo mine >"docs/$name"
        exits 3 debrief report --format $ALL --out docs
        holds "$ERR" "docs/$name"
        same "docs/$name" "$(find docs -type f)"
        same mine "$(cat "docs/$name")"
        count=$((count + 1))
    done < <(find ours -type f -printf '%P\n')
    [ $count -ge 8 ]
}

test_a_retrospective_with_notes_in_it_is_kept() {
    local report=debrief-report/retro-1/report.md
    failed_story
    debrief retro -q --format md
    sed -i 's/$/\r/' $report
    debrief retro -q --format md
    sed -i '3i We agreed to pair on this.' $report
    exits 3 debrief retro -q --format md
    holds $report 'We agreed'
}

test_a_report_from_before_the_checksum_is_replaced() {
    failed_story
    mkdir debrief-report
    printf '# Old\n\n<sub>Written by debrief 0.1.0</sub>\n' >debrief-report/report.md
    debrief report -q --format md
    lacks debrief-report/report.md '# Old'
}

test_nightly_keeps_the_users_index_and_link_and_still_tells() {
    failed_story
    mkdir site
    echo mine | tee site/index.html >site/latest
    exits 3 debrief nightly events.jsonl --out site --format json
    holds "$OUT" 1-1
    same 'mine mine' "$(cat site/index.html site/latest | paste -sd ' ')"
}

test_init_keeps_a_link_that_leads_nowhere() {
    ln -s ../shared.yml debrief.yml
    exits 2 debrief init
    [ -L debrief.yml ]
}
