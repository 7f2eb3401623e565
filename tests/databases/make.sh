#!/usr/bin/env bash
# Usage: make.sh BUILD
# Keeps a database of the built program's format, made from invented data, as format-N.db.gz, and
# what it must export as format-N.jsonl.gz. Run it for a release that brings a new format, and
# never for a format that is already released. tests/cli/old_databases.sh opens each one.
set -eu -o pipefail

ROOT=$(cd "$(dirname "$0")/../.." && pwd)
PATH=$(cd "$1" && pwd):$PATH
PLACE=$(mktemp -d)
trap 'rm -rf "$PLACE"' EXIT
export HOME=$PLACE/home TZ=UTC LC_ALL=C.UTF-8 GIT_CONFIG_NOSYSTEM=1
unset CLAUDE_CONFIG_DIR CODEX_HOME GEMINI_CLI_HOME COPILOT_HOME XDG_DATA_HOME OPENCODE_DB

# shellcheck source=tests/lib.sh
. "$ROOT/tests/lib.sh"
# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"
# shellcheck source=tests/nights.sh
. "$ROOT/tests/nights.sh"

DB=.debrief/debrief.db

write_inputs() {
    local status
    for status in failed completed; do
        borrow git_history write_metrics "a=$status"
        commit_at 2026-03-01T10:00:00Z "Mark the story as $status"
    done
    write_every_format
    random_events 1 200 >logs/random.jsonl
    work 1 40 10
}

# The records of files hold absolute paths, and freed pages may hold anything.
forget_this_machine() {
    sqlite3 "$DB" "UPDATE files SET path = replace(path, '$PWD', '/srv/shop'),
                                    progress = replace(progress, '$PWD', '/srv/shop');
                   VACUUM"
    ! grep -qaF -e "${PLACE##*/}" -e "$ROOT/" "$DB" || fail "a path of this machine is in the database"
}

check_that_no_table_is_empty() {
    local table
    for table in $(sqlite3 "$DB" "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'outdated_changes'"); do
        [ "$(sqlite3 "$DB" "SELECT count(*) FROM $table")" -gt 0 ] ||
            fail "nothing here fills the table '$table'"
    done
}

mkdir "$HOME" "$PLACE/shop"
cd -P "$PLACE/shop"
write_inputs
debrief nightly --now 2026-03-11T00:00Z --format json docs logs state >/dev/null
debrief export --now 2026-03-11T00:00Z >"$PLACE/export"
forget_this_machine
check_that_no_table_is_empty

kept=$ROOT/tests/databases/format-$(sqlite3 "$DB" 'PRAGMA user_version')
gzip -9n <"$DB" >"$kept.db.gz"
gzip -9n <"$PLACE/export" >"$kept.jsonl.gz"
wc -c "$kept".*
