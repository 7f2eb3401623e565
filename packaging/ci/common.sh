# shellcheck shell=bash
# What the GitHub Action and the GitLab job share. They define warn, and set these:
#   WORK  an empty folder for this run
#   KEPT  the folder that the cache restores and saves
# debrief works on a copy in WORK, so KEPT never holds a half-written database.

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

get_debrief() {
    PATH=$PATH:$WORK/bin
    command -v debrief >/dev/null && return
    echo "debrief is not installed; building it from $SOURCE"
    "$SOURCE/scripts/packages.sh" build demo
    make -s -C "$SOURCE" -j "$(getconf _NPROCESSORS_ONLN)" BUILD="$WORK/build"
    mkdir -p "$WORK/bin"
    cp "$WORK/build/debrief" "$WORK/bin/"
}

fetch_history() {
    local is_shallow
    if ! is_shallow=$(git rev-parse --is-shallow-repository); then
        warn "There is no git checkout here, so debrief reads no history and names no culprit."
    elif [ "$is_shallow" = true ] && ! GIT_TERMINAL_PROMPT=0 git fetch -q --unshallow; then
        warn "This clone is shallow and the rest could not be fetched, so debrief may miss" \
            "earlier records and the commit behind a regression. Check out the full history."
    fi
}

# A wrong config or a database from a newer debrief is no damage: the run fails and changes nothing.
is_damaged() {
    local answer
    answer=$(debrief sql --quiet --json=false --db "$WORK/debrief.db" \
        'SELECT * FROM pragma_quick_check' 2>&1) && [ "$answer" != ok ] && return
    [[ $answer =~ malformed|not\ a\ (debrief\ )?database ]]
}

# Sets $database to restored, missing or damaged.
# shellcheck disable=SC2034 # for the caller
take_database() {
    local cause='No database was restored: this is the first run, or the cache was lost.'
    database=missing
    if [ -s "$KEPT/debrief.db" ]; then
        cp "$KEPT/debrief.db" "$WORK/"
        database=restored
        is_damaged || return 0
        rm -f "$WORK"/debrief.db*
        database=damaged
        cause='The restored database is damaged, and was not used.'
    fi
    warn "$cause The report holds only what this run and git provide. With new-only, every open" \
        "finding counts as new until a run on the default branch has kept a database."
}

# import_paths LINES [OPTION...]: each line is a file, a folder or a pattern.
import_paths() {
    local IFS=$'\n' paths
    # shellcheck disable=SC2206 # split into lines, and patterns expanded
    paths=($1)
    [ ${#paths[@]} = 0 ] || debrief ingest --db "$WORK/debrief.db" "${@:2}" -- "${paths[@]}"
}

# diagnose PATHS TURN_LIMIT OPTION...: sets $status to the worse of the two exit codes.
diagnose() {
    local imported=0
    status=0
    import_paths "$1" ${2:+--turn-limit "$2"} || imported=$?
    debrief run --db "$WORK/debrief.db" "${@:3}" || status=$?
    status=$((imported > status ? imported : status))
}

# Fails if the database is not fit to keep. SQLite folds its write-ahead log into the file on a
# clean exit, so a log that is left means that debrief was cut short.
keep_database() {
    [[ $status == [013] && -s $WORK/debrief.db && ! -s $WORK/debrief.db-wal ]] &&
        mkdir -p "$KEPT" && cp "$WORK/debrief.db" "$KEPT/debrief.db.new" &&
        mv "$KEPT/debrief.db.new" "$KEPT/debrief.db"
}

# So that a later step that commits everything leaves the database out.
hide_from_git() {
    mkdir -p .debrief
    echo '*' >.debrief/.gitignore
}
