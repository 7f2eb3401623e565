#!/bin/sh
# Prints the shop's test runs as events: for each change a targeted run, and then a full one.
set -eu

# run DAY SCOPE CHANGED_FILE FAILING_AREA AREA...
run() {
    printf '{"type":"test_run","id":"%s-%s","time":"2026-03-%sT03:00:00Z","scope":"%s",' \
        "$1" "$2" "$1" "$2"
    printf '"commit":"c0ffe%s","branch":"main","changed_files":["%s"],"tests":[' "$1" "$3"
    failing=$4 separator=''
    shift 4
    for area; do
        status=passed
        [ "$area" != "$failing" ] || status=failed
        printf '%s{"id":"%s.test_%s","file":"tests/%s/test_%s.py","status":"%s","duration_ms":45000}' \
            "$separator" "$area" "$area" "$area" "$area" "$status"
        separator=,
    done
    echo ']}'
}

# change DAY AREA FILE [FAILING_AREA]: only the changed area's tests are run at first.
change() {
    run "$1" targeted "src/$2/$3" "${4:-}" "$2"
    run "$1" full "src/$2/$3" "${4:-}" accounts baskets carriers invoices orders prices
}

change 10 baskets basket.py
change 11 carriers webhooks.py carriers
change 12 orders order.py
change 13 prices rounding.py invoices
change 14 invoices invoice.py
change 16 accounts login.py accounts
