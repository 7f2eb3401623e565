# shellcheck shell=bash
# The digest passes over what work mends in its course, and tells of what it does not.

# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

# fact N TYPE ID MEMBERS: an event at noon of that day.
fact() {
    mkdir -p logs
    echo "{\"type\":\"$2\",\"id\":\"$3\",\"time\":\"$(day "$1")T12:00Z\",$4}" >>"logs/$2.jsonl"
}

# try N TASK STATUS [CAUSE]
try() {
    fact "$1" attempt "$2-$1" "\"task\":\"$2\",\"status\":\"$3\"${4:+,\"cause\":\"$4\"}"
}

# carry_on FIRST LAST: other work succeeds on each of those days.
carry_on() {
    local n
    for n in $(seq "$1" "$2"); do try "$n" "T-$n" completed; done
}

# The first night tells all that is open, so it comes before any trouble.
begin() {
    carry_on 1 1
    night 1 logs
}

# mended CAUSE: the team has got past it once, on the first day.
mended() {
    fact 1 attempt old '"task":"T-1","status":"failed","cause":"'"$1"'"'
}

test_a_new_kind_of_failure_is_told_at_once_and_a_mended_kind_waits() {
    begin
    try 2 A-1 failed api_error
    night 2 logs
    try 3 A-1 completed
    try 3 A-2 failed api_error
    night 3 logs
    try 4 A-3 failed rate_limit
    night 4 logs
    told '2 3 4'
    holds "$PLACE/digest-3" '1 finding resolved.'
    holds "$PLACE/digest-4" 'A-3 failed'
}

test_a_failure_that_comes_back_to_its_own_task_is_still_new() {
    begin
    try 2 A-1 failed crash
    try 3 A-1 completed
    try 4 A-1 failed crash
    night 4 logs
    told 4
}

test_a_failure_waits_while_its_retry_goes_well() {
    begin
    try 2 A-1 failed crash
    fact 3 run good '"task":"A-1","attempt":"retry","outcome":"success"'
    night 3 logs
    told ''
}

# reviewed N TASK ROUND VERDICT
reviewed() {
    fact "$1" review "$2-$3" "\"task\":\"$2\",\"iteration\":$3,\"verdict\":\"$4\""
}

test_only_the_first_review_at_its_cap_is_told_at_once() {
    begin
    reviewed 2 A-1 3 rejected
    night 2 logs
    reviewed 3 A-1 4 approved
    night 3 logs
    reviewed 4 A-2 3 rejected
    night 4 logs
    holds debrief-report/latest/findings.json review-cap-reached
    told '2 3'
}

# debugged N TASK STATUS...
debugged() {
    local status i=0
    for status in "${@:3}"; do
        fact "$1" debug_attempt "$2-$1-$((++i))" "\"task\":\"$2\",\"test\":\"$2\",\"status\":\"$status\""
    done
}

test_only_the_first_debugging_loop_is_told_at_once() {
    begin
    debugged 2 A-1 failed failed failed failed failed
    night 2 logs
    debugged 3 A-1 passed
    night 3 logs
    debugged 4 A-2 failed failed failed failed failed
    night 4 logs
    told '2 3'
}

test_only_the_first_rework_streak_is_told_at_once() {
    begin
    fact 2 attempt a '"task":"A-1","status":"rejected","rounds":3'
    night 2 logs
    try 3 A-1 completed
    night 3 logs
    fact 4 attempt b '"task":"A-2","status":"rejected","rounds":3'
    night 4 logs
    told '2 3'
}

test_a_failure_that_is_mended_after_a_holiday_is_never_told() {
    mended api_error
    begin
    try 2 A-1 failed api_error
    for n in 2 20; do night $n logs; done
    holds debrief-report/latest/findings.json 'A-1 failed'
    carry_on 22 24
    night 24 logs
    try 25 A-1 completed
    night 25 logs
    told ''
}

test_a_failure_that_lies_for_six_working_days_is_told() {
    mended api_error
    begin
    try 2 A-1 failed api_error
    carry_on 3 10
    for n in 9 10; do night $n logs; done
    told 10
}

test_a_task_that_fails_on_six_days_is_told() {
    mended crash
    begin
    for n in 2 3 4 5 6 7; do
        try $n A-1 failed crash
        if ((n > 5)); then night $n logs; fi
    done
    told 7
}

test_what_needs_a_person_is_told_at_once() {
    mended auth
    begin
    try 2 A-1 failed auth
    night 2 logs
    fact 3 epic_run B '"epic":"B","status":"failed","cause":"crash"'
    night 3 logs
    told '2 3'
}

test_a_day_of_errors_is_an_outage_and_two_are_trouble() {
    begin
    for n in 2 3; do
        for i in 1 2 3 4 5 6; do fact $n run "$n-$i" '"outcome":"error","cause":"api_error"'; done
        night $n logs
    done
    told 3
}

test_one_unreviewed_commit_is_a_lapse_and_many_are_a_habit() {
    begin
    for i in $(seq 12); do fact 2 commit "a$i" '"is_merge":false,"review_markers":["zen-review: approved"]'; done
    for n in 3 4 5; do
        for i in $(seq $((n > 3 ? 5 : 1))); do fact $n commit "b$n$i" '"is_merge":false,"review_markers":[]'; done
        night $n logs
    done
    holds "debrief-report/$(day 3)/findings.json" review-skipped
    told 5
}

# Two weeks of runs from Monday to Friday.
work_weekdays() {
    local n
    for n in 1 2 3 4 5 8 9 10 11 12; do
        work $n 3 50
        if ((n > 9)); then night $n logs; fi
    done
}

test_a_holiday_is_no_silence_for_45_days() {
    work_weekdays
    for n in 19 57 58; do night $n logs; done
    told 58
}

test_silence_is_told_soon_while_work_goes_on() {
    work_weekdays
    carry_on 15 18
    night 18 logs
    told 18
}

test_a_colleague_on_holiday_is_no_silence() {
    FOLDER=logs/first work_weekdays
    for n in 15 16 17 18 19; do FOLDER=logs/second work $n 3 50; done
    night 19 logs
    told ''
}

# Three weeks of runs at about 20 turns, then four at TURNS.
rise_to() {
    local n i
    for n in $(seq 47); do
        for i in 0 1 2; do
            fact "$n" run "$n-$i" "\"outcome\":\"success\",\"turn_limit\":200,\"turns\":$((i + (n > 21 ? $1 : 19)))"
        done
        case $n in 1 | 26 | 46 | 47) night "$n" logs ;; esac
    done
    holds debrief-report/latest/findings.json turn-limit-hits-rose
}

test_doubled_turns_are_told_after_15_working_days() {
    rise_to 39
    told 47
}

test_a_rise_that_may_be_drift_is_only_in_the_report() {
    rise_to 31
    told ''
}
