# shellcheck shell=bash
# The shape of the source tree.

# includes_of FOLDER: the folders that its files include from.
includes_of() {
    grep -rhoE '^#include "[a-z]+/' "$ROOT/$1" | sed 's/.*"//; s|/||' | sort -u | paste -sd ' '
}

test_includes_point_one_way() {
    same 'base' "$(includes_of base)"
    same 'base model' "$(includes_of model)"
    same 'base model schema' "$(includes_of schema)"
    same 'base ingest model schema' "$(includes_of ingest)"
    same 'analyze base model schema' "$(includes_of analyze)"
    same 'base model report' "$(includes_of report)"
}

test_no_header_comes_back_to_itself() {
    (cd "$ROOT" && grep -r --include='*.h' '^#include "' base model schema ingest analyze report cli) | sed 's/:#include "/ /; s/".*//' >edges
    holds edges 'base/buf.h base/arena.h'
    exits 0 tsort edges
}

# The parts of a JUnit run are joined after all files are read, which only ingest.c can know.
test_the_import_knows_formats_only_by_their_table() {
    same 'importer.c ingest.c' "$(cd "$ROOT/ingest" &&
        grep -rl --exclude-dir=formats '^#include "ingest/formats/' -- * | sort | paste -sd ' ')"
}

# Only the retrospective is built on analyzers. What others share has a folder of its own.
test_no_analyzer_includes_another() {
    local folder
    cd "$ROOT/analyze" || return
    for folder in */; do
        [ "$folder" != retro/ ] || continue
        same "$folder" "$folder$(grep -rhoE '^#include "analyze/[a-z_]+/' "$folder" |
            grep -vE "/($folder|(endings|policy|replay|stats|subjects|threads|tokens|culprit|spend)/)" || true)"
    done
}

test_policy_and_statistics_see_no_database() {
    cd "$ROOT/analyze" || return
    same '' "$(grep -rhE '^#include "(analyze|schema)/' policy stats | grep -vE '/(policy|stats)/' || true)"
}
