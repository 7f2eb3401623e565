# Prints invented `run` events for the nights from `first` to `last` of March 2026, with the
# implementer under `limit`. The same night always gives the same work. Needs random.awk.

# As a headless agent reports itself: a thread and its totals, but no requests.
function run(night, number, role, needed, allowed,    turns, id, time) {
    turns = needed > allowed ? allowed : needed
    id = "night-" night "-" number
    time = sprintf("2026-03-%02dT02:%02d:00Z", night, 12 * number)
    printf "{\"type\":\"thread\",\"id\":\"%s\",\"time\":\"%s\",", id, time
    printf "\"origin\":\"headless\",\"branch\":\"nightly\"}\n"

    printf "{\"type\":\"run\",\"id\":\"%s\",\"time\":\"%s\",\"thread\":\"%s\",", id, time, id
    printf "\"role\":\"%s\",\"model\":\"claude-sonnet-4-5\",", role
    printf "\"turns\":%d,\"turn_limit\":%d,", turns, allowed
    printf "\"outcome\":\"%s\",", (needed > allowed ? "max_turns" : "success")
    printf "\"input_tokens\":%d,\"output_tokens\":%d,", 3 * turns, 600 * turns
    printf "\"cache_creation_tokens\":%d,\"cache_read_tokens\":%d,", 4000 * turns, 70000 * turns
    printf "\"duration_ms\":%d,\"cost_usd\":%.3f}\n", 9000 * turns, 0.045 * turns
}

# The job that writes the release notes, on a night when the provider refuses it.
function refused(night) {
    printf "{\"type\":\"run\",\"id\":\"notes-%d\",\"time\":\"2026-03-%02dT03:00:00Z\",", night, night
    printf "\"task\":\"release-notes\",\"outcome\":\"error\",\"duration_ms\":420000,"
    printf "\"detail\":\"API Error: 429 rate_limit_error\"}\n"
}

BEGIN {
    for (night = first; night <= last; night++) {
        seed = 104729 * night
        for (number = 0; number < 3; number++)
            run(night, number, "implementer", around(28, 0.6), limit)
        run(night, 3, "reviewer", around(8, 0.6), 20)
        if (night >= 21)
            refused(night)
    }
}
