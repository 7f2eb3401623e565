# shellcheck shell=bash
# What the nightly digest tells of findings, and how often.

# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

# month COUNT HARD [git]: 30 nights, with the limit down from 50 to 10 on nights 12 to 14.
month() {
    local n limit
    for n in $(seq 30); do
        limit=$((n >= 12 && n < 15 ? 10 : 50))
        if [ -n "${3:-}" ]; then
            printf 'logs/\ndebrief-report/\n' >.gitignore
            echo "max_turns: $limit" >agent.yml
            commit_at "$(day "$n")T08:00:00Z" "Work of day $n"
        fi
        work "$n" "$1" "$limit" "$2"
        night "$n" logs
    done
    told '12 15'
    holds "$PLACE/digest-12" '1 new finding.'
    holds "$PLACE/digest-15" '1 finding resolved.'
}

test_a_regression_and_its_fix_make_two_digests_in_30_nights() {
    month 10 0
    holds "$PLACE/digest-12" 'fell from 50 to 10'
    holds "$PLACE/digest-12" 'logs/2026-03-13.jsonl:1'
    holds "$PLACE/digest-12" 'Set the limit back to 50'
    holds "$PLACE/digest-12" "Report: $PWD/debrief-report/2026-03-13/findings.json"
}

test_two_digests_with_few_runs() {
    month 3 0
}

test_two_digests_with_few_noisy_runs() {
    month 4 8
}

test_two_digests_with_many_noisy_runs() {
    month 60 8
}

test_two_digests_with_commits() {
    month 8 5 git
    holds "$PLACE/digest-12" "$(git log --format=%h --abbrev=7 --grep 'day 12')"
}

test_two_digests_with_commits_and_one_run_a_night() {
    month 1 0 git
}

test_two_digests_where_only_git_has_the_limit() {
    RECORDS_LIMIT=no month 6 5 git
}

test_two_digests_where_nothing_records_the_limit() {
    RECORDS_LIMIT=no month 10 0
}

# Three healthy days, and the limit down on the fourth.
regress() {
    for n in 1 2 3; do work $n 20 50; done
    work 4 20 10
}

test_the_first_night_tells_what_is_open_and_not_what_is_over() {
    regress
    night 4 logs
    holds "$OUT" 'This is the first night'
    night 4 logs
    work 5 20 50
    night 5 logs --db other.db
    told 4
}

test_a_daytime_run_swallows_nothing() {
    regress
    night 3 "logs/$(day 1).jsonl"
    exits 1 debrief run logs --fail-on error --new-only
    night 4 logs
    told 4
}

test_a_digest_that_could_not_be_printed_is_told_again() {
    regress
    exits 3 sh -c 'debrief nightly logs --now 2026-03-05T23:00Z >/dev/full'
    night 5 logs
    holds "$OUT" 'fell from 50 to 10'
}

test_a_higher_severity_is_told_once() {
    work 1 200 50
    work 2 100 29
    night 2 logs
    holds "$OUT" 'warning: The turn limit'
    work 3 100 29 60
    night 3 logs
    holds "$OUT" '1 finding worse'
    work 4 500 29
    night 4 logs
    same '"warning"' "$(jq '.findings[0].severity' debrief-report/latest/findings.json)"
    work 5 500 29 80
    night 5 logs
    told '2 3'
}

test_a_finding_that_ages_out_is_not_called_resolved() {
    regress
    for n in 4 5 6 7 8; do night $n logs --since 2d; done
    same 0 "$(jq '.findings | length' debrief-report/latest/findings.json)"
    told 4
}

test_an_accepted_finding_is_silent_until_its_day_has_passed() {
    regress
    night 4 logs
    echo "accepted: [{rule: turn-limit-dropped, reason: a trial, until: $(day 6)}]" >debrief.yml
    for n in 5 6 7 8; do night $n logs; done
    told '4 7'
    holds "$PLACE/digest-7" 'accepted until'
}

test_a_finding_that_comes_and_goes_is_told_to_be_over_once_it_stays_away() {
    local n
    for n in $(seq 16); do
        seq -f 'Rule %g.' $((n % 2 && n < 8 ? 900 : 100)) >CLAUDE.md
        echo debrief-report/ >.gitignore
        commit_at "$(day "$n")T08:00:00Z" "Day $n"
        night "$n"
    done
    told '1 2 3 14'
    holds "$PLACE/digest-14" 'no longer found'
}

test_json_and_fail_on() {
    regress
    exits 1 debrief nightly logs --json --fail-on error
    same "$(jq '.findings[0].id' "$OUT")" "$(jq '.metrics.nightly.new[0].id' "$OUT")"
    exits 1 debrief nightly logs --json --fail-on error
    same 'null 0' "$(jq -r '.metrics.nightly | "\(.headline) \(.new | length)"' "$OUT")"
    exits 0 debrief nightly logs --fail-on error --new-only
    same '' "$(cat "$OUT" "$ERR")"
}

test_a_limit_that_was_too_low_and_falls_further_is_worse() {
    for n in 1 2; do work $n 40 20; done
    night 2 logs
    holds "$OUT" 'error: The turn limit for implementer runs, 20, is too low'
    work 3 80 10
    night 3 logs
    holds "$OUT" '1 finding worse.'
}
