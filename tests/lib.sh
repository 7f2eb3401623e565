# shellcheck shell=bash
# What the command-line and conformance tests share. A line printed as "# text" is shown even
# when its test passes.

set -E
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

OUT=$PLACE/stdout
ERR=$PLACE/stderr

fail() {
    echo "$*" >&2
    exit 1
}

# exits CODE COMMAND...: runs the command, keeping what it prints in $OUT and $ERR.
exits() {
    local expected=$1 actual=0
    shift
    "$@" >"$OUT" 2>"$ERR" || actual=$?
    [ "$actual" = "$expected" ] ||
        fail "'$*' exited with $actual, not $expected: $(cat "$OUT" "$ERR")"
}

# same EXPECTED ACTUAL
same() {
    [ "$1" = "$2" ] || fail "line ${BASH_LINENO[0]}: expected '$1', got '$2'"
}

# holds FILE TEXT
holds() {
    grep -qF -- "$2" "$1" || fail "line ${BASH_LINENO[0]}: no '$2' in: $(head -c 3000 "$1")"
}

# lacks FILE TEXT
lacks() {
    [ -e "$1" ] || fail "line ${BASH_LINENO[0]}: there is no $1"
    ! grep -qF -- "$2" "$1" || fail "line ${BASH_LINENO[0]}: '$2' is in $1"
}

# rows QUERY: the result without its header, with "|" between columns and null as nothing.
rows() {
    debrief sql --json "$1" | jq -r '.[] | map(if . == null then "" else tostring end) | join("|")'
}

# findings FILTER [OPTION...]: applies a jq filter to the list of findings.
findings() {
    debrief analyze --json "${@:2}" | jq -cr ".findings | $1"
}

# findings_in_line FILTER [OPTION...]: the filter gives a list of texts. Prints "none" for an empty
# one, so that a command that fails cannot pass for a quiet one.
findings_in_line() {
    findings "$1"' | join(", ") | if . == "" then "none" else . end' "${@:2}"
}

# append_event TYPE ID MEMBERS: appends to events.jsonl. The members are in jq's notation.
append_event() {
    jq -nc "{type: \"$1\", id: \"$2\", time: \"2026-03-01T10:00Z\", $3}" >>events.jsonl
}

# commit_at TIME MESSAGE: commits everything, making the repository first if need be.
commit_at() {
    [ -d .git ] || git init -q -b main
    git add -A
    GIT_AUTHOR_DATE=$1 GIT_COMMITTER_DATE=$1 \
        git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m "$2"
}

# right_answer FOLDER FILE FACT: one value of $CORPUS/FOLDER/expected.tsv.
right_answer() {
    awk -F '\t' -v file="$2" -v fact="$3" '$1 == file && $2 == fact { print $3 }' \
        "$CORPUS/$1/expected.tsv"
}

# conforms FOLDER PATTERN MEASURE: checks the rows of $CORPUS/FOLDER/expected.tsv whose file
# matches the pattern. Each file is imported into a database of its own; then "MEASURE FACT FILE"
# prints what debrief stored, or NO_FACT for a row that corresponds to no fact. If the function
# MEASURE_expected exists, "MEASURE_expected FACT VALUE" first puts the answer into the same form.
# DATA is what the table leaves out of its file names.
NO_FACT='(no fact)'
conforms() {
    local folder=$CORPUS/$1 file fact expected actual imported='' matched=0 wrong=0 other=()
    while IFS=$'\t' read -r file fact expected; do
        if [ "$file" != "$imported" ]; then
            rm -rf .debrief
            # shellcheck disable=SC2086 # the file may be a pattern
            debrief ingest "$folder/${DATA:-}"$file >"$OUT" 2>"$ERR" || true
            imported=$file
        fi
        actual=$("$3" "$fact" "$folder/${DATA:-}$file")
        if declare -F "$3_expected" >/dev/null; then
            expected=$("$3_expected" "$fact" "$expected")
        fi
        if [ "$actual" = "$NO_FACT" ]; then
            other+=("$fact")
        elif [ "$actual" = "$expected" ]; then
            matched=$((matched + 1))
        else
            wrong=$((wrong + 1))
            echo "$file: $fact: expected '$expected', got '$actual'"
        fi
    done < <(tail -n +2 "$folder/expected.tsv" | awk -F '\t' -v pattern="$2" '$1 ~ pattern')
    echo "# $1 ($2): $matched rows match, $wrong differ, ${#other[@]} are no fact" \
        "$(printf '%s\n' "${other[@]}" | sort -u | paste -sd ' ')"
    [ "$wrong" = 0 ] && [ "$matched" -gt 0 ]
}
