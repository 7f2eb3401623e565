# shellcheck shell=bash
# The limits of docs/limits.md, and walks that meet what would stall them.

MEGABYTE=$((1024 * 1024))

# capped MEGABYTES COMMAND...: ASan reserves terabytes of address space, so it gets no memory cap.
capped() (
    grep -qa __asan_init "$BUILD/debrief" || ulimit -v $(($1 * 1024))
    shift
    MALLOC_ARENA_MAX=1 DEBRIEF_THREADS=1 exec timeout 60 "$@"
)

# repeat TEXT COUNT
repeat() {
    { yes -- "$1" || true; } | head -n "$2" | tr -d '\n'
}

# fill CHARACTER MEGABYTES
fill() {
    head -c $(($2 * MEGABYTE)) /dev/zero | tr '\0' "$1"
}

event() {
    echo "{\"type\":\"task\",\"id\":\"$1\",\"time\":\"2026-03-01\"}"
}

# put_event FILE: a file with one task, named after it.
put_event() {
    mkdir -p "$(dirname "$1")"
    event "${1##*/}" >"$1"
}

tasks() {
    rows 'SELECT id FROM task ORDER BY 1' | paste -sd ' '
}

# refuses FILE CAUSE [MEGABYTES]: and imports the file beside it.
refuses() {
    rm -rf .debrief
    put_event good
    exits 3 capped "${3:-150}" debrief ingest "$1" good
    holds "$ERR" "cannot import '${1/#-/standard input}'"
    holds "$ERR" "$2"
    same good "$(tasks)"
}

test_an_endless_line_or_document_is_refused() {
    event first >line
    truncate -s 100G line
    refuses line 'line 2: more than 256 MB in one line or document' 900
    { echo '<testsuite>'; cat /dev/zero || true; } | refuses - 'more than 256 MB' 900
}

test_an_endless_foreign_stream_is_refused_at_once() {
    { yes || true; } | exits 3 capped 150 debrief ingest -
    holds "$ERR" "unrecognised file 'standard input'"
    exits 3 capped 150 debrief ingest /dev/zero
    holds "$ERR" 'binary data'
}

test_json_that_is_too_deep_or_has_too_many_values() {
    { echo '[' && event a && echo , && repeat '[' 100000; } >deep.json
    refuses deep.json 'line 4: the JSON is nested more than 1000 levels deep'
    { echo '[' && event a && repeat ',{}' 2600000 && echo ']'; } >wide.json
    refuses wide.json 'more than 5000000 values in one JSON document'
    { echo '{"type":"task","id":"a","x":' && repeat '[' 999 && repeat ']' 999 && echo '}'; } >fits.json
    exits 0 capped 150 debrief ingest fits.json
    same 'a good' "$(tasks)"
}

test_a_deep_line_costs_only_itself() {
    { event a && repeat '{"a":' 100000 && echo && event b; } >events.jsonl
    exits 0 capped 150 debrief ingest events.jsonl
    holds "$ERR" 'line 2: the JSON is nested more than 1000 levels deep'
    same 'a b' "$(tasks)"
}

sprint() {
    printf 'development_status:\n  1-1-cart: done\n'
}

test_yaml_that_is_too_deep_or_too_large() {
    { sprint && echo -n 'x: ' && repeat '[' 1000000; } >deep.yaml
    refuses deep.yaml 'line 3: more than 100 levels of YAML'
    { sprint && echo -n 'x: ' && fill a 17; } >large.yaml
    refuses large.yaml 'more than 16 MB of YAML'
    cp deep.yaml debrief.yml
    exits 2 capped 150 debrief ingest good
    holds "$ERR" "bad config 'debrief.yml': line 3: more than 100 levels of YAML"
}

test_yaml_aliases_count_as_what_they_stand_for() {
    local level
    { sprint && echo 'a0: &a0 []'; } >many.yaml
    for level in {1..12}; do
        echo "a$level: &a$level [$(repeat "*a$((level - 1))," 9)]" >>many.yaml
    done
    refuses many.yaml 'more than 1000000 values of YAML, with aliases expanded'
    { sprint && echo "a: &a $(fill a 1)" && echo "b: [$(repeat '*a,' 10000)]"; } >long.yaml
    refuses long.yaml 'line 4: more than 16 MB of YAML, with aliases expanded'
    { sprint && echo 'a: &a [*a]'; } >itself.yaml
    refuses itself.yaml 'line 3: more than 100 levels of YAML'
    { sprint && seq 100000 | sed 's/.*/k&: \&a& 1/'; } >anchors.yaml
    refuses anchors.yaml 'line 1003: more than 1000 YAML anchors'
    printf 'done: &done done\ndevelopment_status:\n  1-1-cart: *done\n' >fits.yaml
    exits 0 debrief ingest fits.yaml
    same 1 "$(rows "SELECT count(*) FROM task WHERE status = 'done'")"
}

test_xml_that_is_too_deep_or_has_too_many_elements() {
    { echo '<testsuite>' && repeat '<a>' 2000000; } >deep.xml
    refuses deep.xml 'line 2: more than 1000 levels or 5000000 elements of XML'
    { echo '<testsuite>' && repeat '<a/>' 5000000; } >wide.xml
    refuses wide.xml 'more than 1000 levels or 5000000 elements of XML' 250
}

test_xml_entities_are_never_expanded() {
    local level
    echo SECRET >other.txt
    {
        echo "<!DOCTYPE testsuite [<!ENTITY e0 \"SECRET\"><!ENTITY file SYSTEM \"$PWD/other.txt\">"
        for level in {1..12}; do
            echo "<!ENTITY e$level \"$(repeat "&e$((level - 1));" 10)\">"
        done
        echo ']><testsuite name="s"><testcase name="&e12; &file;"/></testsuite>'
    } >entities.xml
    exits 0 capped 150 debrief ingest entities.xml
    exits 0 debrief export
    holds "$OUT" '&e12; &file;'
    lacks "$OUT" SECRET
}

test_gzip_that_never_ends_or_holds_gzip() {
    event a | gzip | gzip >twice.gz
    refuses twice.gz 'gzip inside gzip'
    { fill ' ' 1 && echo; } | gzip >blank.gz
    { event a | gzip && while cat blank.gz; do :; done; } |
        refuses - 'the gzip data unpacks to more than 250 times its size'
}

test_overpacked_gzip_is_refused_before_its_lines_are_read() {
    { yes "$(event a)" || true; } | head -c 8M | gzip >part.gz
    cat part.gz{,,,,,,,,} >events.gz
    (ulimit -t 3 && refuses events.gz 'the gzip data unpacks to more than 250 times its size')
}

test_an_overlong_id_or_name_is_left_out() {
    {
        event "$(repeat a 4097)"
        echo "{\"type\":\"task\",\"id\":\"b\",\"epic\":\"$(fill a 1)\"}"
        event "$(repeat a 4096)"
    } >events.jsonl
    exits 0 capped 150 debrief ingest events.jsonl
    holds "$ERR" "line 1: 'id' is longer than 4096 bytes"
    holds "$ERR" "line 2: 'epic' is longer than 4096 bytes"
    same '1| 4096|' "$(rows 'SELECT length(id), epic FROM task ORDER BY 1' | paste -sd ' ')"
}

test_a_huge_committed_version_is_not_loaded() {
    git init -q -b main
    git config core.compression 1
    truncate -s 129M sprint-status.yaml
    cp sprint-status.yaml CLAUDE.md
    commit_at 2026-03-01T00:00:00Z huge
    sprint | tee CLAUDE.md >sprint-status.yaml
    commit_at 2026-03-02T00:00:00Z small
    exits 0 capped 120 debrief run --format json
    holds "$ERR" "a committed version of 'sprint-status.yaml' was not read: more than 128 MB"
    same 1 "$(rows 'SELECT count(*) FROM task')"
}

test_large_foreign_files_are_passed_over_unloaded() {
    put_event .claude/good
    truncate -s 100G .claude/model.bin
    { echo -n '!function(){' && fill a 40; } >.claude/bundle.min.js
    { echo -n '{"version":3,"names":[' && repeat '{},' 3000000 && echo '{}]}'; } >.claude/bundle.js.map
    { printf '[\n' && seq -f '  {"row": %.0f},' 1000000; } >.claude/rows.json
    { echo 'packages:' && seq -f '  p%.0f: 1' 100000; } >.claude/packages.yaml
    truncate -s 100G .claude/rows.json .claude/packages.yaml
    exits 0 capped 200 debrief ingest
    holds "$ERR" '5 files unrecognised'
    holds <(debrief ingest -q --json) '(it has version and names)'
    same good "$(tasks)"
}

test_a_large_document_of_ours_is_read_whole() {
    jq -nc '{tests: [range(120000) | {id: "test_\(.)", status: "passed"}], id: "r", type: "test_run"}' >line.json
    jq -n '[range(3) | {padding: ("a" * 2000000), id: "t\(.)", type: "task"}]' >list.json
    exits 0 debrief ingest line.json list.json
    same 't0 t1 t2' "$(tasks)"
    same 120000 "$(rows 'SELECT count(*) FROM test_result')"
}

test_links_pipes_sockets_and_devices_do_not_stall_a_walk() {
    put_event .claude/good
    put_event "$PLACE/logs/linked"
    put_event above
    mkfifo .claude/pipe.jsonl junit.xml
    perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0); bind(S, pack_sockaddr_un(".claude/socket")) or die'
    ln -s "$PLACE/logs" /dev/zero /proc/self/status -t .claude
    ln -s / .claude/root
    ln -s .. .claude/up
    ln -s . .claude/here
    ln -s pong .claude/ping
    ln -s ping .claude/pong
    exits 0 capped 150 debrief ingest --json
    same '[".claude/good",".claude/logs/linked"]' "$(jq -c '[.files[].file]' "$OUT")"
}

test_a_link_to_a_vast_folder_is_named_and_not_followed() {
    put_event .claude/good
    put_event "$PLACE/vast/far"
    (cd "$PLACE/vast" && seq -f '%.0f.tmp' 10000 | xargs touch)
    ln -s "$PLACE/vast" .claude/vast
    exits 0 capped 150 debrief ingest
    holds "$ERR" "'.claude/vast': a link to more than 10000 files and folders"
    same good "$(tasks)"
    exits 0 debrief ingest .claude/vast
    same 'far good' "$(tasks)"
}

test_a_pipe_is_a_config_only_when_named() {
    put_event good
    mkfifo debrief.yml
    exits 2 capped 150 debrief ingest good
    holds "$ERR" "bad config 'debrief.yml': not a regular file"
    exits 0 capped 150 debrief ingest --config <(echo 'project: piped') <(event a)
    rm debrief.yml
    same 'piped|a' "$(rows 'SELECT project, id FROM task')"
}

# Each file that an importer or an analyzer opens of its own accord.
test_a_pipe_in_place_of_a_neighbour_is_not_opened() {
    mkdir -p in/subagents debrief-report/retro-1
    echo '{"type":"assistant","sessionId":"s","agentId":"a","isSidechain":true,"uuid":"u",
        "timestamp":"2026-03-01T08:00:00Z","message":{"id":"m","usage":{"input_tokens":9}}}' |
        jq -c . >in/subagents/agent-a.jsonl
    echo '<testsuite name="s"><testcase name="a"/></testsuite>' >in/results.xml
    cp "$ROOT"/samples/library/.clavain/reviews/4-2-card-payments/findings.json in
    mkfifo in/subagents/agent-a.meta.json in/debrief-run.json in/results.debrief-run.json \
        in/fd-safety.md debrief-report/retro-1/findings.json
    exits 0 capped 150 debrief run --format json in
    holds "$ERR" 'read 2 files'
    holds "$ERR" "cannot use 'debrief-run.json'"
    echo '{"type":"task","id":"a","epic":"2","status":"done","time":"2026-03-01"}' | debrief ingest -q -
    exits 0 capped 150 debrief retro 2 --format json
}

test_a_very_deep_folder_ends_the_walk_there() {
    put_event ".claude/$(repeat d/ 99)deep"
    put_event ".claude/$(repeat d/ 1000)deeper"
    exits 0 capped 150 debrief ingest
    holds "$ERR" 'more than 100 folders deep'
    same deep "$(tasks)"
}

test_foreign_folders_are_not_entered() {
    local folder
    for folder in node_modules/a target/debug vendor/a env/lib conda/lib cache .claude/worktrees/w/src; do
        put_event "$folder/foreign"
    done
    touch Cargo.toml env/pyvenv.cfg conda/conda-meta cache/CACHEDIR.TAG target/CACHEDIR.TAG
    git init -q .claude/worktrees/w
    put_event .claude/worktrees/w/.claude/record
    put_event logs/target/ours
    mkdir -p target/nextest/ci
    echo '<testsuite name="s"><testcase name="a"/></testsuite>' >target/nextest/ci/junit.xml
    exits 0 capped 150 debrief ingest .
    same 'ours record' "$(tasks)"
    same 1 "$(rows 'SELECT count(*) FROM test_run')"
    exits 0 debrief ingest vendor
    same 'foreign ours record' "$(tasks)"
}
