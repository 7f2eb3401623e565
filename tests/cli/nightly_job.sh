# shellcheck shell=bash
# The nightly job as a scheduler runs it: environment, lock, archive and its own problems.

# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

# A repository in ~/shop whose limit has just dropped, and the program in ~/.local/bin.
set_up_home() {
    mkdir -p "$HOME/shop" "$HOME/.local/bin"
    ln -s "$BUILD/debrief" "$HOME/.local/bin/"
    cd "$HOME/shop" || exit
    echo 'sources: [logs/]' >debrief.yml
    commit_at 2026-03-01T08:00:00Z 'Begin'
    work 1 30 50
    work 2 30 10
    mkdir "$PLACE/elsewhere"
    cd "$PLACE/elsewhere" || exit
}

test_the_crontab_line_runs_as_written() {
    set_up_home
    local line
    line=$(grep -v '^#' "$ROOT/packaging/cron/crontab")
    holds "$ROOT/docs/nightly.md" "$line"
    exits 0 env -i HOME="$HOME" PATH=/usr/bin:/bin /bin/sh -c "$(cut -d ' ' -f 6- <<<"$line")"
    holds "$OUT" 'fell from 50 to 10'
    holds "$HOME/debrief-reports/shop/latest/index.html" 'fell from 50 to 10'
    exits 0 env -i HOME="$HOME" PATH=/usr/bin:/bin /bin/sh -c "$(cut -d ' ' -f 6- <<<"$line")"
    same '' "$(cat "$OUT" "$ERR")"
}

test_the_command_of_the_systemd_service_runs() {
    set_up_home
    local unit
    unit=$(sed "s|%h|$HOME|g; s|%f|$HOME/shop|g" "$ROOT/packaging/systemd/debrief-nightly@.service")
    # shellcheck disable=SC2046 # words, as systemd splits them
    exits 0 env -i HOME="$HOME" $(sed -n 's/^Environment=//p; s/^ExecStart=//p' <<<"$unit")
    holds "$HOME/debrief-reports$HOME/shop/latest/index.html" 'fell from 50 to 10'
}

test_a_bare_environment_in_any_folder_is_enough() {
    set_up_home
    exits 0 env -i "$BUILD/debrief" nightly --config "$HOME/shop/debrief.yml"
    holds "$OUT" "Report: $HOME/shop/debrief-report/"
    holds "$HOME/shop/debrief-report/latest/index.html" '<svg class="wide"'
    exits 0 env -i "$BUILD/debrief" nightly --repo "$HOME/shop"
    same '' "$(cat "$OUT" "$ERR"; ls -A)"
}

test_copies_that_start_together_tell_it_once() {
    work 1 30 50
    work 2 30 10
    local copies=()
    for copy in 1 2 3; do
        debrief nightly logs --format json >"$PLACE/copy-$copy" 2>&1 &
        copies+=($!)
    done
    for copy in "${copies[@]}"; do wait "$copy"; done
    same 1 "$(cat "$PLACE"/copy-* | grep -c 'fell from 50 to 10')"
    same 2 "$(find "$PLACE"/copy-* -empty | wc -l)"
}

test_a_second_copy_leaves_silently_and_a_killed_one_leaves_no_lock() {
    mkfifo "$PLACE/slow"
    debrief nightly "$PLACE/slow" &
    local first=$!
    exec 3>"$PLACE/slow" # opens once the first copy is reading
    work 1 30 50
    night 1 logs
    [ ! -e debrief-report ]
    touch -d '13 hours ago' .debrief/debrief.db.lock
    exits 3 debrief nightly logs
    holds "$ERR" 'for over 12 hours'
    kill -9 "$first"
    wait "$first" || true
    night 1 logs
    same "$(day 1)" "$(readlink debrief-report/latest)"
    told ''
}

test_pruning_takes_only_its_own_folders_and_the_index_remembers() {
    mkdir -p debrief-report/2020-01-01 debrief-report/notes "$PLACE/outside"
    touch "$PLACE/outside/.debrief-nightly"
    ln -s "$PLACE/outside" debrief-report/2020-01-02
    echo 'nightly: {keep_days: 2}' >debrief.yml
    for n in 1 2 3 4; do
        work $n 10 50
        FORMAT=html,markdown night $n logs
        [ $n != 1 ] || ln -s "$PLACE/outside" "debrief-report/$(day $n)/link"
    done
    same '2020-01-01 2020-01-02 2026-03-02 2026-03-04 2026-03-05 index.html latest notes' \
        "$(cd debrief-report && echo *)"
    same link "$(ls -A debrief-report/2026-03-02)"
    [ -e "$PLACE/outside/.debrief-nightly" ]
    same 40 "$(rows 'SELECT count(*) FROM run')"
    holds debrief-report/index.html '<a href="2026-03-05/index.html">2026-03-05</a>'
    holds debrief-report/index.html '<td>2026-03-03</td>'
    holds debrief-report/index.html 'Open findings by night'
    night 400 logs --keep-days forever
    [ -d debrief-report/2026-03-04 ]
    exits 2 debrief nightly --keep-days 0
}

test_an_import_warning_and_a_missing_gnuplot_are_told_once() {
    for n in 1 2 3; do
        work $n 10 50
        echo '{"type":"run","id":"odd","turns":"many"}' >>"logs/$(day $n).jsonl"
        exits 0 env PATH="$BUILD" debrief nightly logs --now "$(day $n)T23:00Z"
        cat "$OUT" "$ERR" >"$PLACE/night-$n"
    done
    holds "$PLACE/night-1" "skipped in 'logs/2026-03-02.jsonl': line 11"
    holds "$PLACE/night-1" 'the report has no charts'
    same '' "$(cat "$PLACE"/night-[23])"
}

test_a_job_with_nothing_to_read_says_so_once() {
    night 1
    holds "$OUT" 'nothing to import'
    night 2
    told 1
}
