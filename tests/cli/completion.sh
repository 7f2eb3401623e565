# shellcheck shell=bash
# The completion function, called as bash calls it, against the program.
# shellcheck source=tests/tables.sh
. "$ROOT/tests/tables.sh"

# offers WORD...: what Tab offers for the last word after "debrief", one a line. What is left to
# readline is shown as <files> or <folders>.
offers() (
    local fallback='<files>'
    # shellcheck disable=SC2317 # stands in for the builtin, which works only during a completion
    compopt() {
        case $* in
        '+o default') fallback= ;;
        '-o dirnames') fallback='<folders>' ;;
        esac
    }
    # shellcheck source=/dev/null
    . "$BUILD/debrief.bash"
    same 'complete -o default -F _debrief debrief' "$(complete -p debrief)"
    COMP_WORDS=(debrief "$@")
    COMP_CWORD=$#
    _debrief
    printf '%s\n' "${COMPREPLY[@]:-$fallback}"
)

test_it_offers_the_commands() {
    same "$(listed_commands && echo help)" "$(offers '')"
    same "$(listed_commands)" "$(offers help '')"
    same $'report\nretro' "$(offers re)"
    same analyze "$(offers --db run --quiet an)"
    same '' "$(offers nothing)"
}

test_it_offers_the_options_of_each_command() {
    for command in $(listed_commands); do
        same "$(listed_options "$command")" "$(offers "$command" --)"
    done
    same --version "$(offers --v)"
    same --transcripts "$(offers run logs/ --tr)"
}

test_a_value_is_never_taken_for_an_operand() {
    for command in $(listed_commands); do
        for option in $(listed_options_with_values "$command"); do
            same limits "$(offers check "$option" plan li)"
        done
    done
    same limits "$(offers check --now 2026-03-09T02 : 00Z li)"
    same limits "$(offers check --now = 2026-03-09T02 : 00Z li)"
}

test_it_offers_analyzers_and_checks() {
    same "$(listed_analyzers)" "$(offers analyze '')"
    same usage "$(offers analyze epics us)"
    same "$(listed_checks)" "$(offers check '')"
    same '' "$(offers check limits '')"
}

test_it_offers_the_values_of_options() {
    same "$(listed_formats)" "$(offers report --format '')"
    same "$(listed_formats)" "$(offers report --format =)"
    same html "$(offers report --format = ht)"
    same html,json "$(offers report --format html,js)"
    same test_run "$(offers export --type test_r)"
    same '' "$(offers run --since '')"
}

test_every_offered_value_is_accepted() {
    echo '{"type": "run", "id": "r1"}' | debrief ingest --quiet -
    for option in --fail-on --scope --type; do
        offers export "$option" '' >values
        [ "$(wc -l <values)" -ge 2 ] || fail "no choice for $option"
        while read -r value; do
            exits 0 debrief export "$option" "$value"
        done <values
    done
}

test_paths_are_left_to_readline() {
    same '<files>' "$(offers ingest '')"
    same '<files>' "$(offers run one.log tw)"
    same '<files>' "$(offers run -- --odd)"
    same '<files>' "$(offers check plan '')"
    same '<files>' "$(offers sql --db = te)"
    same '<folders>' "$(offers report --out '')"
    same '' "$(offers init '')"
}
