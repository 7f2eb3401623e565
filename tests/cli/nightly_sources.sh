# shellcheck shell=bash
# Sources that go quiet.

# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

# nights LAST CONDITION: each night up to LAST, after a day's work where the condition on n holds.
nights() {
    local n
    for n in $(seq "$1"); do
        if (($2)); then work "$n" 3 50; fi
        night "$n" logs
    done
}

test_a_daily_source_is_told_once_when_it_stops_and_once_when_it_is_back() {
    nights 22 'n <= 10 || n >= 20'
    told '14 20'
    holds "$PLACE/digest-14" 'No runs from logs/ for 4 days'
    holds "$PLACE/digest-20" 'There are runs from logs/ again'
}

test_weekends_and_a_long_weekend_are_not_quiet() {
    nights 30 '(n - 1) % 7 < 5 && n != 19 && n != 22'
    told ''
}

test_a_weekly_source_is_judged_by_weeks() {
    nights 52 'n % 7 == 1 && n <= 29'
    told 51
}

test_one_source_stops_while_another_goes_on() {
    for n in $(seq 14); do
        FOLDER=logs/laptop work "$n" 3 50
        if ((n <= 8)); then FOLDER=logs/ci/build-$n work "$n" 3 50; fi
        night "$n" logs
    done
    told 12
    holds "$PLACE/digest-12" 'No runs from logs/ci/*/'
}

test_an_import_of_history_is_not_a_source() {
    for n in $(seq 20); do work "$n" 3 50; done
    for n in 20 21 22 23 30 40; do night $n logs; done
    told ''
}

test_a_finished_epic_explains_the_silence_until_the_next_begins() {
    nights 10 1
    echo "{\"type\":\"epic\",\"id\":\"1\",\"status\":\"done\",\"end_time\":\"$(day 10)T18:00Z\"}" >logs/epics.jsonl
    for n in 11 15 20; do night $n logs; done
    told ''
    echo "{\"type\":\"epic\",\"id\":\"2\",\"status\":\"in-progress\",\"time\":\"$(day 21)T09:00Z\"}" >>logs/epics.jsonl
    for n in 21 22 25 26; do night $n logs; done
    told 25
}

test_silence_in_the_middle_of_the_next_epic_is_told() {
    nights 10 1
    jq -nc --arg day "$(day 10)" '{type: "epic", id: "1", status: "done", end_time: "\($day)T00:10Z"},
        {type: "epic", id: "2", status: "in-progress", time: "\($day)T00:20Z"},
        {type: "task", id: ("2-1", "2-2"), epic: "2"},
        {type: "attempt", id: "try", task: "2-1", time: "\($day)T23:00Z"}' >logs/epics.jsonl
    for n in 11 15 20; do night $n logs; done
    told 15
}
