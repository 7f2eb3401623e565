# Prints `count` runs as events: four projects over three years, in attempts of a few rounds. Each
# project's implementer loses most of its limit for one month in nine. Needs common.awk.

function limit_of(role, project, now,    month) {
    if (role != "implementer")
        return role == "reviewer" ? 20 : 40
    month = int((now - START) / (30 * DAY))
    return (month + length(project)) % 9 == 8 ? 20 : 60
}

function run(project, attempt, round, role, now, median,    needed, limit, turns) {
    if (runs == count)
        return 1
    needed = around(median, 0.7)
    limit = limit_of(role, project, now)
    turns = needed > limit ? limit : needed
    event("run", "run-" ++runs, project, now)
    printf ",\"attempt\":\"%s\",\"task\":\"%s\",\"round\":%d", attempt, attempt, round
    printf ",\"role\":\"%s\",\"model\":\"%s\"", role, one_of("claude-sonnet-4-5 claude-opus-4-5")
    printf ",\"turns\":%d,\"turn_limit\":%d", turns, limit
    printf ",\"outcome\":\"%s\"", (needed > limit ? "max_turns" : "success")
    printf ",\"input_tokens\":%d,\"output_tokens\":%d", 3 * turns, 600 * turns
    printf ",\"cache_read_tokens\":%d,\"duration_ms\":%d}\n", 70000 * turns, 9000 * turns
    return needed <= limit
}

function work(project, attempt, now,    round, is_done) {
    run(project, attempt, 1, one_of("planner architect researcher tester"), now, 24)
    while (!is_done && round < 4) {
        is_done = run(project, attempt, ++round, "implementer", now + 60 * round, 28)
        is_done = run(project, attempt, round, "reviewer", now + 60 * round + 30, 8) && is_done
    }
    event("attempt", attempt, project, now)
    printf ",\"task\":\"%s\",\"rounds\":%d,\"round_limit\":4", attempt, round
    printf ",\"status\":\"%s\"}\n", (is_done ? "completed" : "failed")
}

BEGIN {
    while (runs < count)
        work(one_of(PROJECTS), "task-" ++tasks, moment(runs / count))
}
