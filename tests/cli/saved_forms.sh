# shellcheck shell=bash
# Every format in the forms in which people, editors, CI logs and Windows save it.

# shellcheck source=tests/forms.sh
. "$ROOT/tests/forms.sh"

# facts FOLDER: what its files give, without sources and the ids that hash or quote a spelling.
facts() {
    rm -rf .debrief
    debrief ingest --strict --time 2026-01-01 "$1" 2>"$ERR" || cat "$ERR"
    debrief export | sed -E 's/,"source":\{[^}]*\}//; s/,"own_file":"[^"]*"//' |
        sed -E 's/[0-9a-f]{12}/#/g; s|"gate/[^"]*"|"gate"|g' | sort
}

# Each row of standard input is "FILES;FILTER", and rewrites those samples of a fresh copy.
forms_change_nothing() {
    local files filter file
    mkdir clean
    (cd clean && write_samples)
    facts clean >expected
    while IFS=';' read -r files filter; do
        rm -rf saved
        cp -r clean saved
        for file in $(cd clean && eval "echo $files"); do
            eval "$filter" <"clean/$file" >"saved/$file"
        done
        ! diff -rq clean saved >/dev/null || fail "'$filter' changes no sample"
        facts saved | diff expected - || fail "'$filter' changes the facts"
    done
}

# fenced MARKS LANGUAGE
fenced() {
    printf 'Here is the file:\n\n%s%s\n' "$1" "$2"
    cat
    printf '%s\n\nTell me if it needs a change.\n' "$1"
}

# event MEMBERS: imports a run that has them.
event() {
    rm -rf .debrief
    echo "{\"type\": \"run\", \"id\": \"r\", $1}" >event.json
    debrief ingest --strict event.json 2>"$ERR"
}

test_the_samples_are_of_every_format_and_hold_the_right_values() {
    write_samples
    debrief ingest --strict --json . >"$OUT"
    same "$(printf '%s\n' * | sort)" "$(jq -r '.files[].format' "$OUT" | sort)"
    same "$(grep _importer "$ROOT/ingest/formats/formats.h" | grep -vc own_output)" \
        "$(jq '.files | length' "$OUT")"
    same '1234|1|max_turns' "$(rows "SELECT turns, limit_hit, outcome FROM run WHERE id = 'r'")"
    # shellcheck disable=SC2088 # as it is stored
    same '~/b.c|7' "$(rows "SELECT file, line FROM review_issue WHERE summary = 'Slow'")"
    same 'The café € cart|360' "$(rows "SELECT title, estimate_minutes FROM task WHERE id = 'T1'")"
}

test_encodings_and_line_ends() {
    forms_change_nothing <<'END'
*/*;sed 's/$/\r/'
*/*;tr '\n' '\r'
*/*;sed '1s/^/\xEF\xBB\xBF/'
*/*;sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16
*/*;iconv -f UTF-8 -t UTF-16BE
*/*;gzip
*/*.{json,md,yaml,xml};iconv -f UTF-8 -t CP1252
*/*.{json,md,yaml};sed 's/^  /\xC2\xA0\xC2\xA0/; s/: /:\xC2\xA0/; s/] /]\xC2\xA0/'
*/*.{json,md};sed 's/^  /\t/; s/^- /-\t/'
END
}

test_fences_comments_and_logs() {
    forms_change_nothing <<'END'
*/*.json;fenced '```' json
*/*.json;fenced '~~~' json | sed 's/$/\r/'
*/*.yaml;fenced '```' yaml
*/*.yaml;fenced '~~~' '' | sed 's/$/\r/'
*/*.{jsonl,log};sed '1s/^/```\n/; $s/$/\n```/'
*/*.json;sed -E '1s|$| // saved by hand|; s|^( +"[a-z_]+": [0-9]+)$|\1, /* last */|'
*/*.{jsonl,log};sed 's/^/2026-03-09T10:00:00.1234567Z /'
*/*.{jsonl,log};sed 's/^/build\tRun the agent\t2026-03-09T10:00:00.1234567Z /'
*/*.{jsonl,log};sed 's/^/2026-03-09T10:00:00.123456Z 01O /'
*/*.{jsonl,log};sed 's/^/[10:00:00] /'
guardkit-log/*;sed 's/ /\xC2\xA0/g'
*/*.log;sed 's/.*/\x1B[32m&\x1B[0m/'
END
}

test_words_numbers_and_paths() {
    forms_change_nothing <<'END'
{events,gate*,guardkit*,*review*,*verdict,findings-json}/*.json*;sed -E 's/("(status|severity|verdict|decision|outcome|scope|type)": ?")([^"]*)/\1 \U\3 /g'
events/*;sed 's/test_run/Test Run/; s/max_turns/Max-Turns/'
*/*.yaml task-document/*;sed -E 's/(status|outcome|1-totals): ([a-z]+)/\1: \U\2/'
sprint-status/* gate-task/*;sed 's/ready-for-dev/Ready for Dev/; s/in.progress/In Progress/'
*/*.json*;sed -E 's/([a-z]": ?)([0-9]+)([,}]|$)/\1"\2"\3/g'
*/*.json*;sed -E 's/(s": ?|line[a-z_]*": ?|warn": )([0-9]+)([,}]|$)/\1"\2.0"\3/g'
*/*.json*;sed -E 's/([a-z]": ?)1([0-9]{3})([,}]|$)/\1"1,\2"\3/g'
events/* epic-metrics/* gate-state/*;sed -E 's/(": ?)true/\1"Yes"/g; s/(": ?)false/\1" FALSE"/g'
*/*.json*;sed -E 's|/home/ada|c:/users/Ada|g; :again; s,("(c:|src|tests)[^"/]*)/,\1\\\\,; t again'
*/*.json* junit/*;sed 's|/home/ada|/c/Users/ada|g'
junit/*;sed 's|/home/ada/|C:\\Users\\ada\\|'
END
}

test_times_in_every_format() {
    forms_change_nothing <<'END'
*/*;sed 's/2026-03-09T10:00:00Z/Mon, 9 Mar 2026 11:00:00 +0100/'
*/*;sed 's|2026-03-09T10:00:00Z|2026/03/09 10:00:00,000 UTC|'
*/*;sed 's/2026-03-09T10:00:00Z/Mar 9, 2026, 10:00 AM/'
*/*;sed 's/2026-03-09T10:00:00Z/1773050400/'
*/*.json*;sed 's/"2026-03-09T10:00:00Z"/1773050400000/'
claude-code/* codex/*;sed -E 's/"2026-03-09T([0-9:]+)Z"/"Mon Mar 9 \1 2026 +0000"/'
END
}

test_each_spelling_of_a_time() {
    jq -Rc '{type: "task", id: ., time: .}' >times.jsonl <<'END'
2026-03-25 14:00:00,000 UTC
2026/03/25 15:00 +0100
2026-03-25 15:00:00 +0100 CET
2026-03-25T15:00+01:00[Europe/Paris]
25.03.2026 14:00
25/03/2026 14:00
3/25/2026, 2:00:00 PM
Wed, 25 Mar 2026 14:00:00 GMT
Wed Mar 25 15:00:00 2026 +0100
Wed Mar 25 07:00:00 PDT 2026
Wed Mar 25 2026 15:00:00 GMT+0100 (Central European Standard Time)
March 25th, 2026 at 2:00 pm
25-Mar-2026 14:00
1774447200
1774447200000
1774447200000000
END
    debrief ingest --strict times.jsonl
    same '16 2026-03-25T14:00:00Z' "$(debrief export | jq -r .time | uniq -c | xargs)"
    exits 3 event '"time": "2026-03-25 14:00 IST"'
    exits 3 event '"time": "Feb 30, 2026"'
}

test_an_ambiguous_date_is_named_in_every_format() {
    local file
    write_samples
    for file in */*; do
        sed -Ei 's|2026-03-09T10:00:00Z|01/02/2026|; s|2026-0[23]-0.T0[09]:[01]0:0.Z?|01/02/2026|' "$file"
        grep -qF 01/02/2026 "$file" || continue
        exits 3 debrief ingest --strict "$file"
        holds "$ERR" 'is ambiguous: 01/02/2026 may have the day or the month first'
    done
}

test_an_ambiguous_number_is_named() {
    exits 3 event '"turns": "1.234"'
    holds "$ERR" "line 1: 'turns' is ambiguous: 1.234"
    exits 3 event '"cost_usd": "1,234"'
    holds "$ERR" "line 1: 'cost_usd' is ambiguous: 1,234"
    event '"turns": "1.234.567", "cost_usd": "0,25"'
    same '1234567|0.25' "$(rows 'SELECT turns, cost_usd FROM run')"
}

test_yaml_that_cannot_be_read_names_its_cause() {
    local text cause
    while IFS='|' read -r text cause; do
        printf 'development_status:\n%b\n' "$text" >sprint.yaml
        exits 3 debrief ingest sprint.yaml
        holds "$ERR" "$cause"
    done <<'END'
\t1-1-a: done|line 2: not valid YAML: it is indented with a tab
  1-1-a: done\n---\nmore: 1|line 3: a second YAML document begins
  1-1-a: done\nfolder: "C:\\Users"|line 3: not valid YAML: a backslash between double quotes
END
}

test_yaml_merge_keys_are_followed() {
    printf '%s\n' 'shared: &done {status: done}' 'development_status:' '  1-1-a: {<<: *done}' >s.yaml
    debrief ingest --strict s.yaml
    same '1-1-a|done' "$(rows 'SELECT id, status FROM task')"
}

test_a_second_fence_is_read_but_an_example_in_a_page_is_not() {
    local id
    for id in 1 2; do
        jq -n "{type: \"task\", id: $id}" | fenced '```' json
    done >two.md
    debrief ingest --strict two.md
    { printf 'development_status:\n  1-1-a: done\n' | fenced '```' yaml; seq 200; } >page.md
    exits 3 debrief ingest page.md
    holds "$ERR" 'read only with little prose around them'
    same '1 2' "$(rows 'SELECT id FROM task ORDER BY id' | paste -sd ' ')"
}

test_a_mistyped_config_key_names_its_line_and_the_nearest_key() {
    local text line nearest
    while IFS='|' read -r text line nearest; do
        printf '%b\n' "$text" >debrief.yml
        exits 2 debrief analyze
        holds "$ERR" "line $line: unknown key"
        holds "$ERR" "did you mean '$nearest'?"
    done <<'END'
Fail-On: error|1|fail_on
reveiws:\n  max_rounds: 3|1|reviews
reviews:\n  maxRounds: 3|2|reviews.max_rounds
reviews:\nmax_rounds: 3|2|reviews.max_rounds
reviews:\n  max_rounds: 3\n  fail_on: error|3|fail_on
prices:\n  models:\n    m:\n      input: 1\n      ouptut: 2|5|output
accepted:\n- rule: r\n  reasn: x|3|reason
turn_limits:\n  settings:\n  - file: a\n    rloe: b|4|role
test_selection:\n  modules:\n  - mtach: a|3|match
END
}

test_the_config_in_its_saved_forms() {
    local filter
    mkdir -p logs/night
    echo '{"type": "task", "id": "1"}' >logs/night/events.jsonl
    printf '%s\n' 'project: Café €' 'sources:' '  - logs/night' 'strict: true' >clean
    while read -r filter; do
        rm -rf .debrief
        eval "$filter" <clean >debrief.yml
        debrief ingest
        same 'Café €|1' "$(rows 'SELECT project, id FROM task')"
    done <<'END'
sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16
iconv -f UTF-8 -t CP1252
sed 's/ /\xC2\xA0/g; s/true/"Yes"/'
fenced '```' yaml
tr / '\\'
END
}

test_committed_reports_are_passed_over_in_silence() {
    cp -r "$ROOT"/samples/library/{docs,telemetry} .
    debrief ingest docs telemetry
    debrief report --out kept/report --format html,markdown,json,github,sarif,junit,gitlab
    debrief retro 2 --out kept --format html,markdown,json,github
    echo '{"delegation": {"warn": 1}}' >kept/report/workflow-config.json
    : >kept/report/annotations.txt
    rm -r .debrief
    exits 0 debrief ingest --strict kept
    same 1 "$(wc -l <"$ERR")"
    same '' "$(debrief export)"
}

test_no_locale_or_zone_changes_a_report() {
    local locale
    cp -r "$ROOT"/samples/library/{docs,telemetry} .
    for locale in C de_DE tr_TR; do
        if [ $locale != C ] && ! localedef -i $locale -f UTF-8 "$PLACE/$locale.UTF-8"; then
            echo "# skipped $locale: this machine cannot build the locale"
            continue
        fi
        rm -rf .debrief
        LOCPATH=$PLACE LC_ALL=$locale.UTF-8 debrief ingest --time 2026-03-01T00:00Z docs telemetry
        LOCPATH=$PLACE LC_ALL=$locale.UTF-8 debrief report --now 2026-03-10T00:00Z --out "$PLACE/$locale"
        diff -r "$PLACE/C" "$PLACE/$locale"
    done
    debrief export --type run >utc
    rm -rf .debrief
    TZ=XYZ-13:45 debrief ingest telemetry
    TZ=XYZ+9:30 debrief export --type run | diff utc -
}

test_a_document_with_an_item_on_each_line_is_one_document() {
    printf '%s\n' '{"epic_id": "7", "workflow_version": "2.2-chunked", "stories": [' \
        '{"story_id": "7-1", "final_status": "completed"},' \
        '{"story_id": "7-2", "final_status": "failed"}' ']}' >metrics.json
    debrief ingest -q --strict metrics.json
    same '7-1|completed 7-2|failed' "$(rows 'SELECT id, status FROM task ORDER BY id' | xargs)"
}
