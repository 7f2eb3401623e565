# shellcheck shell=bash
# The man page, as man shows it, against the program.
# shellcheck source=tests/tables.sh
. "$ROOT/tests/tables.sh"

# section TITLE: writes it to the file `section`.
section() {
    MANWIDTH=200 man -l "$BUILD/debrief.1" | sed -n "/^$1\$/,/^[A-Z]/p" >section
    [ -s section ] || fail "there is no section $1"
}

# has_entries PREFIX NAMES: each name starts a line of the section.
has_entries() {
    local name
    [ -n "$2" ] || fail "line ${BASH_LINENO[0]}: no names to look for"
    for name in $2; do
        grep -qE -- "^ +$1$name( |\$)" section || fail "no entry for '$1$name' in: $(cat section)"
    done
}

test_man_has_no_warning_and_names_the_version() {
    exits 0 env MANWIDTH=80 man --warnings -l "$BUILD/debrief.1"
    same '' "$(cat "$ERR")"
    holds "$OUT" "$(debrief --version) "
    ! grep -E '@[A-Z_]+@' "$OUT" || fail 'a placeholder is left'
}

test_every_command_and_check_has_an_entry() {
    section COMMANDS
    same "$(listed_commands)" "$(sed -n 's/^ \{1,8\}debrief \([a-z-]*\).*/\1/p' section)"
    has_entries '' "$(listed_checks)"
}

test_each_example_of_the_help_can_be_pasted_from_the_page() {
    section COMMANDS
    for command in $(listed_commands); do
        holds section "\$ $(debrief "$command" --help | tail -n 1 | cut -c 3-)"
    done
}

test_every_option_format_and_analyzer_is_there() {
    section OPTIONS
    for command in $(listed_commands); do
        has_entries '' "$(listed_options "$command")"
    done
    holds section "$(listed_formats | paste -sd , | sed 's/,/, /g')."
    section ANALYZERS
    has_entries '' "$(listed_analyzers)"
}

test_every_option_that_the_page_mentions_exists() {
    MANWIDTH=200 man -l "$BUILD/debrief.1" | grep -oE -- '--[a-z][a-z-]*' | sort -u >mentioned
    holds mentioned --fail-on
    while read -r option; do
        exits 0 debrief "$option=1" --version
    done <mentioned
}

test_the_settings_are_those_that_init_writes() {
    section CONFIGURATION
    holds section test_selection.budget
    sed -n 's/^# //p' "$ROOT/cli/debrief.yml" >settings
    holds settings 'project: shop'
    while IFS= read -r line; do
        holds section "$line"
    done <settings
}

test_the_exit_codes_are_those_of_the_source() {
    section 'EXIT STATUS'
    has_entries '' "$(sed -n 's/^ *EXIT_[A-Z_]* = \([0-9]*\).*/\1/p' "$ROOT/cli/cli.h")"
}

test_the_examples_run() {
    section EXAMPLES
    sed -n 's/^ *\$ //p' section >"$PLACE/examples"
    holds "$PLACE/examples" 'debrief run'
    echo '{"type": "run", "id": "r1", "turns": 3}' | debrief ingest --quiet -
    commit_at 2026-03-01T00:00:00Z start
    exits 0 bash -e -o pipefail "$PLACE/examples"
    same 1 "$(debrief sql --quiet --db team.db 'SELECT count(*) FROM run')"
}
