# shellcheck shell=bash
# Markdown task lists against the corpus's right answers.

count_items() {
    rows "SELECT count(*) FROM task WHERE kind = 'item' AND $1"
}

measure_list() {
    case $1 in
    format) rows 'SELECT format FROM files' ;;
    tasks) count_items true ;;
    open | done | skipped | in_progress) count_items "status = '${1/_/-}'" ;;
    with_id) count_items 'label IS NOT NULL' ;;
    first_open_id)
        rows "SELECT coalesce((SELECT coalesce(label, 'no id') FROM task WHERE status = 'open'
                               ORDER BY \"order\" LIMIT 1), 'none')"
        ;;
    'done tasks with a comment saying it does not work') count_items 'caveat IS NOT NULL' ;;
    esac
}

test_task_lists() {
    conforms epics '^data/tasks/[^ ]*$' measure_list
}
