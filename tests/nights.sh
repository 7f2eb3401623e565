# shellcheck shell=bash
# Simulated nights, for the tests of `debrief nightly`. Night 1 is Monday, 2026-03-02.

day() {
    date -ud "2026-03-01 + $1 days" +%F
}

# night N [OPTION...]: runs the job late on that day. It must succeed, with no word on stderr.
night() {
    exits 0 debrief nightly --now "$(day "$1")T23:00Z" --format "${FORMAT:-json}" "${@:2}"
    same '' "$(cat "$ERR")"
    if [ -s "$OUT" ]; then
        cp "$OUT" "$PLACE/digest-$1"
        TOLD="${TOLD:+$TOLD }$1"
    fi
}

# told NIGHTS: exactly these had a digest.
told() {
    [ "$1" = "${TOLD:-}" ] || fail "digests on '${TOLD:-}', not on '$1': $(cat "$PLACE"/digest-*)"
}

# work N COUNT LIMIT [HARD]: that day's runs. They need 12 to 36 turns, but for HARD percent that
# need 70. With RECORDS_LIMIT=no they do not say what their limit was.
work() {
    mkdir -p "${FOLDER:-logs}"
    awk -v day="$(day "$1")" -v count="$2" -v limit="$3" -v hard="${4:-0}" \
        -v state=$((${SEED:-1} * 1000 + $1)) -v records="${RECORDS_LIMIT:-yes}" -v from="${FOLDER:-}" '
        function draw(n) { state = state * 48271 % 2147483647; return int(state / 16) % n }
        BEGIN {
            draw(1); draw(1)
            for (i = 0; i < count; i++) {
                need = draw(100) < hard ? 70 : 12 + draw(13) + draw(13)
                printf "{\"type\":\"run\",\"id\":\"%s%s-%d\",\"time\":\"%sT%02d:%02d:00Z\",", from, day, i, day, 9 + i / 60, i % 60
                if (records == "yes") printf "\"turn_limit\":%d,", limit
                printf "\"role\":\"implementer\",\"turns\":%d,\"outcome\":\"%s\"}\n", (need > limit ? limit : need), (need > limit ? "max_turns" : "success")
            }
        }' >"${FOLDER:-logs}/$(day "$1").jsonl"
}
