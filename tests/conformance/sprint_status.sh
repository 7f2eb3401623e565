# shellcheck shell=bash
# Sprint status files against the corpus's right answers.

# counted COLUMN VIEW: how often each value occurs, as "a=1,b=2".
counted() {
    rows "SELECT $1 || '=' || count(*) FROM $2 WHERE $1 IS NOT NULL GROUP BY $1 ORDER BY $1" |
        paste -sd ,
}

measure_status() {
    case $1 in
    format) debrief ingest --json "$2" | jq -r '.files[0].format' ;;
    epic_by_status) counted status epic ;;
    story_by_status) counted status task ;;
    retro_by_status) counted retrospective epic ;;
    esac
}

test_sprint_status() {
    conforms epics '^data/epics/sprint-status-' measure_status
}
