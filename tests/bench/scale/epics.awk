# Prints a repository of `count` epics for `git fast-import`: their commits, metrics, checklists and
# sprint status. Reviews, debug attempts and runs go to the file `events`. Needs common.awk.

BEGIN {
    ARTIFACTS = "docs/sprint-artifacts/"
    EPICS_PER_RELEASE = 20 # the sprint status starts afresh with each release
}

function commit(message) {
    now += 600
    printf "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\n", now
    printf "data <<END\n%s\nEND\n", message
}

function put(path, text) {
    printf "M 100644 inline %s\ndata <<END\n%s\nEND\n", path, text
}

function record(type, id, members) {
    printf "%s,%s}\n", opening(type, id, project, now), members >events
}

# This epic's part of the sprint status, when `finished` of its stories are done.
function status_lines(status, finished,    text, i) {
    text = sprintf("  epic-%d: %s\n", epic, status)
    for (i = 1; i <= stories; i++)
        text = text sprintf("  %s: %s\n", story_id(i), (i <= finished ? "done" : "backlog"))
    return text
}

function put_status(status, finished) {
    put(ARTIFACTS "sprint-status.yaml", "development_status:\n" release status_lines(status, finished))
}

function story_id(number) {
    return epic "-" number "-feature-" (epic * 7 + number) % 97
}

function put_checklist(story, items, ticked,    text, i) {
    text = "# Story " story "\n\nStatus: " (ticked ? "done" : "in-progress") "\n\n## Tasks\n"
    for (i = 1; i <= items; i++)
        text = text sprintf("\n- [%s] Build part %d of %s", (i <= ticked ? "x" : " "), i, story)
    put(ARTIFACTS story ".md", text)
}

function chunk(story, number, is_failed,    files, marker) {
    files = between(1, 9)
    marker = chance(0.9) ? "\n\nzen-mcp-review: approved\ncontinuation-id: c" now : ""
    commit(story (chance(0.15) ? ": fix review findings in part " : ": build part ") number marker)
    put(sprintf("src/area%d/module%d.py", epic % 30, between(1, 20)), "# " now)
    return sprintf("{\"chunk_id\":\"chunk-%d\",\"tasks_count\":2,\"files_created\":1,", number) \
        sprintf("\"files_modified\":%d,\"subagent_duration_ms\":%d,", files, around(150000 * files, 0.5)) \
        sprintf("\"context_size_estimate\":\"%s\",", (files > 6 ? "large" : "small")) \
        sprintf("\"success\":%s,\"retry_count\":%d}", (is_failed ? "false" : "true"), chance(files / 20))
}

function review(story, rounds,    round, issue) {
    for (round = 1; round <= rounds; round++) {
        now += 60
        issue = round == rounds && rounds < 5 ? "" : \
            sprintf("{\"severity\":\"%s\",\"summary\":\"Input %d of %s is unchecked\",\"file\":\"src/area%d/module1.py\"}",
                    one_of("critical high high medium low"), round % 2, story, epic % 30)
        record("review", story "/" round,
               sprintf("\"task\":\"%s\",\"subject\":\"%s\",\"iteration\":%d,", story, story, round) \
               sprintf("\"reviewer\":\"%s\",", one_of("gemini codex")) \
               sprintf("\"verdict\":\"%s\",\"issues\":[%s]", (issue ? "needs_revision" : "approved"), issue))
    }
    if (rounds >= 5 && chance(0.5))
        record("override", story, sprintf("\"kind\":\"review\",\"review\":\"%s/%d\"", story, rounds))
}

function debug(story, tries, has_passed,    try) {
    for (try = 1; try <= tries; try++) {
        now += 60
        record("debug_attempt", story "/" try,
               sprintf("\"task\":\"%s\",\"test\":\"tests/test_%s.py\",", story, story) \
               (try == tries && has_passed ? "\"status\":\"passed\"" : \
                    sprintf("\"status\":\"failed\",\"error_signature\":\"error %d\"", try % 2)))
    }
}

# Returns the story's entry in the epic's metrics.
function work(number,    story, began, chunks, list, i, tries, rounds, has_passed) {
    story = story_id(number)
    began = now
    chunks = between(1, 4)
    tries = chance(0.1) ? between(4, 8) : between(1, 2)
    rounds = chance(0.08) ? between(4, 6) : between(1, 2)
    has_passed = chance(0.95)
    commit(story ": start implementation")
    put_checklist(story, 2 * chunks, 0)
    for (i = 1; i <= chunks; i++)
        list = list (i > 1 ? "," : "") chunk(story, i, i == chunks && !has_passed)
    debug(story, tries, has_passed)
    review(story, rounds)
    commit(story ": story complete")
    put_checklist(story, 2 * chunks + 3 * chance(0.1), 2 * chunks)
    put_status("in-progress", number)
    record("task", story, sprintf("\"estimate_minutes\":%d,\"duration_ms\":%d", 20 * chunks, 1000 * (now - began)))
    record("run", story, sprintf("\"task\":\"%s\",\"model\":\"claude-sonnet-4-5\",\"output_tokens\":%d", story, 9000 * chunks))
    return sprintf("{\"story_id\":\"%s\",\"final_status\":\"%s\",", story, (has_passed || chance(0.5) ? "completed" : "failed")) \
        sprintf("\"chunks_planned\":%d,\"chunks_completed\":%d,", chunks, chunks - !has_passed) \
        sprintf("\"planner_duration_ms\":%d,\"test_attempts\":%d,", around(90000, 0.5), tries) \
        sprintf("\"tests_passed\":%s,\"review_iterations\":%d,", (has_passed ? "true" : "false"), rounds) \
        "\"chunk_metrics\":[" list "]}"
}

function put_metrics(began, ended, list) {
    put(ARTIFACTS "epic-" epic "-metrics.json",
        sprintf("{\"epic_id\":\"%d\",\"epic_title\":\"Feature set %d\",", epic, epic) \
        sprintf("\"workflow_version\":\"2.%d-chunked\",", 4 * epic / count) \
        sprintf("\"start_time\":\"%s\",\"end_time\":\"%s\",", date(began), date(ended)) \
        "\"stories\":[" list "]}")
}

function deliver(    began, number, list) {
    began = now = moment((epic - 1) / count)
    stories = between(3, 7)
    commit("Plan epic " epic)
    put_status("in-progress", 0)
    for (number = 1; number <= stories; number++) {
        if (number == 2 && chance(0.1))
            stories += 3
        list = list (number > 1 ? "," : "") work(number)
    }
    commit("Close epic " epic)
    put_status("done", stories)
    put_metrics(began, now, list)
    if (chance(0.05)) {
        commit("Tidy the metrics of epic " epic)
        gsub(/"tests_passed":false/, "\"tests_passed\":true", list)
        put_metrics(began, now - 7200, list)
    }
    release = epic % EPICS_PER_RELEASE ? release status_lines("done", stories) : ""
}

BEGIN {
    for (epic = 1; epic <= count; epic++)
        deliver()
}
