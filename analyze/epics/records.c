#include "analyze/epics/records.h"

#include "base/text.h"

static const char epics_sql[] = "SELECT " PLACE_COLUMNS(
    "e") ", e.title, e.status, e.end_time_ms, e.duration_ms,"
         " e.reported_stories, e.reported_completed, e.reported_failed, e.reported_skipped,"
         " e.reported_chunks, e.gate_status, e.scenarios_passed, e.compactions, e.tokens,"
         " e.is_estimated, e.workflow_version FROM epic AS e WHERE " IN_PROJECT("e");

static const char epic_runs_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", r.epic, r.status, r.tasks_total, r.tasks_completed,"
         " r.duration_ms FROM epic_run AS r WHERE r.epic IS NOT NULL AND " IN_PROJECT("r");

static const char tasks_sql[] = "SELECT " PLACE_COLUMNS(
    "t") ", t.epic, t.end_time_ms, t.title, t.amended IS NOT NULL, t.status,"
         " coalesce(t.failure_reason, t.skip_reason), t.test_attempts, t.tests_passed,"
         " t.integration_tests_passed, t.chunks_planned, t.chunks_completed, t.chunks_failed,"
         " t.chunks_skipped, t.planner_ms, t.implementation_ms,"
         " coalesce(t.testing_ms + t.review_ms, t.testing_ms, t.review_ms), t.duration_ms,"
         " t.branch, t.tokens, t.replaces FROM task AS t"
         " WHERE coalesce(t.kind, '') NOT IN ('component', 'item', 'action') AND " IN_PROJECT("t");

static const char chunks_sql[] = "SELECT c.task, " PLACE_COLUMNS(
    "c") ", c.size, c.duration_ms, c.success, c.retries,"
         " c.tasks_count,"
         " coalesce(c.files_created + c.files_modified, c.files_created, c.files_modified),"
         " c.failure_reason FROM chunk AS c WHERE " IN_PROJECT("c") " ORDER BY c.\"order\", c.id";

static const char attempts_sql[] = "SELECT " PLACE_COLUMNS(
    "a") ", a.task, a.epic, a.status, a.timed_out, a.rounds, a.round_limit, a.end_time_ms,"
         " coalesce(iif(a.time_basis = 'recorded' AND a.end_time_ms > a.time_ms,"
         "  a.end_time_ms - a.time_ms, NULL), r.duration_ms),"
         " r.runs, r.finished, r.hits, r.turn_limit, r.errors, r.error"
         " FROM attempt AS a LEFT JOIN (SELECT project, attempt, sum(duration_ms) AS duration_ms,"
         "  count(*) AS runs, count(limit_hit) AS finished, sum(limit_hit) AS hits,"
         "  max(turn_limit) AS turn_limit, sum(outcome = 'error') AS errors,"
         "  iif(count(DISTINCT failure_reason) = 1, max(failure_reason), NULL) AS error FROM run"
         "  WHERE attempt IS NOT NULL GROUP BY project, attempt) AS r"
         " ON r.attempt = a.id AND r.project = a.project"
         " WHERE a.task IS NOT NULL AND " IN_PROJECT("a");

static void take_epic(struct query *query, struct arena *arena, struct epic_record *epic)
{
    epic->place = place_take(query, arena);
    epic->title = query_take_text(query, arena);
    epic->status = query_take_text(query, arena);
    epic->end_ms = query_take_integer(query);
    epic->duration_ms = query_take_integer(query);
    epic->reported.stories = query_take_integer(query);
    epic->reported.completed = query_take_integer(query);
    epic->reported.failed = query_take_integer(query);
    epic->reported.skipped = query_take_integer(query);
    epic->reported.chunks = query_take_integer(query);
    epic->gate_status = query_take_text(query, arena);
    epic->scenarios_passed = query_take_integer(query);
    epic->compactions = query_take_integer(query);
    epic->tokens = query_take_integer(query);
    epic->is_estimated = query_take_integer(query);
    epic->workflow = query_take_text(query, arena);
}

static int load_epics(struct analysis *analysis, struct epic_records *records, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, epics_sql);

    while (query_next(&query))
        take_epic(&query, arena, ARRAY_PUSH(arena, &records->epics));
    places_sort(records->epics.items, records->epics.count, sizeof *records->epics.items);
    return query_close(&query, err);
}

static void take_run(struct query *query, struct arena *arena, struct epic_run *run)
{
    run->place = place_take(query, arena);
    run->epic = query_take_text(query, arena);
    run->status = query_take_text(query, arena);
    run->tasks_total = query_take_integer(query);
    run->tasks_completed = query_take_integer(query);
    run->duration_ms = query_take_integer(query);
}

static int load_runs(struct analysis *analysis, struct epic_records *records, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, epic_runs_sql);

    while (query_next(&query))
        take_run(&query, arena, ARRAY_PUSH(arena, &records->runs));
    places_sort(records->runs.items, records->runs.count, sizeof *records->runs.items);
    return query_close(&query, err);
}

static void take_task(struct query *query, struct arena *arena, struct task *task)
{
    struct story *story = &task->story;

    *task = (struct task){ .story.place = place_take(query, arena) };
    task->epic = query_take_text(query, arena);
    story->end_ms = query_take_integer(query);
    story->title = query_take_text(query, arena);
    story->has_document = query_take_integer(query) == 1;
    story->status = status_of_work(query_take_text(query, arena), story->has_document);
    story->reason = query_take_text(query, arena);
    story->test_attempts = query_take_integer(query);
    story->tests_passed = query_take_integer(query);
    story->integration_tests_passed = query_take_integer(query);
    story->chunks_planned = query_take_integer(query);
    story->chunks_completed = query_take_integer(query);
    story->chunks_failed = query_take_integer(query);
    story->chunks_skipped = query_take_integer(query);
    story->planner_ms = query_take_integer(query);
    story->implementation_ms = query_take_integer(query);
    story->checking_ms = query_take_integer(query);
    story->duration_ms = query_take_integer(query);
    story->branch = query_take_text(query, arena);
    story->tokens = query_take_integer(query);
    json_t *former_ids = json_loads(text_or(query_peek_text(query), "[]"), 0, NULL);

    for (size_t i = 0; i < json_array_size(former_ids); i++)
        strings_add(
            arena, &story->former_ids,
            arena_strdup(arena, text_or(json_string_value(json_array_get(former_ids, i)), "")));
    json_decref(former_ids);
    story->start_ms = place_recorded_ms(&story->place);
}

static int load_tasks(struct analysis *analysis, struct epic_records *records, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, tasks_sql);

    while (query_next(&query))
        take_task(&query, arena, ARRAY_PUSH(arena, &records->tasks));
    places_sort(records->tasks.items, records->tasks.count, sizeof *records->tasks.items);
    for (size_t i = 0; i < records->tasks.count; i++) {
        struct task *task = &records->tasks.items[i];
        const struct place *place = &task->story.place;

        map_put(arena, &records->tasks_by_key, project_key(arena, place->project, place->id), task);
        for (size_t j = 0; j < task->story.former_ids.count; j++)
            map_put(arena, &records->tasks_by_key,
                    project_key(arena, place->project, task->story.former_ids.items[j]), task);
    }
    return query_close(&query, err);
}

static int load_chunks(struct analysis *analysis, struct epic_records *records, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, chunks_sql);

    while (query_next(&query)) {
        const char *task_id = query_take_text(&query, arena);
        struct chunk chunk = { .place = place_take(&query, arena) };
        struct task *task =
            map_get(&records->tasks_by_key, project_key(arena, chunk.place.project, task_id));

        chunk.size = query_take_text(&query, arena);
        chunk.duration_ms = query_take_integer(&query);
        chunk.success = query_take_integer(&query);
        chunk.retries = query_take_integer(&query);
        chunk.items = query_take_integer(&query);
        chunk.files = query_take_integer(&query);
        chunk.failure_reason = query_take_text(&query, arena);
        if (task)
            *ARRAY_PUSH(arena, &task->story.chunks) = chunk;
    }
    return query_close(&query, err);
}

static void take_attempt(struct query *query, struct arena *arena, struct attempt *attempt)
{
    attempt->place = place_take(query, arena);
    attempt->task = query_take_text(query, arena);
    attempt->epic = query_take_text(query, arena);
    attempt->status = query_take_text(query, arena);
    attempt->timed_out = query_take_integer(query);
    attempt->rounds = query_take_integer(query);
    attempt->round_limit = query_take_integer(query);
    attempt->end_ms = query_take_integer(query);
    attempt->duration_ms = query_take_integer(query);
    attempt->runs = query_take_integer(query);
    attempt->finished_runs = query_take_integer(query);
    attempt->limit_hits = query_take_integer(query);
    attempt->turn_limit = query_take_integer(query);
    attempt->errors = query_take_integer(query);
    attempt->error = query_take_text(query, arena);
}

static int load_attempts(struct analysis *analysis, struct epic_records *records, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct query query = analysis_query(analysis, attempts_sql);

    while (query_next(&query))
        take_attempt(&query, arena, ARRAY_PUSH(arena, &records->attempts));
    places_sort(records->attempts.items, records->attempts.count, sizeof *records->attempts.items);
    return query_close(&query, err);
}

int epic_records_load(struct analysis *analysis, struct epic_records *records, struct error *err)
{
    if (load_epics(analysis, records, err) < 0 || load_runs(analysis, records, err) < 0 ||
        load_tasks(analysis, records, err) < 0 || load_chunks(analysis, records, err) < 0 ||
        load_attempts(analysis, records, err) < 0)
        return -1;
    return epic_records_find_removals(analysis, records, err);
}
