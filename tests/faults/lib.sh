# shellcheck shell=bash
# What the tests of faults share. shim.c describes the FAULT variables.
# Power cuts are not simulated.

# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"

DB=.debrief/debrief.db
SHIM=$BUILD/fault-shim.so

if [ ! "$SHIM" -nt "$ROOT/tests/faults/shim.c" ]; then
    cc -shared -fPIC -o "$SHIM.$$" "$ROOT/tests/faults/shim.c" -ldl
    mv "$SHIM.$$" "$SHIM"
fi

# faulty ARGUMENT...: debrief under the shim. One thread makes the order of its calls repeatable.
faulty() {
    FAULT_ON=${FAULT_ON:-write} ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$SHIM \
        debrief --threads 1 "$@"
}

# attempt ARGUMENT...: as `faulty`, with the exit code in CODE and the output in $OUT and $ERR.
attempt() {
    CODE=0
    faulty "$@" >"$OUT" 2>"$ERR" || CODE=$?
}

# remember FOLDER...: their state now, present or not, is what `restore` brings back.
remember() {
    local folder
    REMEMBERED=("$@")
    rm -rf "$PLACE/remembered"
    mkdir "$PLACE/remembered"
    for folder; do
        [ ! -e "$folder" ] || cp -a "$folder" "$PLACE/remembered"
    done
}

restore() {
    rm -rf "${REMEMBERED[@]}"
    cp -a "$PLACE/remembered/." .
}

# trace ARGUMENT...: a run without a fault, which lists its calls for `at_moments`.
trace() {
    rm -f "$PLACE/calls"
    FAULT_LOG=$PLACE/calls exits 0 faulty "$@"
    [ -s "$PLACE/calls" ] || fail "the shim saw no call"
}

# at_moments KINDS COUNT COMMAND...: restores and runs the command with FAULT_AT set to each of
# COUNT traced calls, spread evenly over those whose name matches KINDS. With EVERY_MOMENT=yes, as
# in tests/bench/faults.sh, it takes them all.
at_moments() {
    local moment moments step
    mapfile -t moments < <(grep -nE "^($1)\$" "$PLACE/calls" | cut -d : -f 1)
    [ "${#moments[@]}" -gt 0 ] || fail "no call is one of $1"
    step=$(((${#moments[@]} + $2 - 1) / $2))
    if [ "${EVERY_MOMENT:-}" ]; then
        step=1
        echo "# ${#moments[@]} moments: ${FUNCNAME[-1]}: ${*:3}"
    fi
    for ((moment = step / 2; moment < ${#moments[@]}; moment += step)); do
        restore
        echo "at call ${moments[moment]}"
        FAULT_AT=${moments[moment]} "${@:3}"
    done
}

# On a copy, so that it is debrief that must recover from what was left.
is_sound() {
    [ -e "$DB" ] || return 0
    rm -rf "$PLACE/examined"
    cp -a .debrief "$PLACE/examined"
    same ok "$(sqlite3 "$PLACE/examined/debrief.db" 'PRAGMA integrity_check')"
}

# A refusal exits with 3, and names a file and the cause.
tells_cause() {
    same 3 "$CODE"
    grep -qE "'[^']*(debrief|out)[^']*'.*($1)" "$ERR" || fail "no file and cause in: $(cat "$ERR")"
}

# killed ARGUMENT...: at the call that FAULT_AT names.
killed() {
    FAULT='kill' attempt "$@"
    same 137 "$CODE"
}
