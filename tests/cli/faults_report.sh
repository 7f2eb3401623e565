# shellcheck shell=bash
# A report or a nightly job that fails leaves the previous report whole.

# shellcheck source=tests/faults/lib.sh
. "$ROOT/tests/faults/lib.sh"
# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

REPORT=(report -q --out out --now 2026-03-04T23:00Z)
NIGHTLY=(nightly --out out --now 2026-03-04T23:00Z --keep-days 2 --format 'html,json' logs)

# The report of a good day is in out/ and old/. That after a bad day would be as in new/.
prepare_reports() {
    work 1 40 50
    debrief run -q --out out --now 2026-03-02T23:00Z logs
    cp -a out old
    work 3 40 10
    debrief ingest -q logs
    remember .debrief out
    trace "${REPORT[@]}"
    cp -a out new
    holds old/report.md '](charts/'
    ! diff -rq old/charts new/charts >/dev/null || fail "the charts should differ"
}

is_as_in() {
    diff -r -x .debrief-drafts "$1" out
}

rerun_is_clean() {
    is_sound
    debrief "${REPORT[@]}"
    diff -r new out
}

# Every file is whole, and report.md is never seen with another report's charts.
survives_kill() {
    local file age=new
    killed "${REPORT[@]}"
    for file in index.html findings.json; do
        cmp -s "old/$file" "out/$file" || cmp "new/$file" "out/$file"
    done
    if grep -qF '](charts/' out/report.md; then
        ! cmp -s old/report.md out/report.md || age=old
        cmp "$age/report.md" out/report.md
        diff -r "$age/charts" out/charts
    else
        same "$(tail -n 1 new/report.md)" "$(tail -n 1 out/report.md)"
    fi
    head -n "$FAULT_AT" "$PLACE/calls" | grep -q rename || is_as_in old
    rerun_is_clean
}

survives_termination() {
    FAULT=term attempt "${REPORT[@]}"
    same 143 "$CODE"
    diff -r new out
}

survives_full_disk() {
    FAULT=full attempt "${REPORT[@]}"
    tells_cause 'No space left on device'
    diff -r old out
}

test_a_report_can_be_killed() {
    prepare_reports
    at_moments rename 6 survives_kill
    at_moments 'mkdir|write|sync|unlink|remove|page|commit|truncate' 2 survives_kill
    at_moments rename 1 survives_termination
}

test_a_full_or_read_only_disk_leaves_the_previous_report() {
    prepare_reports
    at_moments 'mkdir|write|sync' 4 survives_full_disk
    restore
    FAULT=read-only FAULT_AT=$(grep -n -m 1 mkdir "$PLACE/calls" | cut -d : -f 1) attempt "${REPORT[@]}"
    tells_cause 'Read-only file system'
    diff -r old out
    rerun_is_clean
}

# night_survives FAULT: the news gets out, at the latest with the next run.
night_survives() {
    local page
    FAULT=$1 attempt "${NIGHTLY[@]}"
    cp "$OUT" "$PLACE/told"
    [ "$CODE" = 0 ] || [ "$CODE" = 137 ] || tells_cause 'No space left on device'
    for page in out/index.html out/latest/index.html; do
        same '</html>' "$(tail -n 1 "$page")"
    done
    jq -e .findings out/latest/findings.json >/dev/null
    is_sound
    debrief "${NIGHTLY[@]}" >>"$PLACE/told"
    holds "$PLACE/told" "$NEWS"
    same "$(cat "$PLACE/files")" "$(find out .debrief -type f,l | sort)"
    same 2026-03-04 "$(readlink out/latest)"
}

prepare_nights() {
    work 1 40 50
    night 1 --out out --format html,json logs
    work 3 40 10
    remember .debrief out
    trace "${NIGHTLY[@]}"
    NEWS=$(grep -m 1 -i 'limit' "$OUT")
    find out .debrief -type f,l | sort >"$PLACE/files"
    [ ! -e out/2026-03-02 ]
}

test_a_nightly_job_that_fails_loses_no_digest_and_no_link() {
    prepare_nights
    at_moments 'mkdir|write|sync|rename|symlink|unlink|remove' 5 night_survives kill
    at_moments 'commit|page|truncate' 2 night_survives kill
    at_moments '.*' 3 night_survives full
}

test_a_digest_that_cannot_be_printed_is_told_the_next_time() {
    prepare_nights
    restore
    exits 3 bash -c 'debrief "$@" >&-' - "${NIGHTLY[@]}"
    exits 3 bash -c 'debrief "$@" >/dev/full' - "${NIGHTLY[@]}"
    exits 0 debrief "${NIGHTLY[@]}"
    holds "$OUT" "$NEWS"
}

test_an_export_that_cannot_be_printed_fails() {
    work 1 400 50
    debrief ingest -q logs
    exits 3 bash -c 'debrief export >/dev/full'
    holds "$ERR" 'standard output: No space left on device'
    exits 3 bash -c 'debrief export --type run >&-'
    holds "$ERR" 'standard output: Bad file descriptor'
    is_sound
}

# with_gnuplot SCRIPT PROBLEM: the report says why it has no charts, and has all else.
with_gnuplot() {
    mkdir -p "$PLACE/bin"
    printf '#!/bin/sh\n%s\n' "$1" >"$PLACE/bin/gnuplot"
    chmod +x "$PLACE/bin/gnuplot"
    PATH=$PLACE/bin:$PATH exits 0 faulty report --out out --now 2026-03-02T23:00Z
    lacks_only_charts "$2"
}

lacks_only_charts() {
    holds "$ERR" "the report has no charts: $1"
    holds out/index.html 'could not be drawn'
    lacks out/report.md '](charts/'
    cmp old/findings.json out/findings.json
    same "$(grep '^#' old/report.md)" "$(grep '^#' out/report.md)"
}

prepare_one_report() {
    work 1 40 10
    debrief run -q --out old --now 2026-03-02T23:00Z logs
    debrief report -q --out old --now 2026-03-02T23:00Z
}

test_a_missing_or_broken_gnuplot_costs_only_the_charts() {
    prepare_one_report
    exits 0 env PATH="$BUILD" debrief report --out out --now 2026-03-02T23:00Z
    lacks_only_charts "cannot run 'gnuplot'"
    with_gnuplot 'echo no terminal >&2; exit 1' "'gnuplot' failed with exit code 1"
    with_gnuplot 'kill -KILL $$' "'gnuplot' was ended by signal 9"
    with_gnuplot 'seq 100000 | gzip' "'gnuplot' did not draw every chart"
    with_gnuplot 'yes "<svg>nothing</svg>" | head -n 99' "'gnuplot' drew an empty chart"
}

# The child inherits a lock, which is free again once it has ended.
test_a_hanging_gnuplot_is_ended_with_its_children() {
    local leave_child="exec 9>'$PLACE/child'; flock 9; sleep 60 &"
    prepare_one_report
    FAULT_CLOCK=4 with_gnuplot "$leave_child wait" "'gnuplot' did not finish within 20 s"
    flock -w 20 "$PLACE/child" true
    with_gnuplot "$leave_child exit 1" "'gnuplot' failed with exit code 1"
    flock -w 20 "$PLACE/child" true
}
