# Prints invented `run` events for the nights from `first` to `last` of March 2026, with the
# implementer under `limit`. The same night always gives the same work.

function uniform() {
    seed = (seed * 16807) % 2147483647
    return seed / 2147483647
}

# Roughly log-normal around the median.
function turns_needed(median) {
    return int(median * exp(0.6 * (uniform() + uniform() + uniform() - 1.5)) + 0.5)
}

function run(night, number, role, needed, allowed,    turns) {
    turns = needed > allowed ? allowed : needed
    printf "{\"type\":\"run\",\"id\":\"night-%d-%d\",", night, number
    printf "\"time\":\"2026-03-%02dT02:%02d:00Z\",\"role\":\"%s\",", night, 12 * number, role
    printf "\"turns\":%d,\"turn_limit\":%d,", turns, allowed
    printf "\"outcome\":\"%s\",", (needed > allowed ? "max_turns" : "success")
    printf "\"duration_ms\":%d,\"cost_usd\":%.2f}\n", 9000 * turns, 0.045 * turns
}

BEGIN {
    for (night = first; night <= last; night++) {
        seed = 104729 * night
        for (number = 0; number < 3; number++)
            run(night, number, "implementer", turns_needed(28), limit)
        run(night, 3, "reviewer", turns_needed(8), 20)
    }
}
