# shellcheck shell=bash
# The shape of the source tree.

# includes_of FOLDER: the folders of src/ that its files include from.
includes_of() {
    grep -rhoE '^#include "[a-z]+/' "$ROOT/src/$1" | sed 's/.*"//; s|/||' | sort -u | paste -sd ' '
}

test_includes_point_one_way() {
    same 'base' "$(includes_of base)"
    same 'base model' "$(includes_of model)"
    same 'base schema' "$(includes_of schema)"
    same 'base ingest model schema' "$(includes_of ingest)"
    same 'analyze base model schema' "$(includes_of analyze)"
    same 'base model report' "$(includes_of report)"
}
