# shellcheck shell=bash
# What the GitHub Action and the GitLab job share. They define warn, and set these:
#   WORK  an empty folder for this run
#   KEPT  the folder that the cache restores and saves
# debrief works on a copy in WORK, so KEPT never holds a half-written database.

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# shellcheck source=packaging/ci/store.sh
. "$SOURCE/packaging/ci/store.sh"

# In a container the checkout often belongs to another user, and git then refuses to work in it.
trust_checkout() {
    [ ! -e .git ] || git rev-parse --git-dir &>/dev/null ||
        git config --global --add safe.directory "$(pwd -P)"
}

download_debrief() {
    curl -fsSL --retry 3 -o "$WORK/download" -- "$DEBRIEF_BINARY_URL"
    if [ "$(sha256sum <"$WORK/download")" != "${DEBRIEF_BINARY_SHA256:-}  -" ]; then
        echo "DEBRIEF_BINARY_SHA256 is not the checksum of the file at DEBRIEF_BINARY_URL." >&2
        exit 2
    fi
    install -D "$WORK/download" "$WORK/bin/debrief"
    "$SOURCE/scripts/packages.sh" demo
}

get_debrief() {
    PATH=$PATH:$WORK/bin
    command -v debrief >/dev/null && return
    if [ -n "${DEBRIEF_BINARY_URL:-}" ]; then
        download_debrief
        return
    fi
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
take_database() {
    database=missing
    if [ -s "$KEPT/debrief.db" ]; then
        cp "$KEPT/debrief.db" "$WORK/"
        database=restored
        is_damaged || return 0
        rm -f "$WORK"/debrief.db*
        database=damaged
    fi
}

# take_store REMOTE NAME: adds the stored facts to the database. No remote means no store.
take_store() {
    : >"$WORK/stored.jsonl"
    [ -n "$1" ] || return 0
    store_read "$@" | LC_ALL=C sort -u >"$WORK/stored.jsonl" ||
        warn "The store could not be read, so the report may lack the facts of other jobs."
    [ ! -s "$WORK/stored.jsonl" ] ||
        debrief ingest --quiet --db "$WORK/debrief.db" - <"$WORK/stored.jsonl" ||
        warn "Not all stored facts could be imported; the log says why."
}

tell_what_is_lost() {
    local cause='No database was restored: this is the first run, or the cache was lost.'
    local facts='The report holds only what this run and git provide.'
    [ "$database" != restored ] || return 0
    [ "$database" != damaged ] || cause='The restored database is damaged, and was not used.'
    [ ! -s "$WORK/stored.jsonl" ] || facts='The facts were taken from the store.'
    warn "$cause $facts With new-only, every open finding counts as new until a run on the" \
        "default branch has kept a database."
}

# import_paths DATABASE LINES [OPTION...]: each line is a file, a folder or a pattern.
import_paths() {
    local IFS=$'\n' paths
    # shellcheck disable=SC2206 # split into lines, and patterns expanded
    paths=($2)
    [ ${#paths[@]} = 0 ] || debrief ingest --db "$1" "${@:3}" -- "${paths[@]}"
}

# diagnose PATHS TURN_LIMIT OPTION...: sets $status to the worse of the two exit codes. The facts of
# PATHS also go to a database of their own.
diagnose() {
    local imported=0
    status=0
    import_paths "$WORK/debrief.db" "$1" ${2:+--turn-limit "$2"} || imported=$?
    import_paths "$WORK/paths.db" "$1" ${2:+--turn-limit "$2"} &>/dev/null || true # told above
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

# write_news DATABASE FILE: exports what the store lacks, and fails if that is nothing. Off the
# default branch give paths.db: the files of an unmerged checkout are only a proposal, and may be
# a stranger's.
write_news() {
    [ -s "$1" ] && env -u DEBRIEF_SINCE -u DEBRIEF_UNTIL debrief export --quiet --db "$1" |
        LC_ALL=C sort | LC_ALL=C comm -23 - "$WORK/stored.jsonl" >"$WORK/news.jsonl" &&
        [ -s "$WORK/news.jsonl" ] && gzip -n <"$WORK/news.jsonl" >"$2"
}

# So that a later step that commits everything leaves the database out.
hide_from_git() {
    mkdir -p .debrief
    echo '*' >.debrief/.gitignore
}
