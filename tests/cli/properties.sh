# shellcheck shell=bash
# What must hold for any input: the facts do not depend on how they arrived. A failure prints its
# seed. For a longer search, raise SEEDS.

# shellcheck source=tests/fixtures.sh
. "$ROOT/tests/fixtures.sh"

SEEDS=5

# An attempt that was first read unfinished keeps the line where it began, not where it ended.
ANY_GUARDKIT_LINE='s/guardkit.log","line":[0-9]*/guardkit.log"/'

# for_each_seed PROPERTY: checks it in a fresh folder for each seed.
for_each_seed() {
    for SEED in $(seq "$SEEDS"); do
        echo "seed $SEED"
        RANDOM=$SEED
        mkdir "$PLACE/$SEED" "$PLACE/$SEED/shop"
        cd "$PLACE/$SEED/shop" || return
        "$1"
    done
}

# shuffled ROUND: the lines of stdin, in an order that the seed and the round decide.
shuffled() {
    awk -v seed=$((SEED * 1000 + $1)) 'BEGIN { srand(seed) } { print rand() "\t" $0 }' | sort | cut -f 2-
}

write_inputs() {
    write_every_format
    random_events "$SEED" 400 | split -l 100 - logs/random-
    debrief ingest -q --strict logs state --db whole.db
}

# agrees DATABASE [SED_SCRIPT]: with the one that read everything at once.
agrees() {
    debrief export --db whole.db | sed "${2:-}" >"$PLACE/expected"
    debrief export --db "$1" | sed "${2:-}" >"$PLACE/actual"
    [ "$(wc -l <"$PLACE/expected")" -gt 100 ]
    diff "$PLACE/expected" "$PLACE/actual" || fail "$1 differs with seed $SEED"
}

any_order_and_repetition() {
    local file
    write_inputs
    for file in $(printf '%s\n' logs/* state/* | shuffled 1); do
        debrief ingest -q "$file" --db shuffled.db
    done
    agrees shuffled.db
    # A copy has the same names and times, but the database has not seen its files.
    cp -a . "$PLACE/$SEED/copy"
    (cd ../copy && debrief ingest -q logs state --project shop --db ../shop/shuffled.db)
    agrees shuffled.db
}

test_the_order_of_files_and_importing_again_change_nothing() {
    for_each_seed any_order_and_repetition
}

# grow FILE: writes it again in three pieces that end at random lines, and imports after each.
grow() {
    local lines first second
    cp -p "$1" full
    lines=$(wc -l <full)
    first=$((RANDOM % lines + 1))
    second=$((first + RANDOM % (lines - first + 1)))
    : >"$1"
    for piece in "NR <= $first" "NR > $first && NR <= $second" "NR > $second"; do
        awk "$piece" full >>"$1"
        touch -r full "$1"
        debrief ingest -q "$1" --db grown.db || [ $? = 3 ] # a first line may not tell the format
        send_news grown.db
    done
}

# send_news DATABASE: a day passes, and what is new goes to daily/.
send_news() {
    local since=(--since 1d)
    [ "$DAY" -gt 0 ] || since=()
    DAY=$((DAY + 1))
    debrief export --db "$1" --now "$(date -ud "2026-04-01 +$DAY days" +%F)" "${since[@]}" >"daily/$DAY"
}

growing_files_and_daily_exports() {
    local file
    write_inputs
    DAY=0
    mkdir daily
    debrief ingest -q state --db grown.db
    send_news grown.db
    for file in $(printf '%s\n' logs/* | shuffled 2); do
        grow "$file"
    done
    agrees grown.db "$ANY_GUARDKIT_LINE"
    for file in $(find daily -type f -size +0 | sort | shuffled 3); do
        debrief ingest -q --strict "$file" --db summed.db
    done
    debrief export --db grown.db | diff - <(debrief export --db summed.db)
}

test_files_that_grow_and_their_daily_exports_add_up_to_the_whole() {
    for_each_seed growing_files_and_daily_exports
}

overlapping_exports() {
    local file type
    write_inputs
    for file in logs/* state/*; do
        debrief ingest -q "$file" --db "part$((RANDOM % 3)).db"
        debrief ingest -q "$file" --db "part$((RANDOM % 3)).db"
    done
    for file in part?.db part?.db; do
        debrief export --db "$file"
    done | shuffled 4 | debrief ingest -q --strict - --db merged.db
    agrees merged.db
    for type in $(jq -r .type "$PLACE/expected" | uniq); do
        debrief export --db whole.db --type "$type"
    done | debrief ingest -q --strict - --db tables.db
    agrees tables.db
}

test_exports_and_tables_give_the_facts_back() {
    for_each_seed overlapping_exports
}
