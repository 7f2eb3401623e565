/* Reading epics, stories, chunks and attempts, and joining them. */
#include "analyze/epics/stories.h"
#include "base/text.h"

static const char epics_sql[] = "SELECT " PLACE_COLUMNS(
    "e") ", e.title, e.status, e.end_time_ms, e.duration_ms,"
         " e.reported_stories, e.reported_completed, e.reported_failed, e.reported_skipped,"
         " e.reported_chunks FROM epic AS e WHERE " IN_PROJECT("e");

static const char epic_runs_sql[] = "SELECT " PLACE_COLUMNS(
    "r") ", r.epic, r.status, r.tasks_total, r.tasks_completed,"
         " r.duration_ms FROM epic_run AS r WHERE r.epic IS NOT NULL AND " IN_PROJECT("r");

static const char tasks_sql[] = "SELECT " PLACE_COLUMNS(
    "t") ", t.epic, t.end_time_ms, t.title, t.status,"
         " coalesce(t.failure_reason, t.skip_reason), t.test_attempts, t.tests_passed,"
         " t.integration_tests_passed, t.chunks_planned, t.chunks_completed, t.chunks_failed,"
         " t.chunks_skipped, t.planner_ms, t.implementation_ms,"
         " coalesce(t.testing_ms + t.review_ms, t.testing_ms, t.review_ms), t.duration_ms"
         " FROM task AS t WHERE t.kind IS NOT 'component' AND " IN_PROJECT("t");

static const char chunks_sql[] = "SELECT c.task, " PLACE_COLUMNS(
    "c") ", c.size, c.duration_ms, c.success, c.retries,"
         " c.failure_reason FROM chunk AS c WHERE " IN_PROJECT("c") " ORDER BY c.\"order\", c.id";

static const char attempts_sql[] = "SELECT " PLACE_COLUMNS(
    "a") ", a.task, a.epic, a.status, a.timed_out, a.rounds, a.round_limit,"
         " coalesce(iif(a.time_basis = 'recorded' AND a.end_time_ms > a.time_ms,"
         "  a.end_time_ms - a.time_ms, NULL), r.duration_ms), r.finished, r.hits"
         " FROM attempt AS a LEFT JOIN (SELECT project, attempt, sum(duration_ms) AS duration_ms,"
         "  count(limit_hit) AS finished, sum(limit_hit) AS hits FROM run"
         "  WHERE attempt IS NOT NULL GROUP BY project, attempt) AS r"
         " ON r.attempt = a.id AND r.project = a.project"
         " WHERE a.task IS NOT NULL AND " IN_PROJECT("a");

/* A task as its own fact has it. An id that reruns share can stand in several epics. */
struct task {
    struct story story;
    const char *epic;
    int64_t end_ms;
};

struct epic_run {
    struct place place;
    const char *epic;
    const char *status;
    int64_t tasks_total;
    int64_t tasks_completed;
    int64_t duration_ms;
};

struct loader {
    struct analysis *analysis;
    struct arena *arena;
    ARRAY(struct epic *) epics;
    struct map epics_by_key;
    ARRAY(struct task) tasks;
    struct map tasks_by_key;
    struct map stories_by_key;
};

static struct epic *epic_named(struct loader *loader, const char *id, const struct place *seen_at)
{
    const char *key = project_key(loader->arena, seen_at->project, id);
    struct epic *epic = map_get(&loader->epics_by_key, key);

    if (!epic) {
        epic = arena_alloc(loader->arena, sizeof *epic);
        *epic = (struct epic){
            .place = *seen_at,
            .start_ms = UNKNOWN,
            .duration_ms = UNKNOWN,
            .tasks_planned = UNKNOWN,
            .tasks_completed = UNKNOWN,
            .reported = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN },
        };
        epic->place.id = id;
        epic->place.order = UNKNOWN;
        map_put(loader->arena, &loader->epics_by_key, key, epic);
        *ARRAY_PUSH(loader->arena, &loader->epics) = epic;
    }
    return epic;
}

static bool is_recorded(const struct place *place)
{
    return place->clock == CLOCK_DATED && !place->is_upper_bound;
}

/* Something happened in the epic at that place, until end_ms if that is known. */
static void note_activity(struct epic *epic, const struct place *place, int64_t end_ms)
{
    struct place *latest = &epic->place;
    const bool is_better = is_known(end_ms) || is_recorded(place);
    const int64_t time_ms = known_or(end_ms, place->time_ms);

    if (is_recorded(place))
        epic->start_ms = smaller_known(epic->start_ms, place->time_ms);
    if (is_better
            ? !is_recorded(latest) || time_ms > latest->time_ms
            : !is_recorded(latest) && place->clock == latest->clock && time_ms > latest->time_ms) {
        latest->time_ms = latest->sort_ms = time_ms;
        latest->clock = is_better ? CLOCK_DATED : place->clock;
        latest->is_upper_bound = !is_better;
    }
}

static int load_epics(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(loader->analysis, epics_sql);

    while (query_next(&query)) {
        const struct place place = place_take(&query, loader->arena);
        struct epic *epic = epic_named(loader, place.id, &place);

        epic->title = query_take_text(&query, loader->arena);
        epic->status = query_take_text(&query, loader->arena);
        const int64_t end_ms = query_take_integer(&query);

        note_activity(epic, &place, end_ms);
        epic->duration_ms = query_take_integer(&query);
        if (is_recorded(&place) && end_ms > place.time_ms)
            epic->duration_ms = known_or(epic->duration_ms, end_ms - place.time_ms);
        epic->reported.stories = query_take_integer(&query);
        epic->reported.completed = query_take_integer(&query);
        epic->reported.failed = query_take_integer(&query);
        epic->reported.skipped = query_take_integer(&query);
        epic->reported.chunks = query_take_integer(&query);
    }
    return query_close(&query, err);
}

static int load_epic_runs(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(loader->analysis, epic_runs_sql);
    ARRAY(struct epic_run) runs = { 0 };

    while (query_next(&query)) {
        struct epic_run *run = ARRAY_PUSH(loader->arena, &runs);

        run->place = place_take(&query, loader->arena);
        run->epic = query_take_text(&query, loader->arena);
        run->status = query_take_text(&query, loader->arena);
        run->tasks_total = query_take_integer(&query);
        run->tasks_completed = query_take_integer(&query);
        run->duration_ms = query_take_integer(&query);
    }
    places_sort(runs.items, runs.count, sizeof *runs.items);
    for (size_t i = 0; i < runs.count; i++) {
        const struct epic_run *run = &runs.items[i];
        struct epic *epic = epic_named(loader, run->epic, &run->place);

        note_activity(epic, &run->place, UNKNOWN);
        epic->place.file = run->place.file;
        epic->place.line = run->place.line;
        epic->status = text_or(run->status, epic->status);
        epic->tasks_planned = known_or(run->tasks_total, epic->tasks_planned);
        epic->tasks_completed = run->tasks_completed;
        epic->duration_ms = sum_known(epic->duration_ms, run->duration_ms);
    }
    return query_close(&query, err);
}

static void take_task(struct query *query, struct arena *arena, struct task *task)
{
    struct story *story = &task->story;

    story->place = place_take(query, arena);
    task->epic = query_take_text(query, arena);
    task->end_ms = query_take_integer(query);
    story->title = query_take_text(query, arena);
    story->status = query_take_text(query, arena);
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
}

static int load_tasks(struct loader *loader, struct error *err)
{
    struct query query = analysis_query(loader->analysis, tasks_sql);

    while (query_next(&query))
        take_task(&query, loader->arena, ARRAY_PUSH(loader->arena, &loader->tasks));
    places_sort(loader->tasks.items, loader->tasks.count, sizeof *loader->tasks.items);
    for (size_t i = 0; i < loader->tasks.count; i++) {
        const struct place *place = &loader->tasks.items[i].story.place;

        map_put(loader->arena, &loader->tasks_by_key,
                project_key(loader->arena, place->project, place->id), &loader->tasks.items[i]);
    }
    return query_close(&query, err);
}

static int load_chunks(struct loader *loader, struct error *err)
{
    struct arena *arena = loader->arena;
    struct query query = analysis_query(loader->analysis, chunks_sql);

    while (query_next(&query)) {
        const char *task_id = query_take_text(&query, arena);
        struct chunk chunk = { .place = place_take(&query, arena) };
        struct task *task =
            map_get(&loader->tasks_by_key, project_key(arena, chunk.place.project, task_id));

        chunk.size = query_take_text(&query, arena);
        chunk.duration_ms = query_take_integer(&query);
        chunk.success = query_take_integer(&query);
        chunk.retries = query_take_integer(&query);
        chunk.failure_reason = query_take_text(&query, arena);
        if (task)
            *ARRAY_PUSH(arena, &task->story.chunks) = chunk;
    }
    return query_close(&query, err);
}

static struct story story_without_facts(const struct place *place, const char *id)
{
    struct story story = { .place = *place };
    int64_t *const counts[] = {
        &story.test_attempts,  &story.tests_passed,     &story.integration_tests_passed,
        &story.chunks_planned, &story.chunks_completed, &story.chunks_failed,
        &story.chunks_skipped, &story.planner_ms,       &story.implementation_ms,
        &story.checking_ms,    &story.duration_ms,
    };

    story.place.id = id;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = UNKNOWN;
    return story;
}

static struct story *story_in(struct loader *loader, struct epic *epic, const char *id,
                              const struct place *seen_at)
{
    struct arena *arena = loader->arena;
    const char *task_key = project_key(arena, seen_at->project, id);
    const char *key = project_key(arena, epic->place.id, task_key);
    const struct task *task = map_get(&loader->tasks_by_key, task_key);
    struct story *story = map_get(&loader->stories_by_key, key);

    if (!story) {
        const bool is_its_task = task && (!task->epic || text_equal(task->epic, epic->place.id));

        story = arena_alloc(arena, sizeof *story);
        *story = is_its_task ? task->story : story_without_facts(seen_at, id);
        map_put(arena, &loader->stories_by_key, key, story);
        *ARRAY_PUSH(arena, &epic->stories) = story;
    }
    return story;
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
    attempt->duration_ms = query_take_integer(query);
    attempt->finished_runs = query_take_integer(query);
    attempt->limit_hits = query_take_integer(query);
}

static int load_attempts(struct loader *loader, struct error *err)
{
    struct arena *arena = loader->arena;
    struct query query = analysis_query(loader->analysis, attempts_sql);
    ARRAY(struct attempt) attempts = { 0 };

    while (query_next(&query))
        take_attempt(&query, arena, ARRAY_PUSH(arena, &attempts));
    places_sort(attempts.items, attempts.count, sizeof *attempts.items);
    for (size_t i = 0; i < attempts.count; i++) {
        const struct attempt *attempt = &attempts.items[i];
        const struct task *task = map_get(
            &loader->tasks_by_key, project_key(arena, attempt->place.project, attempt->task));
        /* A task that was run by itself is an epic of one. */
        const char *epic_id =
            text_or(attempt->epic, task && task->epic ? task->epic : attempt->task);
        struct epic *epic = epic_named(loader, epic_id, &attempt->place);
        struct story *story = story_in(loader, epic, attempt->task, &attempt->place);

        note_activity(epic, &attempt->place, UNKNOWN);
        *ARRAY_PUSH(arena, &story->attempts) = attempt;
    }
    return query_close(&query, err);
}

static void place_tasks(struct loader *loader)
{
    for (size_t i = 0; i < loader->tasks.count; i++) {
        const struct task *task = &loader->tasks.items[i];
        const struct place *place = &task->story.place;

        if (task->epic) {
            struct epic *epic = epic_named(loader, task->epic, place);

            story_in(loader, epic, place->id, place);
            note_activity(epic, place, task->end_ms);
        }
    }
}

static int in_plan_order(const void *a, const void *b)
{
    const struct place *left = &(*(struct story *const *)a)->place;
    const struct place *right = &(*(struct story *const *)b)->place;
    const int order =
        compare_integers(known_or(left->order, INT64_MAX), known_or(right->order, INT64_MAX));

    return order ? order : text_compare_naturally(left->id, right->id);
}

int epics_load(struct analysis *analysis, struct epics *epics, struct error *err)
{
    struct arena *arena = analysis->arena;
    struct loader loader = { analysis, arena };
    struct subjects subjects = { 0 };

    if (load_epics(&loader, err) < 0 || load_epic_runs(&loader, err) < 0 ||
        load_tasks(&loader, err) < 0 || load_chunks(&loader, err) < 0 ||
        load_attempts(&loader, err) < 0 || subjects_load(analysis, &subjects, err) < 0)
        return -1;
    place_tasks(&loader);
    for (size_t i = 0; i < loader.epics.count; i++) {
        struct epic *epic = loader.epics.items[i];

        ARRAY_SORT(&epic->stories, in_plan_order);
        for (size_t j = 0; j < epic->stories.count; j++) {
            struct story *story = epic->stories.items[j];

            story->review = map_get(&subjects.by_task,
                                    project_key(arena, story->place.project, story->place.id));
            story_settle(story);
        }
        *ARRAY_PUSH(arena, epics) = *epic;
    }
    places_sort(epics->items, epics->count, sizeof *epics->items);
    return 0;
}
