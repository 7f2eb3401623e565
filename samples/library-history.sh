#!/bin/sh
# Gives the copy of the invented library in the current folder its git history. The copy holds the
# last version of each file, so the earlier ones are made by undoing edits.
set -eu

samples=$(dirname "$0")
# shellcheck source=samples/git.sh
. "$samples/git.sh"

artifacts=docs/sprint-artifacts
sprint=$artifacts/sprint-status.yaml

# save CLOCK MESSAGE PATH...: commits on the current day.
save() {
    clock=$1
    shift
    commit "${day}T$clock:00Z" "$@"
}

# restore FILE
restore() {
    cp "$samples/library/$1" "$1"
}

# mark KEY STATUS
mark() {
    edit "$sprint" "s/^  $1: .*/  $1: $2/"
}

# begin CLOCK STORY
begin() {
    story=$2
    edit "$artifacts/$story.md" 's/^- \[[x~]\]/- [ ]/; s/ <!--.*//; s/^Status: .*/Status: in-progress/'
    mark "epic-${story%%-*}" in-progress
    mark "$story" in-progress
    save "$1" "$story: start implementation" "$sprint" "$artifacts/$story.md"
}

# unreviewed CLOCK SUBJECT [MARKERS]: a change to the story's code.
unreviewed() {
    code=src/$(echo "${story#*-*-}" | tr - _).py
    echo "# $2" >>"$code"
    save "$1" "$(printf '%s: %s\n\n%s' "$story" "$2" "${3:-}")" "$code"
}

# reviewed CLOCK SUBJECT: the same, with the markers that the gate's hook appends.
reviewed() {
    conversation=$(echo "$day $1" | git hash-object --stdin | cut -c 1-12)
    unreviewed "$1" "$2" "$(printf 'zen-mcp-review: approved\ncontinuation-id: %s' "$conversation")"
}

# finish CLOCK
finish() {
    restore "$artifacts/$story.md"
    mark "$story" 'done'
    save "$1" "$story: story complete, ready for review" "$sprint" "$artifacts/$story.md"
}

# story STORY START FIRST_CHUNK SECOND_CHUNK END: one that goes by the book.
story() {
    begin "$2" "$1"
    reviewed "$3" "$(task 1)"
    reviewed "$4" "$(task 2)"
    finish "$5"
}

# task NUMBER: that line of the story's checklist.
task() {
    sed -n 's/^- \[.\] //p' "$artifacts/$story.md" | sed -n "$1p"
}

# close CLOCK EPIC METRICS_FILE
close() {
    mark "epic-$2" 'done'
    save "$1" "epic-$2: workflow metrics for retrospective" "$sprint" "$artifacts/$3"
}

start_repository 'Library team' team@library.example
mkdir src
printf '%s\n' .claude/ telemetry/ debrief-report/ >.gitignore

day=2026-01-30
edit "$sprint" "/^  3-[34]-/d; /^action_items/,\$d"
edit "$sprint" 's/retrospective: .*/retrospective: optional/; s/: done$/: backlog/'
save 14:00 'Plan four epics' .gitignore debrief.yml "$sprint"

day=2026-02-02
story 1-1-book-records 09:00 09:18 09:36 09:48
story 1-2-isbn-import 10:00 10:17 10:44 10:54
story 1-3-search 11:00 11:16 11:34 11:45
close 11:47 1 epic-1-metrics.json

day=2026-02-06
save 15:00 'Plan the renewals' docs/tasks/2-2-renewals.md

day=2026-02-09
story 2-1-checkout 09:00 09:19 09:38 09:52
begin 10:00 2-2-renewals
reviewed 10:20 "$(task 1)"
reviewed 11:35 "$(task 2)"
unreviewed 12:14 'fix test failures (attempt 2)'
finish 12:40
story 2-3-due-reminders 13:00 13:17 13:35 14:10
close 14:12 2 epic-2-metrics.json

day=2026-02-16
story 3-1-place-hold 09:00 09:18 09:37 09:50
begin 10:00 3-2-hold-queue
reviewed 10:14 "$(task 1)"
reviewed 10:50 "$(task 2)"
unreviewed 11:07 'fix test failures (attempt 2)'
finish 11:20
edit "$sprint" '/^  3-2-/a\
  3-3-pickup-notices: backlog\
  3-4-hold-expiry: backlog'
save 11:35 'Add notices and expiry to the holds' "$sprint"
story 3-3-pickup-notices 12:00 12:16 12:33 12:46
begin 13:00 3-4-hold-expiry
unreviewed 13:15 "$(task 1)"
unreviewed 13:38 "$(task 2)"
finish 13:49
close 13:51 3 epic-3-metrics.json

day=2026-02-20
save 15:00 'Plan the card payments' docs/tasks/4-2-card-payments.md

day=2026-02-23
story 4-1-overdue-fines 09:00 09:21 09:42 09:55
begin 10:00 4-2-card-payments
reviewed 14:05 "$(task 1)"
reviewed 14:50 "$(task 2)"
reviewed 15:15 "$(task 3)"
save 15:26 'Keep the review of story 4.2' .clavain
finish 15:30
story 4-3-waivers 16:00 16:18 16:35 16:47

# The script measured 7 h 47 min. A day later the file says 3 h.
metrics=metrics/epic-4-metrics.yaml
edit "$artifacts/$metrics" 's/T12:00/T16:47/; s/10800/28020/; /notes:/d'
close 16:49 4 "$metrics"

day=2026-02-24
restore "$artifacts/$metrics"
restore "$sprint"
save 09:30 'Tidy the sprint records' "$artifacts"
