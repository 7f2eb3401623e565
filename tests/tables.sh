# shellcheck shell=bash
# The program's tables as it shows them itself, one name a line, for manual.sh and completion.sh.

listed_commands() {
    debrief --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'
}

# listed_options COMMAND
listed_options() {
    debrief "$1" --help | sed -n 's/^  \(--[a-z-]*\) .*/\1/p'
}

# listed_options_with_values COMMAND
listed_options_with_values() {
    debrief "$1" --help | sed -n 's/^  \(--[a-z-]*\) [A-Z].*/\1/p'
}

listed_analyzers() {
    debrief analyze --help | sed -n 's/^Analyzers: \(.*\)\.$/\1/p' | tr -s ', ' '\n'
}

# choices_after_refusing ARGUMENT...: the list in "unknown … (there are a, b)".
choices_after_refusing() {
    exits 2 debrief "$@"
    holds "$ERR" '(there are '
    sed -n 's/.*(there are \([^)]*\)).*/\1/p' "$ERR" | tr -s ', ' '\n'
}

listed_checks() {
    choices_after_refusing check nothing
}

listed_formats() {
    choices_after_refusing report --format nothing
}
