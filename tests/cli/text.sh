# shellcheck shell=bash
# Text stays text: whatever a name holds, no output turns it into markup or a command.

# Whatever it could become is called "evil". INVALID stands for a byte that is not UTF-8.
AWKWARD=$'"\'<evil>`|\e[2J\xe2\x80\xae\n::error::evil ##[error]##vso[evil]\xc2\x9b INVALID'
AWKWARD+=$'" evil="</style><script>evil</script>[a](evil)![b](evil)```\r\n# evil\n'
AWKWARD_FILE=${AWKWARD/INVALID/$'\xff'}
# shellcheck disable=SC2016 # git allows no space, colon, bracket or control character
AWKWARD_BRANCH='"<evil>`|$(evil)'$'\xe2\x80\xae\xff'
FORMATS=html,markdown,json,github,sarif,junit,gitlab

json_string() {
    jq -n --arg text "$1" '$text'
}

# The facts of both demos, so that every analyzer speaks.
demo_events() {
    local project
    mkdir "$PLACE/no-charts"
    ln -s "$(command -v false)" "$PLACE/no-charts/gnuplot"
    PATH=$PLACE/no-charts:$PATH "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" >/dev/null 2>&1
    for project in shop library; do
        (cd "$PLACE/demo/$project" && debrief export)
    done
}

# A repository whose last commit lowers the limit that the shop's runs then hit.
awkward_history() {
    local limits=agent$AWKWARD_FILE/limits.yml
    git init -q -b "$AWKWARD_BRANCH"
    mkdir -p "${limits%/*}" ".claude/commands/$AWKWARD_FILE"
    echo 'max_turns: 60' >"$limits"
    { echo "# $AWKWARD_FILE" && seq -f 'Rule %g.' 500; } | tee CLAUDE.md >".claude/commands/$AWKWARD_FILE/a.md"
    commit_at 2026-03-01T09:00:00Z "Start $AWKWARD_FILE"
    git branch "epic-$AWKWARD_BRANCH"
    echo 'max_turns: 20' >"$limits"
    commit_at 2026-03-16T16:40:00Z "Lower $AWKWARD_FILE"
}

awkward_project() {
    awkward_history
    mkdir -p "in/$AWKWARD_FILE"
    demo_events | jq -nc --arg awkward "$AWKWARD" --slurpfile schema "$ROOT/schema/event.schema.json" \
        -f "$ROOT/tests/awkward_events.jq" | LC_ALL=C sed $'s/INVALID/\xff/g' >"in/$AWKWARD_FILE/events"
    echo '{"type": "run", "turns": ' >"in/$AWKWARD_FILE/broken"
    echo "{$(json_string "$AWKWARD"): 1}" >"in/$AWKWARD_FILE/foreign"
    cat >debrief.yml <<YAML
project: $(json_string "shop$AWKWARD" | jq -a .)
sources: [in]
accepted: [{rule: context-instructions-large, until: 2027-01-01, reason: $(json_string "$AWKWARD" | jq -a .)}]
YAML
    export DEBRIEF_NOW=2026-03-22T08:00:00Z
}

# is_inert FILE...: valid UTF-8, with nothing that a terminal or CI would obey.
is_inert() {
    local file
    for file; do
        iconv -f UTF-8 -t UTF-8 "$file" >/dev/null || fail "$file is not UTF-8"
        ! grep -aP -m3 '[\x00-\x08\x0b-\x1f\x7f-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]' "$file" ||
            fail "$file has a control character"
    done
}

# prints_inertly COMMAND...: whatever its verdict, it names something awkward and nothing acts.
prints_inertly() {
    local status=0
    "$@" >"$OUT" 2>"$ERR" || status=$?
    cat "$OUT" "$ERR" >"$PLACE/log.txt"
    [ "$status" -le 3 ] || fail "'$*' exited with $status"
    grep -qF '<evil>' "$PLACE/log.txt" || fail "'$*' names nothing awkward: $(head -c 2000 "$PLACE/log.txt")"
    (is_inert "$PLACE/log.txt") || fail "in '$*'"
    ! grep -aE -m3 '^\s*::|##\[|##vso\[' "$PLACE/log.txt" || fail "'$*' gives CI a command"
    [[ $* != *--json* ]] || jq empty "$OUT"
}

# has_only_text HTML: no element, attribute or link came from the data, and its text is there.
has_only_text() {
    local intruders='//evil | //script | //@evil | //@href[. = "evil"] | //@src[. = "evil"]
        | //h1[starts-with(., "evil")] | //style[contains(., "evil")]'
    same "0 in $1" "$(xmllint --html --xpath "count($intruders)" "$1" 2>/dev/null) in $1"
    xmllint --html --xpath 'string(/)' "$1" >"$PLACE/text" 2>/dev/null
    holds "$PLACE/text" "${AWKWARD:0:10}"
}

in_browser() {
    local sandbox=()
    [ "$(id -u)" != 0 ] || sandbox=(--no-sandbox)
    timeout 120 chromium --headless "${sandbox[@]}" --disable-gpu --no-first-run --disable-quic \
        --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$PLACE/browser" --dump-dom "file://$(realpath "$1")" 2>"$ERR" ||
        fail "chromium failed: $(tail -n 5 "$ERR")"
}

check_pages() {
    local page
    for page; do
        is_inert "$page"
        in_browser "$page" >"$page.dom"
        has_only_text "$page.dom"
    done
}

check_markdown() {
    local page
    for page; do
        is_inert "$page"
        cmark-gfm --unsafe -e table -e autolink -e strikethrough "$page" >"$page.html"
        has_only_text "$page.html"
    done
}

check_xml() {
    is_inert "$@"
    xmllint --noout "$@"
    same 0 "$(xmllint --xpath 'count(//*[local-name() = "evil" or local-name() = "script"] | //@evil)' "$@" | sort -u)"
}

check_json() {
    local file
    for file; do
        is_inert "$file"
        jq -e '[.. | strings | select(contains("<evil>"))] | length > 0' "$file" >/dev/null
    done
}

check_annotations() {
    is_inert "$1"
    holds "$1" '<evil>'
    ! grep -avE '^::(error|warning|notice) (file=[^:,]+,(line=[0-9]+,)?)?title=debrief%3A [a-z-]+::' "$1" ||
        fail "these are no annotations of ours"
    lacks "$1" '##['
}

check_every_analyzer_spoke() {
    same '[]' "$(jq -c '[.gaps[]]' "$1")"
    jq -e '[.findings[].data.suspects[]?.file] | any(contains("<evil>"))' "$1" >/dev/null
}

check_terminal() {
    local json
    for json in '' --json; do
        prints_inertly debrief ingest ${json:+"$json"}
        prints_inertly debrief analyze ${json:+"$json"}
        prints_inertly debrief check limits --range HEAD~..HEAD ${json:+"$json"}
        prints_inertly debrief sql "SELECT '::error::' || id, * FROM task" ${json:+"$json"}
    done
    prints_inertly debrief export
    prints_inertly debrief ingest "missing$AWKWARD_FILE"
    prints_inertly debrief "$AWKWARD_FILE"
    prints_inertly debrief retro "missing$AWKWARD_FILE"
}

test_every_output_of_a_project_with_awkward_names() {
    awkward_project
    prints_inertly debrief run --out "out$AWKWARD_FILE"
    exits 0 debrief report --out out --format "$FORMATS"
    check_every_analyzer_spoke out/findings.json
    prints_inertly debrief retro "3${AWKWARD/INVALID/ÿ}" --out retro
    prints_inertly debrief nightly --out nights
    check_terminal
    check_pages out/index.html retro/retro-*/index.html nights/index.html
    check_markdown out/report.md out/summary.md retro/retro-*/report.md
    check_xml out/charts/*.svg out/*.xml
    check_json out/findings.json out/gl-*.json out/*.sarif retro/retro-*/*.json
    check_annotations out/annotations.txt
}

test_each_check_prints_awkward_names_inertly() {
    local json name tests=$'::error::<evil>\e[2J\xff/test_##[a]\n::a.py'
    name=$(json_string "$AWKWARD" | jq -a .)
    awkward_history
    export DEBRIEF_NOW=2026-03-20T10:05:00Z
    mkdir "${tests%/*}"
    touch "$tests"
    git add -A
    printf '%s\n' '---' 'id: T1' "title: $name" 'estimated_effort: 12h' \
        "components: [$name, b, c]" '---' >task.md
    jq -nc --argjson name "$name" '{type: "debug_attempt", test: $name, task: $name, status: "failed",
        error_signature: $name} + (range(5) | {id: "a\(.)", time: "2026-03-20T10:0\(.):00Z"})' >loop.jsonl
    jq -nc --argjson name "$name" '{type: "review", id: "r", task: $name, reviewer: $name, iteration: 1,
        issues: [{severity: "high", summary: $name, file: $name}]}' >review.jsonl
    for json in '' --json; do
        prints_inertly debrief check tests ${json:+"$json"}
        prints_inertly debrief check plan task.md ${json:+"$json"}
        prints_inertly debrief check loop loop.jsonl ${json:+"$json"}
        prints_inertly debrief check review review.jsonl ${json:+"$json"}
        prints_inertly debrief check review review.jsonl --override "$AWKWARD_FILE" ${json:+"$json"}
        prints_inertly debrief check delegation "$AWKWARD_FILE" ${json:+"$json"}
    done
}

# What is copied from the terminal, not only the JSON, must name exactly what was meant.
test_a_pasted_price_names_its_model() {
    jq -nc --arg model "m$AWKWARD" '{type: "request", id: "r", thread: "t", model: $model,
        time: "2026-03-20", input_tokens: 5000}' | debrief ingest -q -
    exits 0 debrief analyze usage
    sed -n 's/PRICE/1/; /^ *prices:$/,/{input/p' "$OUT" >debrief.yml
    holds debrief.yml '<evil>'
    same 0 "$(debrief analyze --json usage | jq .metrics.usage.totals.unpriced_tokens)"
}

test_a_pasted_selection_rule_closes_its_miss() {
    jq -nc --arg awkward "$AWKWARD" '{type: "test_run", id: "r", scope: "full", time: "2026-03-20",
        changed_files: ["src/a/x\($awkward | gsub("/"; "")).py"],
        tests: [{id: "a", file: "tests/a/test_a.py", status: "passed"},
                {id: "b", file: "tests/b/test_\($awkward | gsub("/"; "")).py", status: "failed"}]}' |
        debrief ingest -q -
    printf '%s\n' 'test_selection:' "  modules: [{match: '^(src|tests)/([^/]+)/', module: '\\2'}]" >debrief.yml
    exits 0 debrief analyze test-selection
    { echo '  also:' && grep -A1 -e '- when:' "$OUT"; } >>debrief.yml
    holds debrief.yml '<evil>'
    same '[]' "$(findings 'map(select(.rule == "test-selection-miss"))')"
}
