# shellcheck shell=bash
# The skill file for coding agents names commands and keys that exist.

SKILL=$ROOT/packaging/skills/debrief/SKILL.md

# answers WORDS KEY: the skill's command that starts so gives the key, and the skill names it.
answers() {
    local command status=0
    holds "$SKILL" "\`$2\`"
    command=$(grep -o "\`debrief $1 [^\`]*" "$SKILL" | tr -d '`')
    $command >"$OUT" || status=$?
    [ "$status" -le 1 ] || fail "'$command' exited with $status"
    jq -e ".$2 != null" "$OUT" >/dev/null || fail "'$command' gives no $2"
}

test_the_skill_names_real_commands_and_keys() {
    local key
    "$ROOT/samples/demo.sh" "$BUILD/debrief" "$PLACE/demo" shop >/dev/null
    cd "$PLACE/demo/shop" || return
    answers why 'metrics.failures.items[0].cause'
    for key in cause evidence confidence status accepted fix snippet; do
        holds "$SKILL" "\`$key\`"
        same true "$(jq ".findings[0] | has(\"$key\")" "$OUT")"
    done
    answers sessions sessions
    answers 'check tests' scope
    answers 'check tests' untested_files
    answers 'check limits' gaps
    answers 'check loop' 'metrics["debug-loops"].stuck'
    answers 'check delegation' metrics.delegation.decision
    answers 'check review' verdict
    cp "$ROOT/samples/library/docs/tasks/4-2-card-payments.md" FILE
    answers 'check plan' metrics.planning.split
}
